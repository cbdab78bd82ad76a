"""Groups a column's rows into paragraphs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median

from ocrcli.layout.grey_page import Type
from ocrcli.layout.patterns import (
    BULLET,
    CAPTION,
    ENUMERATOR,
    LABEL,
    NOTE,
    RAISED,
    SECTION,
    ends_sentence,
    is_figure,
    is_marker,
)
from ocrcli.layout.runs import TextRun

LONG_HEIGHTS = 11  # a longer line may have been wrapped to fit its column
MAX_PITCH_EMS = 2.8  # from one baseline of a paragraph to the next
SIZE_RATIO, WEIGHT_RATIO = 1.2, 1.2  # above these, two lines are in different type
RUN_ON_FACTOR = 1.25  # raises both ratios where a sentence seems to continue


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
    def is_marked(self) -> bool:
        """It starts with a bullet, or with a number as an item or a footnote does."""
        apart = len(self.runs) == 2 and is_marker(self.runs[0].text) and self.runs[1].text[:1].isalpha()
        is_listed = bool(BULLET.match(self.text) or ENUMERATOR.match(self.text))
        return is_listed or self.text[:1] in RAISED or (apart and self.is_long)

    @property
    def first_word(self) -> float:
        """The rough width of its first word and a space. Han text may be broken after any character."""
        word = self.text.split(" ")[0] if self.text[:1] < "\u2e80" else "  "
        return (len(word) + 1) * self.runs[0].width / max(len(self.runs[0].text), 1)


def paragraphs_of(rows: Sequence[Row]) -> list[list[Row]]:
    pitches = [b.type.baseline - a.type.baseline for a, b in pairwise(rows)]
    paragraphs = [[rows[0]]]
    for index in range(1, len(rows)):
        near = range(max(index - 6, 0), min(index + 5, len(pitches)))
        if _is_spaced(rows, pitches, index, near) or _starts_anew(paragraphs[-1], rows[index : index + 4]):
            paragraphs.append([])
        paragraphs[-1].append(rows[index])
    return paragraphs


def usual_type(rows: Sequence[Row]) -> Type:
    """The median type of the rows, weighted by their length."""
    types = [row.type for row in rows for _ in range(len(row.text) // 8 + 1)]
    size, weight = median([each.size for each in types]), median([each.weight for each in types])
    return Type(max(size, 1e-3), max(weight, 1e-3), rows[0].type.baseline)


def is_full(row: Row, following: Row, right: float) -> bool:
    """Whether it ends where it does because the next word would not have fitted."""
    return row.box.right + following.first_word + row.box.height > right


def _is_spaced(rows: Sequence[Row], pitches: Sequence[float], index: int, near: range) -> bool:
    """Whether the row is further from the one before than the lines of a paragraph are."""
    a, b = rows[index - 1], rows[index]
    if _is_figures(a) and _is_figures(b):  # a chart's labels
        return False
    size = min(a.type.size, b.type.size)
    runs_on = _is_unfinished(a) and b.text[:1].islower() and is_full(a, b, b.box.right) and not b.is_marked
    widest = min(MAX_PITCH_EMS * size, 1.8 * max(pitches[max(index - 2, 0)], size))
    if runs_on and not _differ(a, b, 1) and pitches[index - 1] < widest:
        return False
    alike = [n for n in near if 0.8 < rows[n].type.size / size < 1.25 and pitches[n] > 0.7 * size]
    wrapped = [pitches[n] for n in alike if rows[n + 1].text[:1].islower() or _is_unfinished(rows[n])]
    if len(wrapped) > 1:
        usual = min(median(wrapped), MAX_PITCH_EMS * size) + 0.28 * size
    else:
        usual = min(median([pitches[n] for n in alike] or [0]), 1.7 * size) + 0.45 * size
    return pitches[index - 1] - 0.7 * (b.type.size - size) > max(usual, 1.3 * size)


def _is_figures(row: Row) -> bool:
    return all(is_figure(run.text) for run in row.runs)


def _is_unfinished(row: Row) -> bool:
    return row.is_long and not ends_sentence(row.text)


def _starts_anew(paragraph: Sequence[Row], coming: Sequence[Row]) -> bool:
    before, row = paragraph[-1], coming[0]
    a, b = before.box, row.box
    height = min(a.height, b.height)
    if _is_figures(before) and _is_figures(row):
        return False
    if not 1 / 1.6 < a.height / b.height < 1.6 or min(a.right, b.right) < max(a.left, b.left) - 4 * height:
        return True
    right = max(
        each.box.right for each in (*paragraph[-3:], *coming[:2]) if each.box.left <= max(a.right, b.left)
    )
    full, finished = is_full(before, row, right), ends_sentence(before.text)
    wraps = full if before.is_long else not _differ(before, row, 1, shortest=2)
    if wraps and not finished and row.text[:1].islower() and not ENUMERATOR.match(row.text):
        return False
    follows_sentence = finished and not before.text.endswith(":")
    if row.is_marked and (follows_sentence or not full or paragraph[0].is_marked or BULLET.match(row.text)):
        return True
    if (finished or not full) and any(opening.match(row.text) for opening in (CAPTION, NOTE, SECTION)):
        return True
    if follows_sentence and (label := LABEL.match(row.text)) and label[0].isupper() and row.is_long:
        return True
    runs_on = full and before.is_long and (not finished or len(paragraph) > 1)
    if _differ(before, row, RUN_ON_FACTOR if runs_on else 1):
        return True
    is_prose = row.is_long or (len(paragraph) > 1 and paragraph[-2].is_long)
    if (
        abs(a.left + a.right - b.left - b.right) < height
        and min(abs(a.left - b.left), abs(a.right - b.right)) > height / 2
    ):
        return False  # centred
    if not full and is_prose and (len(paragraph) > 1 or finished or a.width < 0.7 * b.width):
        return True
    indent = (b.left - a.left) / height
    if len(paragraph) > 1 and is_prose and finished and (0.6 < indent < 5 or -5 < indent < -0.6):
        return abs(a.left - paragraph[-2].box.left) < height / 2 or len(paragraph) == 2
    after = coming[min(1, len(coming) - 1)].box
    return 0.6 < indent < 4 and abs(after.left - a.left) < height / 2 and b.right > a.right + height


def _differ(a: Row, b: Row, margin: float, shortest: int = 4) -> bool:
    if min(len(a.text), len(b.text)) < shortest or not (a.type.weight and b.type.weight):
        return False
    size, weight = a.type.size / b.type.size, a.type.weight / b.type.weight
    return max(size, 1 / size) > margin * SIZE_RATIO or max(weight, 1 / weight) > margin * WEIGHT_RATIO
