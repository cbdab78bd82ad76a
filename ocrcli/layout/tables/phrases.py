"""The words that stand together, as those of one cell do."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ocrcli.layout.patterns import BULLETS, is_figure
from ocrcli.layout.rows import grouped
from ocrcli.layout.runs import Run, enclosing

# In line heights.
WIDE_GAP = 0.75  # parts any two words
NARROW_GAP = 0.45  # parts a figure from a word


@dataclass(frozen=True, slots=True)
class Phrase(Run):
    words: tuple[Run, ...] = ()  # in the order of their text

    @classmethod
    def of(cls, words: Sequence[Run]) -> "Phrase":
        box = enclosing(words)
        return cls(box.members, box.text, box.left, box.top, box.right, box.bottom, tuple(words))


def parted(words: Iterable[Run], apart: Callable[[Run, Run], bool]) -> list[Phrase]:
    return list(map(Phrase.of, grouped(words, lambda group, word: apart(group[-1], word))))


def phrases_of(words: Iterable[Run]) -> list[Phrase]:
    """Of one run's words. Leader dots belong to no cell."""
    return parted((word for word in words if len(word.text) < 3 or word.text.strip(".…")), _are_apart)


def gap_between(a: Run, b: Run) -> float:
    """In line heights."""
    return max(b.left - a.right, a.left - b.right) / min(a.height, b.height)


def _are_apart(a: Run, b: Run) -> bool:
    gap = gap_between(a, b)
    if a.text in BULLETS or a.text in "$€£☐☑":
        return gap > 4 * WIDE_GAP
    if is_figure(a.text) and is_figure(b.text):
        thousands = a.text.lstrip("-").isdigit() and len(a.text) < 4 and len(b.text.split(",")[0]) == 3
        return gap > NARROW_GAP or not (thousands or b.text[0] in "(-–" or a.text[-1] in ",-–)")
    return gap > WIDE_GAP
