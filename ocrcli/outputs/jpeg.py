"""Rearranges JPEG data without decoding it, so that a PDF can hold it as it is."""

import io
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, TiffImagePlugin

from ocrcli.arrays import Pixels
from ocrcli.inputs.jpeg import END, FRAME, RESTART, START, segments

_AS_RGB = b"\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"  # says that the colours are not transformed
_RGB = 2  # TIFF's photometric interpretation


def without_metadata(jpeg: bytes) -> bytes:
    """Drops metadata, since a shared PDF must not carry a photo's location or its embedded video."""
    # E0 and EE say how colour is coded.
    kept = (part for part in segments(jpeg) if not (0xE1 <= part[1] <= 0xED or part[1] in (0xEF, 0xFE)))
    return b"".join([START, *kept, END])


def joined_strips(path: Path, frame: int, pixels: Pixels) -> bytes | None:
    """A TIFF page's strips as one JPEG, with a restart between each two. None unless that shows `pixels`."""
    tag = ExifTags.Base
    with path.open("rb") as file, TiffImagePlugin.TiffImageFile(file) as tiff:
        tiff.seek(frame)
        tags, strips = dict(tiff.tag_v2), []
        starts, lengths = tags.get(tag.StripOffsets, ()), tags.get(tag.StripByteCounts, ())
        for start, length in zip(starts, lengths, strict=False):
            file.seek(start)
            strips.append(list(segments(file.read(length))))
    try:
        *header, scan = [*segments(tags.get(tag.JPEGTables, b"")), *strips[0]]
        (at,) = (index for index, part in enumerate(header) if part[1] == FRAME)
        sizes, opening = header[at], 2 + int.from_bytes(scan[2:4])
        header[at] = sizes[:5] + int(tags[tag.ImageLength]).to_bytes(2) + sizes[7:]
        across, down = (8 * max(sampling >> shift & 15 for sampling in sizes[11::3]) for shift in (4, 0))
        blocks = -(-int.from_bytes(sizes[7:9]) // across) * (int.from_bytes(sizes[5:7]) // down)
        header += [b"\xff\xdd\x00\x04" + blocks.to_bytes(2)] if strips[1:] else []
        header += [_AS_RGB] * (tags.get(tag.PhotometricInterpretation) == _RGB)
        rest = (bytes([0xFF, RESTART + n % 8]) + strip[-1][opening:] for n, strip in enumerate(strips[1:]))
        joined = b"".join([START, *header, scan, *rest, END])
        with Image.open(io.BytesIO(joined), formats=["JPEG"]) as jpeg:
            shown = np.asarray(jpeg.convert("RGB"))
    except (IndexError, OSError, OverflowError, ValueError):  # tiles, or another kind of JPEG
        return None
    # Allow a small difference, since the decoder now blends colours across the strips' edges.
    if shown.shape != pixels.shape:
        return None
    return joined if np.abs(shown[::3, ::3] - pixels[::3, ::3].astype(np.int16)).mean() < 1 else None
