"""The segments that a JPEG is made of."""

import re
from collections.abc import Iterator

START, END = b"\xff\xd8", b"\xff\xd9"
FRAME, HUFFMAN_TABLES, SCAN, RESTART = 0xC0, 0xC4, 0xDA, 0xD0
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")


def segments(jpeg: bytes) -> Iterator[bytes]:
    """Yields each segment with its marker, except the start and the end. A scan includes its coded data."""
    at = 2
    while (found := _MARKER.search(jpeg, at)) and found[0] != END:
        start = found.start()
        at = start + 2 + int.from_bytes(jpeg[start + 2 : start + 4])
        if jpeg[start + 1] == SCAN:
            at = following.start() if (following := _MARKER.search(jpeg, at)) else len(jpeg)
        yield jpeg[start:at]
