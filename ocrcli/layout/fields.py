"""Joins each label of a form to the value that is written below it."""

from collections.abc import Sequence
from dataclasses import replace

from ocrcli.layout.patterns import is_figure
from ocrcli.layout.rows import rows_of
from ocrcli.layout.runs import TextRun, enclosing

LABEL_SIZE_RATIO = 0.8  # a label without a colon is at most so high beside its value
MAX_LABEL_CHARACTERS = 32
REACH_HEIGHTS = 1.2  # from a label to its value, downwards and sideways


def with_fields(runs: Sequence[TextRun]) -> list[TextRun]:
    """A row of labels and the row of their values become one row, in the values' place."""
    rows, joined = [*rows_of(runs), [], []], dict[TextRun, TextRun | None]()
    for labels, values, following in zip(rows, rows[1:], rows[2:], strict=False):
        fields = _fields(labels, values)
        # Under a table's head, further rows of values follow.
        if fields and labels[0] not in joined and not _fields(labels, following, values[0].bottom):
            joined |= dict.fromkeys(values)
            for label in labels:
                whole = enclosing([label, fields[label]]) if label in fields else label
                joined[label] = replace(whole, top=values[0].top, bottom=values[0].bottom)
    return [each for run in runs if (each := joined.get(run, run))]


def _fields(
    labels: Sequence[TextRun], values: Sequence[TextRun], above: float | None = None
) -> dict[TextRun, TextRun]:
    """The value of each label that has one, if all are values. `above` is where the text over them ends."""
    if not 1 < len(values) <= len(labels) or any(each.text.endswith((":", "：")) for each in values):
        return {}
    height, fields = min(each.height for each in values), dict[TextRun, TextRun]()
    for label in labels:
        is_marked = label.text.endswith((":", "：")) or label.height < LABEL_SIZE_RATIO * height
        if not is_marked or is_figure(label.text) or not 1 < len(label.text) <= MAX_LABEL_CHARACTERS:
            return {}
        for value in values:
            gap = max(abs(value.left - label.left), value.top - (above or label.bottom))
            fields |= {label: value} if gap < REACH_HEIGHTS * height else {}
    return fields if list(fields.values()) == list(values) else {}
