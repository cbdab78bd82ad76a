"""A row of text with its type."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from ocrcli.layout.grey_page import Type
from ocrcli.layout.runs import TextRun

LONG_HEIGHTS = 11  # a longer line may have been wrapped to fit its column


@dataclass(frozen=True, eq=False)
class Row:
    runs: Sequence[TextRun]
    type: Type

    @cached_property
    def box(self) -> TextRun:
        longest = max(self.runs, key=lambda run: run.width)
        text = " ".join(run.text for run in self.runs)
        right = max(run.right for run in self.runs)
        return TextRun((), text, self.runs[0].left, longest.top, right, longest.bottom)

    @property
    def text(self) -> str:
        return self.box.text

    @property
    def is_long(self) -> bool:
        return max(run.width for run in self.runs) > LONG_HEIGHTS * self.box.height

    @property
    def first_word(self) -> float:
        """The rough width of its first word and a space. Han text may be broken after any character."""
        word = self.text.split(" ")[0] if self.text[:1] < "\u2e80" else "  "
        return (len(word) + 1) * self.runs[0].width / max(len(self.runs[0].text), 1)


def usual_type(rows: Sequence[Row]) -> Type:
    """The median type of the rows, weighted by their length."""
    types = [row.type for row in rows for _ in range(len(row.text) // 8 + 1)]
    size, weight, *others = map(median, zip(*types, strict=True))
    return Type(max(size, 1e-3), max(weight, 1e-3), *others)


def is_full(row: Row, following: Row, right: float) -> bool:
    """Whether it ends where it does because the next word would not have fitted."""
    return row.box.right + following.first_word + row.box.height > right
