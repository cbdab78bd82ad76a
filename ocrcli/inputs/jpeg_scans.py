"""Tells whether a JPEG's coded data is whole.

libjpeg only warns of damage and fills in what is lost, and Pillow drops its warnings. So the data is fed
to the decoder piece by piece, to see whether the blocks of each scan end where its data does.
"""

import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping

from PIL import Image, JpegImagePlugin

from ocrcli.inputs.jpeg import HUFFMAN_TABLES, RESTART, SCAN, START, segments

#: Some encoders leave stray bytes after the last block. More than this means that picture data was skipped.
MAX_STRAY_BYTES = 1024
#: The same, where a run of zeros was decoded, which may be a blank area or a lost sector.
MAX_STRAY_BYTES_AFTER_ZEROS = 64
MIN_LAST_COEFFICIENT = 10  # of 63. With fewer, print is a blur.
SLACK_BYTES = 16  # the decoder is known to be done only this far past its last block

REPEAT_BYTES = 16  # so many last bytes are sought earlier in the data, to tell a blank margin
_HUFFMAN_FRAMES = (0xC0, 0xC1, 0xC2)  # baseline, extended and progressive
_SHORTEST_SCAN_HEADER = 10
_AC_TABLES, _END_OF_BLOCK = 0x10, b"\0"
_LINE_COUNT = b"\xff\xdc\x00\x04"  # gives the real height after the scan, for a scanner that can't know it
_ZEROS = bytes(256)
_LOOKAHEAD = b"\xff\x00" * 8  # libjpeg reads 64 bits ahead. Ones are no valid code, so they fill few blocks.
_RESTART_MARKER = re.compile(rb"\xff([\xd0-\xd7])")
_PLAIN_BYTES = re.compile(rb"[^\xff]{3}")


def is_damaged(jpeg: bytes, height: int | None = None) -> bool:
    """Whether part of the picture is lost. A JPEG that can't be judged is left to its decoder.

    `height` is what the file around it says. If the JPEG's own differs, its data may rightly end early.
    """
    # With no end marker after them, zeros are the space that an unfinished download had set aside.
    parts = [part for part in segments(jpeg.rstrip(b"\0")) if not _is_metadata(part)]
    has_huffman_codes = any(part[1] in _HUFFMAN_FRAMES for part in parts)
    if not has_huffman_codes or any(part.startswith(_LINE_COUNT) for part in parts):
        return False
    try:
        image = JpegImagePlugin.JpegImageFile(io.BytesIO(b"".join([START, *parts])))
    except (OSError, SyntaxError):
        return False
    if height not in (None, image.height):
        return False
    if image.info.get("progressive") and _lacks_detail([_header(part) for part in parts if part[1] == SCAN]):
        return True
    decoder = _Decoder(image)
    first_symbols: dict[int, bytes] = {}
    for part in parts:
        if part[1] == HUFFMAN_TABLES:
            first_symbols.update(_first_symbols(part))
        if part[1] != SCAN:
            decoder.feed(part)
        elif not _is_whole_scan(part, decoder, first_symbols):
            return True
    return decoder.failed


def _is_metadata(segment: bytes) -> bool:
    return 0xE0 <= segment[1] <= 0xEF or segment[1] == 0xFE


def _header(scan: bytes) -> bytes:
    return scan[: 2 + int.from_bytes(scan[2:4])]


def _lacks_detail(scan_headers: list[bytes]) -> bool:
    """A progressive file that is cut between two early scans has only a blur of its first component."""
    own = (header for header in scan_headers if header[5:6] == scan_headers[0][5:6])
    return all(header[-2] < MIN_LAST_COEFFICIENT for header in own)


def _first_symbols(segment: bytes) -> Iterator[tuple[int, bytes]]:
    """Each Huffman table's name, and the symbol whose code is all zeros."""
    tables = segment[4:]
    while tables:
        yield tables[0], tables[17:18]
        tables = tables[17 + sum(tables[1:17]) :]  # its name, 16 counts of symbols, and the symbols


def _zeros_can_be_blank(scan_header: bytes, first_symbols: Mapping[int, bytes]) -> bool:
    """Zeros are a blank area only if they code the end of a block. No real picture has them otherwise."""
    table, first_coefficient, last_coefficient = scan_header[6] & 15, scan_header[-3], scan_header[-2]
    return first_coefficient == last_coefficient or first_symbols.get(_AC_TABLES + table) == _END_OF_BLOCK


class _Decoder:
    """libjpeg at an eighth of the size and without colour, which leaves little but the Huffman decoding."""

    def __init__(self, image: JpegImagePlugin.JpegImageFile) -> None:
        image.draft("L", (1, 1))
        self._decoder = Image._getdecoder(image.mode, "jpeg", image.tile[0].args, image.decoderconfig)
        self._decoder.setimage(Image.new(image.mode, image.size).im, (0, 0, *image.size))
        self._pending = START
        self._finished = self.failed = False

    def feed(self, data: bytes) -> None:
        if not self._finished:
            used, error = self._decoder.decode(data := self._pending + data)
            self._finished, self.failed = used < 0, error < 0
            self._pending = b"" if self._finished else data[used:]

    def end_of_blocks(self, coded: bytes, places: Iterable[int]) -> float:
        """The first of `places` by which the blocks are done, or else the data's length, or infinity."""
        fed = 0
        for place in sorted(places):
            if place > 0 and (probe := _PLAIN_BYTES.search(coded, max(place, fed), place + SLACK_BYTES // 2)):
                self.feed(coded[fed : probe.start()])
                if self._skips(probe[0]):
                    return place
                fed = probe.end()
        self.feed(coded[fed:] + _LOOKAHEAD)
        return len(coded) if self._skips(b"\xfe" * 3) else math.inf

    def _skips(self, data: bytes) -> bool:
        """Whether the blocks are done. The decoder then drops each byte at once, and buffers none."""
        waited = False
        for byte in data:
            self.feed(bytes([byte]))
            waited |= bool(self._pending)
        return not waited


def _is_whole_scan(scan: bytes, decoder: _Decoder, first_symbols: Mapping[int, bytes]) -> bool:
    header = _header(scan)
    if len(header) < _SHORTEST_SCAN_HEADER:
        return False
    decoder.feed(header)
    zeros_can_be_blank = _zeros_can_be_blank(header, first_symbols)
    pieces = _RESTART_MARKER.split(scan[len(header) :])
    intervals, markers = pieces[::2], pieces[1::2]
    # The empty interval at the end fails if the decoder still expects one.
    for number, coded in enumerate([*intervals, b""]):
        restart = bytes([RESTART + number % 8])
        if not _is_whole_interval(coded.rstrip(b"\xff"), decoder, zeros_can_be_blank):
            return False
        # A wrong number matters only if more blocks follow it.
        if number < len(markers) and markers[number] != restart and intervals[number + 1]:
            return False
        decoder.feed(b"\xff" + restart)
    return True


def _is_whole_interval(coded: bytes, decoder: _Decoder, zeros_can_be_blank: bool) -> bool:
    """The blocks must end where the data does, apart from a few stray bytes and any uniform padding."""
    size, unpadded, zeros = len(coded), len(coded.rstrip(coded[-1:])), coded.find(_ZEROS)
    too_early = unpadded - MAX_STRAY_BYTES
    # A blank margin repeats earlier bytes, and stray bytes don't. So a repeat is picture data.
    if too_early > 0 and coded[unpadded - REPEAT_BYTES : unpadded - 1] in coded[:too_early]:
        too_early = unpadded - SLACK_BYTES
    if zeros < 0:
        return too_early < decoder.end_of_blocks(coded, [too_early]) <= size
    in_zeros, in_padding = zeros + SLACK_BYTES, unpadded + SLACK_BYTES
    near_padding, near_end = unpadded - MAX_STRAY_BYTES_AFTER_ZEROS, size - MAX_STRAY_BYTES_AFTER_ZEROS
    end = decoder.end_of_blocks(coded, [too_early, in_zeros, near_padding, in_padding, near_end])
    if end <= in_zeros:  # the zeros come after the last block
        return too_early < end
    return (
        zeros_can_be_blank
        and too_early < end
        and (near_padding < end <= in_padding or near_end < end <= size)
    )
