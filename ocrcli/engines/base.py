"""What every engine offers to plugins."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ocrcli.arrays import Array
from ocrcli.errors import WeightsError, describe


@dataclass(frozen=True, slots=True)
class Normalisation:
    """How uint8 RGB becomes a network's input: reorder, subtract, divide. Values are on 0 to 255."""

    mean: tuple[float, ...]
    std: tuple[float, ...]
    bgr: bool = False


class Network(Protocol):
    def __call__(self, *inputs: Array) -> list[Array]:
        """Safe to call from several threads."""


class Engine(Protocol):
    #: How many small inputs of one shape are worth stacking into a call.
    batch_size: int

    def load(self, path: Path, *, pixels: Normalisation | None = None, best_class: bool = False) -> Network:
        """Load an ONNX file.

        With `pixels`, the first input is given as (N, H, W, 3) uint8 RGB and not as (N, 3, H, W) floats.
        With `best_class`, the results are the argmax, the max and the size of the first output's last axis.
        """


def unusable(path: Path, error: Exception) -> WeightsError:
    return WeightsError(
        f"{path} is not a usable ONNX model: {describe(error)[-200:]}.",
        "Replace it, for instance with `ocr models pull MODEL --to DIR`.",
    )
