"""PDF files, rendered by PDFium."""

import math
import mmap
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pikepdf
import pypdfium2 as pdfium

from ocrcli.arrays import Array, Pixels
from ocrcli.errors import InputError
from ocrcli.inputs.damage import check_pdf_page
from ocrcli.inputs.options import ReadOptions, check_size
from ocrcli.inputs.page import PageImage
from ocrcli.inputs.pdf.outline import bookmarks_by_page
from ocrcli.inputs.pdf.password import spellings, unlocked
from ocrcli.inputs.pdf.text import content_of

DRAWN_DPI = 200  # enough for 5-point type
MAX_SCAN_DPI = 400
COARSE_DPI = 100  # below it, ordinary small print is lost
MAX_DRAWN_PIXELS = 60_000_000  # a poster needs fewer dots an inch

_one_at_a_time = threading.Lock()  # PDFium is not thread-safe


def decode_pdf(path: Path, options: ReadOptions) -> Iterator[PageImage]:
    _check_complete(path)
    with path.open("rb") as file, _user_units(path, options.password) as unit_of:
        with _one_at_a_time:
            document = _open(file, options.password)
            page_count, bookmarks = len(document), bookmarks_by_page(document)
        try:
            for index in options.chosen(page_count):
                with _one_at_a_time, closing(document[index]) as page:
                    check_pdf_page(page, index, page_count)
                    image = _render(page, index, page_count, options.dpi, unit_of(index))
                yield replace(image, pdf=image.pdf and replace(image.pdf, bookmarks=bookmarks.get(index, ())))
        finally:
            with _one_at_a_time:
                document.close()


def _check_complete(path: Path) -> None:
    """PDFium opens some files that are cut off, and shows the missing pages as blank."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = max(data.rfind(b"startxref"), 0)
        if not end or data.find(b" obj", end) >= 0:
            raise OSError("the PDF has no end")


def _open(file: Any, password: str | None) -> Any:
    for spelling in spellings(password):
        try:
            document = pdfium.PdfDocument(file, spelling)
        except pdfium.PdfiumError as error:
            if error.err_code != pdfium.raw.FPDF_ERR_PASSWORD:
                raise
        else:
            document.init_forms()
            return document
    if password:
        raise InputError("It is locked, and the password is wrong.", "Check --password.")
    raise InputError("It is locked.", "Give its password with --password or OCR_PASSWORD.")


@contextmanager
def _user_units(path: Path, password: str | None) -> Iterator[Callable[[int], float]]:
    """Gives each page's UserUnit, the size of its unit in points. PDFium ignores it."""
    with ExitStack() as stack:
        pages: list[pikepdf.Page] = []
        with suppress(pikepdf.PdfError):
            pages = list(stack.enter_context(unlocked(path, password)).pages)

        def unit_of(index: int) -> float:
            unit = pages[index].get("/UserUnit") if index < len(pages) else None
            return float(unit) if isinstance(unit, int | Decimal) and unit > 0 else 1

        yield unit_of


def _render(page: Any, index: int, page_count: int, asked_dpi: float | None, unit: float) -> PageImage:
    dpi = asked_dpi or _suitable_dpi(page, unit)
    width, height = (max(1, round(side * unit * dpi / 72)) for side in page.get_size())
    check_size(width, height, "Lower --dpi.")
    # Just under the exact scale, since the renderer rounds sizes up.
    scale = min(width / page.get_width(), height / page.get_height()) * (1 - 1e-9)
    pixels, to_pdf = _drawn(page, scale)
    content = content_of(page, to_pdf, pixels, lambda: _drawn(page, scale)[0])
    notice = None
    if not asked_dpi and dpi < COARSE_DPI and width * height > 0.9 * MAX_DRAWN_PIXELS:
        notice = (
            f"Page {index + 1} is so large that it was read at {dpi:.0f} dpi. For small print, raise --dpi."
        )
    return PageImage(index, pixels, round(dpi, 1), page_count, pdf=content, notice=notice)


def _drawn(page: Any, scale: float) -> tuple[Pixels, Array]:
    """Its pixels, and the map from them to the page's own coordinates."""
    options = {"rev_byteorder": True, "force_bitmap_format": pdfium.raw.FPDFBitmap_BGR}
    with closing(page.render(scale=scale, bitmap_maker=_bitmap_in_array, **options)) as bitmap:
        return bitmap.to_numpy(), _to_pdf(page, bitmap)


def _bitmap_in_array(width: int, height: int, **options: Any) -> Any:
    """The array outlives the bitmap, so it needs no copy. NumPy also gets fresh memory faster than ctypes."""
    buffer = np.ctypeslib.as_ctypes(np.empty(height * width * 3, np.uint8))
    return pdfium.PdfBitmap.new_native(width, height, buffer=buffer, **options)


def _suitable_dpi(page: Any, unit: float) -> float:
    """A bare scan keeps its own resolution. Anything drawn gets at least the usual resolution."""
    area = page.get_width() * page.get_height()
    usual = min(DRAWN_DPI * unit, 72 * math.sqrt(MAX_DRAWN_PIXELS / area))
    scan, drawn = 0.0, False
    for item in page.get_objects():
        if item.type == pdfium.raw.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = item.get_bounds()
            if item.level:  # bounds inside a form are in the form's own units
                left, bottom, right, top = item.container.get_bounds()
            if (covered := (right - left) * (top - bottom)) > area / 4:
                scan = max(scan, 72 * math.sqrt(math.prod(item.get_px_size()) / covered))
                continue
        is_text = item.type == pdfium.raw.FPDF_PAGEOBJ_TEXT
        mode = pdfium.raw.FPDFTextObj_GetTextRenderMode(item) if is_text else None
        is_form = item.type == pdfium.raw.FPDF_PAGEOBJ_FORM
        drawn |= not is_form and mode != pdfium.raw.FPDF_TEXTRENDERMODE_INVISIBLE
    # A tiny page that holds a whole scan has the wrong size, not a high resolution.
    scan = min(scan, max(MAX_SCAN_DPI * unit, 72 * 4000 / max(page.get_size())))
    annotated = pdfium.raw.FPDFPage_GetAnnotCount(page) > 0
    return (scan if scan and not (drawn or annotated) else max(scan, usual)) / unit


def _to_pdf(page: Any, bitmap: Any) -> Array:
    convert = bitmap.get_posconv(page).to_page
    origin, right, down = (np.array(convert(*xy)) for xy in ((0, 0), (bitmap.width, 0), (0, bitmap.height)))
    return np.column_stack([(right - origin) / bitmap.width, (down - origin) / bitmap.height, origin])
