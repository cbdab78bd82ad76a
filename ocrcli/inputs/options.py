"""What the user can say about reading one input, and the limits on it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from ocrcli.errors import InputError, UsageError

MAX_PIXELS = 500_000_000  # of one page
MAX_SIDE = 1_000_000
MAX_PAGES = 20_000

Crop = tuple[int, int, int, int]  # left, top, width and height, in pixels


@dataclass(frozen=True, slots=True)
class PageRanges:
    """Pages counted from 1, as people type them: `1-3,7,10-`."""

    spans: tuple[tuple[int, int], ...]

    @classmethod
    def parse(cls, text: str) -> "PageRanges":
        spans = []
        for part in re.split(r"[,;\s]+", re.sub(r"\s*[-–—]\s*", "-", text).strip(" ,;")):
            match = re.fullmatch(r"(\d{1,9})|(\d{0,9})-(\d{0,9})", part)
            if match:
                first, last = int(match[1] or match[2] or 1), int(match[1] or match[3] or 10**9)
            if not match or not 1 <= first <= last:
                raise UsageError(f"'{part}' is not a range of pages.", "Count from 1, as in 1-3,7,10-.")
            spans.append((first, last))
        return cls(tuple(spans))

    def __contains__(self, index: int) -> bool:
        return any(first <= index + 1 <= last for first, last in self.spans)


@dataclass(frozen=True, slots=True)
class ReadOptions:
    dpi: float | None = None  # for PDFs; None suits it to each page
    pages: PageRanges | None = None
    password: str | None = field(default=None, repr=False)
    min_score: float | None = None  # None: the model's own cut-off
    typed_text: bool = True  # a PDF's own words are taken where they are sound
    crop: Crop | None = None  # of each page
    scripts: tuple[str, ...] = ()  # that the user says are there
    line: bool = False  # the page, or its crop, is one upright line
    characters: str | None = None  # only these occur

    @property
    def is_partial(self) -> bool:
        """Tell whether some of a page's text may be left out on purpose."""
        return bool(self.crop or self.line or self.characters)

    def only(self, indices: Iterable[int]) -> "ReadOptions":
        return replace(self, pages=PageRanges(tuple((index + 1, index + 1) for index in indices)))

    def chosen(self, page_count: int) -> list[int]:
        if page_count > MAX_PAGES:
            raise InputError(f"It has more than the limit of {MAX_PAGES:,} pages.", "Split it.")
        indices = [index for index in range(page_count) if self.pages is None or index in self.pages]
        if not indices:
            raise InputError(f"It has {page_count} page(s), and none is chosen.", "Check --pages.")
        return indices


DEFAULTS = ReadOptions()
FIRST_PAGE = ReadOptions(pages=PageRanges(((1, 1),)))


def read_options(
    pages: str | int | Iterable[int] | None,
    dpi: float | None,
    password: str | None,
    min_score: float | None = None,
    pdf_text: str = "auto",
    crop: str | Sequence[float] | None = None,
    *,
    line: bool = False,
    characters: str | None = None,
) -> ReadOptions:
    if pdf_text not in ("auto", "ocr"):
        raise UsageError(f"There is no way '{pdf_text}' to treat a PDF's text.", "Choose auto or ocr.")
    if dpi is not None and not 10 <= dpi <= 4800:
        raise UsageError(f"A resolution of {dpi:g} dpi is out of range.", "Choose 10 to 4800.")
    if min_score is not None and not 0 <= min_score <= 1:
        raise UsageError(f"A score of {min_score:g} is out of range.", "Choose 0 to 1.")
    if not isinstance(pages, str | None):
        pages = ",".join(map(str, [pages] if isinstance(pages, int) else pages))
        if "-" in pages:
            raise UsageError("A page's number can't be negative.", "Count from 1.")
    ranges = None if pages is None else PageRanges.parse(pages)
    area, allowed = None if crop is None else _crop(crop), None if characters is None else _set_of(characters)
    # A PDF's own text is not held to one line or to the characters.
    typed_text = pdf_text == "auto" and not (line or allowed)
    return ReadOptions(dpi, ranges, password, min_score, typed_text, area, line=line, characters=allowed)


def _set_of(characters: str) -> str:
    """Each comes once and in order, so that another spelling of the same set redoes no result."""
    if not characters.strip():
        raise UsageError("No characters are allowed.", "List those that occur, as in 0123456789.")
    if span := re.search("0-9|a-z|A-Z", characters):
        raise UsageError(f"'{span[0]}' would allow only three characters.", "List each, as in 0123456789.")
    return "".join(sorted(set(unicodedata.normalize("NFC", characters)) - {" "}))


def _crop(given: str | Sequence[float]) -> Crop:
    try:
        parts = re.split(r"[,;\s]+", given.strip(" ()[]")) if isinstance(given, str) else given
        left, top, width, height = (round(float(part)) for part in parts)
    except (OverflowError, ValueError):
        left = top = width = height = 0
    if min(left, top) < 0 or min(width, height) < 1:
        raise UsageError(f"'{given}' is not an area.", "Give X,Y,W,H in pixels, as in 0,120,800,200.")
    return left, top, width, height


def check_size(width: int, height: int, remedy: str = "Scale it down or cut it up.") -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise InputError(
            f"A page of {width:,} x {height:,} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels "
            f"or {MAX_SIDE:,} pixels a side.",
            remedy,
        )
