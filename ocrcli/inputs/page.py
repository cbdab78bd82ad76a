"""A decoded page."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from ocrcli.arrays import Array, Pixels
from ocrcli.results import Polygon

MIN_OPACITY = 0.03  # fainter text counts as invisible


class Coding(Enum):
    """How an image file stores its page. It decides how the page is embedded in a PDF."""

    EXACT = auto()
    JPEG = auto()
    JPEG_IN_TIFF = auto()
    LOSSY = auto()  # in a format that PDF does not support


class TypedWord(NamedTuple):
    """A page has hundreds, and a tuple is made and pickled much faster than a frozen dataclass."""

    text: str
    polygon: Polygon  # in the page's pixels, as high as its line
    line: int
    font: int
    invisible: bool  # as the text of an earlier OCR run is
    hidden: bool  # covered by a picture or a box, or leaving no visible ink on the picture below it
    over_picture: bool
    guessed: str  # those of its characters that are only the codes of glyphs with no Unicode
    content_id: int | None  # the MCID by which a tagged PDF's structure tree refers to it
    size: float  # of an em, in pixels
    fixed_pitch: bool  # its font gives all letters one width


@dataclass(frozen=True, slots=True)
class Bookmark:
    title: str
    depth: int  # in the outline, from 1


@dataclass(frozen=True, slots=True, eq=False)
class PdfPage:
    to_pdf: Array  # the (2, 3) map from pixels to the page's own coordinates
    words: Sequence[TypedWord]
    has_drawings: bool  # pictures, outlines or annotations, which may show more text
    bookmarks: Sequence[Bookmark] = ()  # those that lead to this page


@dataclass(frozen=True, slots=True, eq=False)
class PageImage:
    index: int
    pixels: Pixels  # as a viewer shows the page
    dpi: float | None = None
    page_count: int = 1  # of the whole file
    coding: Coding = Coding.EXACT
    frame: int = 0  # its place in an image file, where thumbnails count too
    pdf: PdfPage | None = None
    notice: str | None = None  # for the user
