"""How strips are laid side by side for the networks. A gap of zeros keeps each from seeing the next."""

from collections.abc import Sequence

HEIGHT = 48
FRAME = 4  # pixels for each of the reader's frames
STEP = 16  # pixels for each output of the script head; strips start at multiples of it
GAP = 32


def room_for(width: int) -> int:
    return -(-width // STEP) * STEP + GAP


def packed(widths: Sequence[int], row_width: int) -> list[tuple[int, int]]:
    """Each strip's row and first column. A strip that is too wide gets a row to itself."""
    filled: list[int] = []
    places = [(0, 0)] * len(widths)
    for index in sorted(range(len(widths)), key=lambda index: -widths[index]):
        row = next((row for row, used in enumerate(filled) if used + widths[index] <= row_width), len(filled))
        filled += [0] * (row == len(filled))
        places[index] = row, filled[row]
        filled[row] += room_for(widths[index])
    return places
