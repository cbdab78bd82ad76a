"""Names for the arrays that pass between modules."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Pixels = Array  # (H, W, 3) uint8, RGB
Points = Array  # (N, 2) float, x then y; pixel (0, 0) covers the square from (0, 0) to (1, 1)
