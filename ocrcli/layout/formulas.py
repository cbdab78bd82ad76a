"""Finds the formulas that are set apart from the prose of a column."""

import re
from collections.abc import Iterator, Sequence

from ocrcli.layout.patterns import is_figure
from ocrcli.layout.rows import grouped
from ocrcli.layout.runs import TextRun, enclosing

INDENT_HEIGHTS = 1.5  # from the margin of the prose
GAP_HEIGHTS = 0.5  # the widest between a formula's rows, such as the parts of a fraction
MAX_WORD_SHARE = 0.4  # of a formula's characters, which may be in words
_RELATION = re.compile(r"\S ?[=≈≡≠≤≥∝∈⊂] ?\S|[∑∏∫√∂∇]|^=|=$")
_NUMBER = re.compile(r"(?:^| )\([A-Z]?\.?\d{1,3}(?:\.\d+)?[a-z]?\)$")
_WORD = re.compile(r"[A-Za-zÀ-ɏЀ-ӿ]{4,}|[\u0590-\u1cff\u3040-\ud7ff]")
_NOT_MATHS = re.compile(r'"|://|(?:\b[a-z]{2,},? ){4}')
_FUNCTION = re.compile(r"\b(?:arc|soft|arg)?(?:sin|cos|tan|max|min|log)h?\b")


def formula_spans(rows: Sequence[Sequence[TextRun]]) -> Iterator[range]:
    """The stretches of rows that are formulas. One that could not be read is known by its number."""
    boxes = list(map(enclosing, rows))
    wordy = [
        len("".join(_WORD.findall(_FUNCTION.sub("", b.text)))) > MAX_WORD_SHARE * len(b.text) for b in boxes
    ]
    wordy = [own or bool(_NOT_MATHS.search(box.text)) for own, box in zip(wordy, boxes, strict=True)]
    prose = [box for box, row, own in zip(boxes, rows, wordy, strict=True) if own and len(row[0].text) > 40]
    if not prose:
        return
    margin, right = min(box.left for box in prose), max(box.right for box in prose)
    unit = min(box.height for box in prose)

    def is_numbered(n: int) -> bool:
        is_at_margin = boxes[n].right > right - 2 * unit and rows[n][-1].width < 4 * unit
        return is_at_margin and bool(_NUMBER.search(boxes[n].text))

    apart = [n for n, box in enumerate(boxes) if box.left > margin + INDENT_HEIGHTS * unit or is_numbered(n)]
    signs = (n for n in apart if not wordy[n] or (is_numbered(n) and _RELATION.search(boxes[n].text)))
    for own in grouped(
        signs, lambda g, n: n > g[-1] + 1 or boxes[n].top - boxes[g[-1]].bottom > GAP_HEIGHTS * unit
    ):
        runs = [run for n in own for run in rows[n]]
        is_tabular = 2 * sum(is_figure(run.text) for run in runs) > len(runs) + 1
        if not is_tabular and any(is_numbered(n) or _RELATION.search(boxes[n].text) for n in own):
            yield range(own[0], own[-1] + 1)
