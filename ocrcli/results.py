"""Results as plain, frozen data, in pixels of the page as a viewer shows it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

UNREAD = "\ufffd"  # stands in the place of text that could not be read

Point = tuple[float, float]
Polygon = tuple[Point, ...]  # clockwise from the text's top left: its top side, then its bottom side


@dataclass(frozen=True, slots=True)
class Word:
    polygon: Polygon
    text: str
    text_score: float


@dataclass(frozen=True, slots=True)
class Face:
    size: float  # of an em, in pixels
    fixed_pitch: bool


@dataclass(frozen=True, slots=True)
class Region:
    """One piece of text: a line, or a word for models that find words."""

    polygon: Polygon
    score: float  # detection confidence, 0 to 1
    text: str | None = None  # None: not read
    text_score: float | None = None
    words: tuple[Word, ...] | None = None
    bezier: Polygon | None = None  # eight control points, from models that predict curves
    vertical: bool = False  # upright characters, one below the other
    truncated: bool = False  # the model ran out of steps before the text ended
    block: int | None = None  # the page's paragraph and line that hold it; the core fills these in
    line: int | None = None
    typed: bool = False  # a PDF's own text, taken as it is
    script: str | None = None  # ISO 15924; for unread text, only if that is why
    on_paper: bool | None = None  # a model's verdict on the whole page, for the core; results don't keep it
    face: Face | None = None  # what a PDF says of its own text's type, for layout; results don't keep it

    def moved(self, move: Callable[[Polygon], Polygon]) -> Self:
        """The same region with all its geometry passed through `move`."""
        words = self.words and tuple(replace(word, polygon=move(word.polygon)) for word in self.words)
        bezier = self.bezier and move(self.bezier)
        return replace(self, polygon=move(self.polygon), words=words, bezier=bezier)

    def as_words(self) -> tuple[Word, ...]:
        """Its words, or the region as one word where the model gives none."""
        return self.words or (Word(self.polygon, self.text or "", self.text_score or self.score),)


class Kind(StrEnum):
    PARAGRAPH = "paragraph"
    HEADING = "heading"
    LIST_ITEM = "list_item"
    TABLE = "table"
    CODE = "code"
    CAPTION = "caption"
    FORMULA = "formula"
    FIGURE = "figure"  # the labels in a chart or a drawing
    FOOTNOTE = "footnote"
    LINE_NUMBERS = "line_numbers"  # in the margin of a manuscript or a listing
    RUNNING_HEAD = "running_head"
    RUNNING_FOOT = "running_foot"

    @property
    def is_marginal(self) -> bool:
        return self in (Kind.FOOTNOTE, Kind.LINE_NUMBERS, Kind.RUNNING_HEAD, Kind.RUNNING_FOOT)

    @property
    def interrupts(self) -> bool:
        """Whether such a block may stand in the middle of a sentence."""
        return self.is_marginal or self in (Kind.CAPTION, Kind.FIGURE, Kind.TABLE)


@dataclass(frozen=True, slots=True)
class Cell:
    polygon: Polygon
    text: str
    row: int  # its first, from 0
    column: int
    row_span: int = 1
    column_span: int = 1


@dataclass(frozen=True, slots=True)
class Block:
    """The regions whose `block` is its index."""

    kind: Kind
    polygon: Polygon
    text: str | None = None  # reflowed, with only the line breaks that were meant; a table has none
    level: int | None = None  # a heading's, or a list item's depth; from 1
    cells: tuple[Cell, ...] | None = None  # row by row, the empty ones too
    size: float | None = None  # of a heading's type, in pixels to the em
    outline_depth: int | None = None  # a heading's depth in its PDF's outline, from 1
    continues: bool = False  # it is the rest of the page's last paragraph or item, from another column


@dataclass(frozen=True, slots=True)
class Placeholder:
    """Where unread text stands in the reading order of paper."""

    polygon: Polygon
    block: int
    line: int
    before: int  # the index of the region that follows it


@dataclass(frozen=True, slots=True)
class Page:
    index: int
    width: int
    height: int
    regions: tuple[Region, ...]  # in reading order
    rotation: float = 0.0  # degrees clockwise by which the text is turned
    dpi: float | None = None
    unread: tuple[Polygon, ...] = ()  # text that was found, but could not be read surely enough
    unread_scripts: tuple[str, ...] = ()  # for each, the script that can't be read, or else Zyyy
    blocks: tuple[Block, ...] = ()
    placeholders: tuple[Placeholder, ...] = ()

    def with_placeholders(self) -> list[Region]:
        """The regions, and among them one whose text is UNREAD for each placeholder."""
        regions = list(self.regions)
        for each in reversed(self.placeholders):
            regions.insert(each.before, Region(each.polygon, 0, UNREAD, 0, block=each.block, line=each.line))
        return regions
