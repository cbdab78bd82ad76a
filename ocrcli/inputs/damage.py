"""Refuses a page with damaged JPEG data. Its decoder would fill in the lost part without an error."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image, TiffImagePlugin

from ocrcli.errors import InputError
from ocrcli.inputs.jpeg import START, segments
from ocrcli.inputs.jpeg_scans import is_damaged
from ocrcli.inputs.page import Coding

MIN_PICTURE_PIXELS = 100_000  # in a PDF. A damaged logo or icon is no reason to refuse its page.


def check_frame(image: Image.Image, coding: Coding, path: Path, index: int, page_count: int) -> None:
    """Raises InputError if the current frame of an image file is damaged."""
    if coding is Coding.JPEG and is_damaged(path.read_bytes()):
        raise _damaged(index, page_count)
    if coding is Coding.JPEG_IN_TIFF and any(map(is_damaged, _tiff_jpegs(image, path))):
        raise _damaged(index, page_count)


def check_pdf_page(page: Any, index: int, page_count: int) -> None:
    """Raises InputError if a large JPEG on the page is damaged."""
    import pypdfium2 as pdfium

    for picture in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        if picture.get_filters(skip_simple=True) in (["DCTDecode"], ["DCT"]):
            width, height = picture.get_px_size()
            is_large = width * height >= MIN_PICTURE_PIXELS
            if is_large and is_damaged(bytes(picture.get_data(decode_simple=True)), height):
                raise _damaged(index, page_count)


def _tiff_jpegs(image: Image.Image, path: Path) -> Iterator[bytes]:
    """Each strip or tile is a JPEG, less the tables that they share."""
    assert isinstance(image, TiffImagePlugin.TiffImageFile)
    tags, tag = image.tag_v2, ExifTags.Base
    tables = b"".join(segments(tags.get(tag.JPEGTables, b"")))
    starts = tags.get(tag.TileOffsets) or tags.get(tag.StripOffsets, ())
    lengths = tags.get(tag.TileByteCounts) or tags.get(tag.StripByteCounts, ())
    with path.open("rb") as file:
        for start, length in zip(starts, lengths, strict=False):
            file.seek(start)
            yield START + tables + file.read(length).removeprefix(START)


def _damaged(index: int, page_count: int) -> InputError:
    if page_count == 1:
        return InputError("It is damaged or cut off: part of its picture is lost.", "Copy or scan it again.")
    return InputError(
        f"Page {index + 1} is damaged: part of its picture is lost.",
        "Copy or scan it again, or leave that page out with --pages.",
    )
