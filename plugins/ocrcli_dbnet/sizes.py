"""The few input sizes that the networks are given. Each new one costs an engine time and memory."""


def nearest_size(pixels: float, multiple: int) -> int:
    """Four sizes for each doubling, so a picture stretched to fit is off by an eighth at most."""
    step = max(multiple, 1 << int(pixels).bit_length() >> 3)
    return max(round(pixels / step), 1) * step


def next_size(pixels: int, multiple: int) -> int:
    step = max(multiple, 1 << (pixels - 1).bit_length() >> 3)
    return -(-pixels // step) * step
