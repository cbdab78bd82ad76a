"""The words that stand together, as those of one cell do."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from ocrcli.layout.patterns import BULLETS, is_figure
from ocrcli.layout.rows import grouped, rows_of
from ocrcli.layout.runs import TextRun, enclosing

CURRENCY_SIGNS = frozenset("$€£¥₹")
WIDE_GAP_HEIGHTS = 0.75  # separates any two words
NARROW_GAP_HEIGHTS = 0.45  # separates two figures, or two words across a column's edge
SIGN_GAP_HEIGHTS = 3  # separates a bullet, a checkbox or a currency sign from what follows it


@dataclass(frozen=True, slots=True, eq=False)
class Phrase(TextRun):
    words: tuple[TextRun, ...] = ()  # in the order of their text

    @classmethod
    def of(cls, words: Sequence[TextRun]) -> "Phrase":
        box = enclosing(words)
        return cls(box.members, box.text, box.left, box.top, box.right, box.bottom, tuple(words))


def parted(words: Iterable[TextRun], apart: Callable[[TextRun, TextRun], bool]) -> list[Phrase]:
    return list(map(Phrase.of, grouped(words, lambda group, word: apart(group[-1], word))))


def phrases_of(words: Iterable[TextRun]) -> list[Phrase]:
    """Groups one run's words into phrases. Leader dots are dropped, since they belong to no cell."""
    return parted((word for word in words if len(word.text) < 3 or word.text.strip(".…")), _are_apart)


def with_currency_signs(phrases: Sequence[Phrase]) -> list[Phrase]:
    """Gives a sign that is set flush left to the figure after it. It then makes no column of its own."""
    if not any(phrase.text in CURRENCY_SIGNS for phrase in phrases):
        return list(phrases)
    joined: list[Phrase] = []
    for row in rows_of(phrases):
        for at, phrase in enumerate(row):
            if at and row[at - 1].text in CURRENCY_SIGNS and is_figure(phrase.text):
                whole = enclosing([sign := joined.pop(), phrase])
                phrase = Phrase.of([replace(whole, text=sign.text + phrase.text, left=phrase.left)])
            joined.append(phrase)
    return joined


def gap_between(a: TextRun, b: TextRun) -> float:
    """In line heights."""
    return max(b.left - a.right, a.left - b.right) / min(a.height, b.height)


def _are_apart(a: TextRun, b: TextRun) -> bool:
    gap = gap_between(a, b)
    if a.text in BULLETS or a.text in CURRENCY_SIGNS or a.text in "☐☑":
        return gap > SIGN_GAP_HEIGHTS
    if is_figure(a.text) and is_figure(b.text):
        thousands = a.text.lstrip("-").isdigit() and len(a.text) < 4 and len(b.text.split(",")[0]) == 3
        return gap > NARROW_GAP_HEIGHTS or not (thousands or b.text[0] in "(-–" or a.text[-1] in ",-–)")
    return gap > WIDE_GAP_HEIGHTS
