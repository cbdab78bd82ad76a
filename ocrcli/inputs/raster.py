"""Image files, through Pillow."""

import math
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ocrcli.arrays import Array, Pixels
from ocrcli.errors import InputError
from ocrcli.inputs.colour import to_rgb
from ocrcli.inputs.damage import check_frame
from ocrcli.inputs.kinds import is_image, read_head
from ocrcli.inputs.options import MAX_PAGES, ReadOptions, check_size
from ocrcli.inputs.page import Coding, PageImage

# Pillow knows more formats, but one of them, EPS, runs a program.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF", "JPEG2000", "PPM")

STRIP_ROWS = 128

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # its limit is below a phone's photo; check_size applies ours

_warning_filters = threading.Lock()  # they are the whole process's, so threads change them in turn


@contextmanager
def quietly() -> Iterator[None]:
    """Pillow warns about metadata that we don't need."""
    with _warning_filters, warnings.catch_warnings(action="ignore"):
        yield


def decode_raster(path: Path, options: ReadOptions) -> Iterator[PageImage]:
    with path.open("rb") as file:
        try:
            with quietly():
                image = Image.open(file, formats=FORMATS)
        except UnidentifiedImageError:
            if is_image(read_head(path)):
                raise OSError("its header can't be read") from None
            raise InputError(
                "It is not an image or a PDF.", "Give a JPEG, PNG, WebP, AVIF, HEIC, GIF, BMP, TIFF or PDF."
            ) from None
        frames = _page_frames(image)
        for index in options.chosen(len(frames)):
            with quietly():
                if image.tell() != frames[index]:
                    image.seek(frames[index])
            check_size(*image.size)
            check_frame(image, coding := _coding(image, path), path, index, len(frames))
            page = replace(_page(image, index, len(frames)), coding=coding, frame=frames[index])
            if index == len(frames) - 1:
                image.close()  # frees Pillow's copy while the page is being read
            yield page


def page_in_memory(source: Array | Image.Image) -> PageImage:
    if not isinstance(source, Image.Image):
        array = np.asarray(source)
        grey = array.ndim == 2 and array.dtype.kind in "buif"
        colour = array.ndim == 3 and array.shape[2] in (3, 4) and array.dtype == np.uint8
        if not (array.size and (grey or colour)):
            raise InputError(
                f"An array of {array.dtype} with the shape {array.shape} is not a picture.",
                "Give (H, W) grey, or (H, W, 3) RGB or (H, W, 4) RGBA as uint8.",
            )
        if colour and array.shape[2] == 3:  # It needs no conversion, only a copy that its owner can't change.
            check_size(*array.shape[1::-1])
            return PageImage(0, array.copy())
        source = Image.fromarray(array if array.dtype == np.uint8 else array.astype(np.float32))
    return _page(source, 0, 1)


def _page(image: Image.Image, index: int, page_count: int) -> PageImage:
    """The current frame as a viewer shows it."""
    check_size(*image.size)
    dpi = _resolution(image)
    with quietly():
        if dpi and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8):
            dpi = dpi[::-1]
    image.load()
    with quietly():
        if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
            image = ImageOps.exif_transpose(image)
    image = to_rgb(image)
    if dpi and 1.1 < max(dpi) / min(dpi) <= 4.5:  # a fax; past that, the tags are wrong
        size = round(image.width * max(dpi) / dpi[0]), round(image.height * max(dpi) / dpi[1])
        check_size(*size)
        image = image.resize(size, Image.Resampling.BICUBIC)
    return PageImage(index, _pixels(image), dpi and round(max(dpi), 1), page_count)


def _coding(image: Image.Image, path: Path) -> Coding:
    if image.format in ("JPEG", "MPO"):
        return Coding.JPEG
    if image.format == "TIFF" and image.info.get("compression") == "jpeg":
        return Coding.JPEG_IN_TIFF
    is_lossy = image.format in ("HEIF", "AVIF") or (image.format == "WEBP" and b"VP8L" not in read_head(path))
    return Coding.LOSSY if is_lossy else Coding.EXACT


def _pixels(image: Image.Image) -> Pixels:
    """Converts strip by strip, since a large page would otherwise briefly need twice the memory."""
    pixels = np.empty((image.height, image.width, 3), np.uint8)
    for top in range(0, image.height, STRIP_ROWS):
        bottom = min(top + STRIP_ROWS, image.height)
        pixels[top:bottom] = np.asarray(image.crop((0, top, image.width, bottom)))
    return pixels


def _resolution(image: Image.Image) -> tuple[float, float] | None:
    x, y = map(float, image.info.get("dpi", (0, 0)))
    return (x, y) if math.isfinite(x + y) and min(x, y) >= 30 else None  # less is a placeholder


def _page_frames(image: Image.Image) -> list[int]:
    if image.format == "MPO":  # a phone's JPEG, followed by its previews and depth maps
        return [0]
    if image.format != "TIFF":
        return list(range(min(getattr(image, "n_frames", 1), MAX_PAGES + 1)))
    pages = []
    # Where the list of pages is cut off, Pillow only warns and then reports fewer pages.
    with quietly():
        warnings.filterwarnings("error", message="(Possibly c|C)orrupt EXIF|Truncated File")
        for frame in range(2 * MAX_PAGES + 2):
            try:
                image.seek(frame)
            except EOFError:
                break
            if not image.getexif().get(ExifTags.Base.NewSubfileType, 0) & 0b101:  # a thumbnail or a mask
                pages.append(frame)
    return pages or [0]
