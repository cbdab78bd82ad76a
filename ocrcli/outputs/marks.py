"""Marks the pictures and PDFs that we write, so that the user's own files are never overwritten."""

from __future__ import annotations

import io
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

_PROGRAM = "ocrcli"
# BMP has no metadata, but its header leaves four bytes to the program that writes it.
_BMP_MARK_PLACE, _BMP_MARK = slice(6, 10), b"ocrc"

_PDF_TAIL_BYTES = 128
_PDF_MARK = re.compile(rf"%{_PROGRAM} (\w+)\nstartxref\s+\d+\s+%%EOF\s*\Z".encode())


def marked_picture(picture: Picture, kind: str, **options: int) -> bytes:
    """Encodes the picture in Pillow's format `kind`, with our mark."""
    from PIL import ExifTags, Image

    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Software] = _PROGRAM
    picture.save(file, kind, exif=exif, **options)
    if kind == "BMP":
        file.getbuffer()[_BMP_MARK_PLACE] = _BMP_MARK
    return file.getvalue()


def is_our_picture(path: Path) -> bool:
    from PIL import ExifTags, Image

    from ocrcli.inputs.raster import FORMATS, quietly

    try:
        with path.open("rb") as file:
            head = file.read(_BMP_MARK_PLACE.stop)
            with quietly(), Image.open(file, formats=FORMATS) as picture:
                if picture.format == "BMP":
                    return head[_BMP_MARK_PLACE] == _BMP_MARK
                # PNG's own method would decode the whole picture in search of later metadata.
                return Image.Image.getexif(picture).get(ExifTags.Base.Software) == _PROGRAM
    except Exception:  # decoders raise many unrelated types
        return False


def mark_pdf(path: Path, origin: str) -> None:
    """Adds a comment before the PDF's last lines, which moves no object and needs no password.

    A program that saves the PDF again drops the comment or appends to it, so an edited copy is not ours.
    """
    with path.open("r+b") as file:
        start = file.seek(max(path.stat().st_size - _PDF_TAIL_BYTES, 0))
        tail = file.read()
        at = tail.rindex(b"startxref")
        file.seek(start + at)
        file.write(f"%{_PROGRAM} {origin}\n".encode() + tail[at:])
        file.flush()
        os.fsync(file.fileno())


def origin_of_pdf(path: Path) -> str | None:
    """What `mark_pdf` was given, or None if the file is not as we left it."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _PDF_TAIL_BYTES, 0))
        found = _PDF_MARK.search(file.read())
    return found[1].decode() if found else None
