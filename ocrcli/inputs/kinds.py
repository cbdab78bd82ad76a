"""Tells from a file's name or first bytes whether it is an image or a PDF."""

import os
import re
from pathlib import Path

from ocrcli.errors import InputError, describe

SUFFIXES = frozenset(
    f".{name}"
    for name in "avif bmp gif heic heif hif jfif jpe jpeg jpg pdf png tif tiff webp".split()  # noqa: SIM905
)
_IMAGE_START = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|BM....\0\0\0\0|II[*+]\0|MM\0[*+]|RIFF....WEBP"
    rb"|....ftyp(avi[fs]|he[iv][cxms]|m[is]f1)",
    re.DOTALL,
)
_PDF_START = re.compile(rb"(\xef\xbb\xbf|[\0\s])*%PDF-")


def read_head(path: str | Path) -> bytes:
    with open(path, "rb") as file:
        return file.read(1024)


def unreadable(error: OSError) -> InputError:
    return InputError(f"It can't be opened: {describe(error)}.", "Check its path and permissions.")


def is_image(head: bytes) -> bool:
    return bool(_IMAGE_START.match(head))


def is_pdf(head: bytes) -> bool:
    """Viewers allow a little junk before the header."""
    return b"%PDF-" in head and not is_image(head)


def is_pdf_file(path: str) -> bool:
    return is_pdf(_head_if_any(path))


def is_readable(path: str) -> bool:
    """For files found in a folder. A known suffix is enough, so that a damaged scan gets reported."""
    if path[path.rfind(".") :].lower() in SUFFIXES:
        return True
    return is_image(head := _head_if_any(path)) or bool(_PDF_START.match(head))


def _head_if_any(path: str) -> bytes:
    try:
        return read_head(path) if os.path.isfile(path) else b""  # opening a pipe would block
    except OSError:  # reported later, if the file is read
        return b""
