"""Finds program code by its fixed pitch and its punctuation, and keeps its indentation."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from ocrcli.layout.rows import grouped
from ocrcli.layout.runs import TextRun

RunRow = list[TextRun]

PITCH_TOLERANCE = (
    0.06  # the share by which a line's pitch, its width per character, may differ from the usual
)
MIN_PITCH_CHARACTERS = 8  # a shorter run gives no reliable pitch
SIGNS = re.compile(
    r"""[a-z_]\w*[(\[] | [{}] | [a-z\])]\ ?[=+*|&<>!]?=\ ?\S | [a-z)\]];$ | \w_\w  # programs
    | ^(?:\$|>>>|\#include|import)\  | \S@\S+[$\#]\  | \ --?[a-z]+\b  # prompts and options
    | </?[a-z]+\b.*> | ^[a-z_]+:  # markup and settings""",
    re.VERBOSE,
)
_PROSE = re.compile(r"(?:\b[A-Za-z]+,? ){6}|https?://")


def code_spans(rows: Sequence[RunRow]) -> Iterator[range]:
    """The stretches of rows that are code."""
    signed = [any(SIGNS.search(run.text) and not _PROSE.search(run.text) for run in row) for row in rows]
    pitches = [_pitch(row) for row in rows]
    known = [pitch for pitch, sign in zip(pitches, signed, strict=True) if pitch and sign]
    if len(known) < 2:
        return
    usual = median(known)
    fits = [pitch is None or abs(pitch / usual - 1) < PITCH_TOLERANCE for pitch in pitches]
    for fitting, group in groupby(range(len(rows)), fits.__getitem__):
        numbers = list(group)
        measured = [n for n in numbers if pitches[n]]
        if fitting and len(measured) > 1 and sum(signed[n] for n in measured) >= max(0.4 * len(measured), 2):
            own = [n for n in numbers if pitches[n] or signed[n] or _is_near(rows, n, measured)]
            # Long lines of prose have an even pitch too, but their letters are narrower.
            if usual > 0.48 * median(run.height for n in measured for run in rows[n]):
                yield range(own[0], own[-1] + 1)


def typed_code_spans(rows: Sequence[RunRow], is_fixed: Sequence[bool]) -> Iterator[range]:
    """The stretches of rows in a font of fixed pitch, but for a URL or some names that a sentence wraps."""
    pitch = median([b[0].middle - a[0].middle for a, b in pairwise(rows)] or [0])
    for fixed, group in groupby(range(len(rows)), is_fixed.__getitem__):
        first, *others = group
        above = rows[max(first - 1, 0)]
        is_spaced = rows[first][0].middle - above[0].middle > 1.15 * pitch
        if fixed and (not first or is_spaced or len(others) > 1 or above[-1].text.endswith((":", "."))):
            yield range(first, first + len(others) + 1)


def indented(rows: Sequence[RunRow]) -> str:
    """The text of the rows, with their indentation and blank lines."""
    pitch = median(list(filter(None, map(_pitch, rows))) or [max(0.6 * rows[0][0].height, 1)])
    columns = _columns([run.left for row in rows for run in row], pitch)
    leading = median([b[0].middle - a[0].middle for a, b in pairwise(rows)] or [1])
    lines = []
    for before, row in pairwise([rows[0], *rows]):
        lines += [""] * min(round((row[0].middle - before[0].middle) / max(leading, 1)) - 1, 2)
        line = ""
        for run in row:
            line = line.ljust(max(columns[run.left], len(line) + bool(line))) + run.text
        lines.append(line)
    return "\n".join(lines)


def _columns(lefts: Sequence[float], pitch: float) -> dict[float, int]:
    """The column of each left edge. Outlines are up to half a letter off, so near edges share one."""
    groups = grouped(sorted(lefts), lambda group, left: left - group[0] > 1.2 * pitch)
    margin = median(groups[0])
    return {left: round((median(group) - margin) / pitch) for group in groups for left in group}


def _pitch(row: RunRow) -> float | None:
    run = max(row, key=lambda each: each.width)
    return run.width / len(run.text) if len(run.text) >= MIN_PITCH_CHARACTERS else None


def _is_near(rows: Sequence[RunRow], number: int, measured: Sequence[int]) -> bool:
    nearest = min(measured[0], measured[-1], key=lambda other: abs(other - number))
    own, other = rows[number][0], rows[nearest][0]
    return abs(own.middle - other.middle) < 2 * other.height * abs(number - nearest)
