"""Puts the glyphs of each of a PDF's rows in order, and joins those that make one character."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from ocrcli.arrays import Array
from ocrcli.inputs.pdf.accents import with_accents, with_points, without_repeats
from ocrcli.inputs.pdf.bidi import as_shown, in_seen_order
from ocrcli.inputs.pdf.glyphs import Glyph
from ocrcli.inputs.pdf.superscripts import MAX_SCALE, MIN_SCALE, mark_superscripts
from ocrcli.writing.bidi import has_right_to_left
from ocrcli.writing.syllables import has_syllabic_script

OVERPRINT_EMS = 0.1  # the same text within this distance is printed again, for bold or for a shadow
SHADOW_EMS = 0.25  # how far a shadow may be from its text
MIN_TRACKED_GAPS = 6
MAX_TRACKING_EMS = 0.5
ROW_RISE_EMS, ROW_DROP_EMS = 0.7, 0.5  # how far a glyph may stand from its row's baseline


def in_rows(glyphs: Iterable[Glyph], ink_of: Callable[[Glyph], Array]) -> list[Glyph]:
    """Row after row, each from left to right. `ink_of` gives a glyph's pixels, upright."""
    return [glyph for row in _rows(glyphs) for glyph in _tidied(row, ink_of)]


def _rows(glyphs: Iterable[Glyph]) -> Iterator[list[Glyph]]:
    """Runs of glyphs on one baseline, with what is raised or lowered from it."""
    row: list[Glyph] = []
    anchor = None
    for glyph in glyphs:
        if anchor and not is_on_row(anchor, glyph):
            yield row
            row, anchor = [], None
        row.append(glyph)
        if not glyph.is_mark and (not anchor or glyph.size > MAX_SCALE * anchor.size):
            anchor = glyph
    if row:
        yield row


def is_on_row(anchor: Glyph, glyph: Glyph) -> bool:
    if glyph.angle != anchor.angle or glyph.source.invisible != anchor.source.invisible:
        return False
    if glyph.baseline == anchor.baseline:
        return True
    small, large = (glyph, anchor) if glyph.size <= anchor.size else (anchor, glyph)
    rise = small.baseline - large.baseline
    if glyph.is_mark:
        return abs(rise) < large.size
    return small.size > MIN_SCALE * large.size and -ROW_DROP_EMS < rise / large.size < ROW_RISE_EMS


def _tidied(row: list[Glyph], ink_of: Callable[[Glyph], Array]) -> list[Glyph]:
    text = "".join([glyph.text for glyph in row])
    if has_right_to_left(text):
        row = in_seen_order([as_shown(glyph, ink_of) for glyph in _without_shadows(row)])
        row = _respaced(with_points(without_repeats(row)))
    elif has_syllabic_script(text):
        row = _respaced(without_repeats(_in_syllable_order(_without_shadows(row))))
    row = with_accents([row[0], *(glyph for last, glyph in pairwise(row) if not is_overprint(last, glyph))])
    row = _with_gaps_filled(row)
    mark_superscripts(row)
    return row


def _without_shadows(row: Sequence[Glyph]) -> list[Glyph]:
    """Drops shadows, which sorting would mix into the text. A real double letter shares its baseline."""
    shadows = set()
    for pair in pairwise(sorted(row, key=lambda glyph: (glyph.text, glyph.start))):
        first, second = sorted(pair, key=lambda glyph: glyph.source.order)
        is_alike = abs((first.stop - first.start) - (second.stop - second.start)) < first.size / 100
        is_offset = is_alike and first.baseline != second.baseline
        if is_overprint(first, second, SHADOW_EMS if is_offset else OVERPRINT_EMS):
            shadows.add(first)
    return [glyph for glyph in row if glyph not in shadows]


def _in_syllable_order(row: Sequence[Glyph]) -> list[Glyph]:
    """Sorts runs of syllables by position, and keeps the order of painting within each run."""
    runs: list[list[Glyph]] = []
    for glyph in sorted(row, key=lambda glyph: glyph.source.order):
        last = runs[-1][-1] if runs else None
        is_near = last and abs(glyph.start - last.stop) < 2 * glyph.size
        if last and is_near and all(each.is_mark or has_syllabic_script(each.text) for each in (last, glyph)):
            runs[-1].append(glyph)
        else:
            runs.append([glyph])
    return [glyph for run in sorted(runs, key=lambda run: run[0].start) for glyph in run]


def _with_gaps_filled(row: list[Glyph]) -> list[Glyph]:
    """LibreOffice leaves gaps for the letters that a font lacks, and paints them afterwards."""
    if all(glyph.stop > last.start for last, glyph in pairwise(row) if glyph.spaced is not None):
        return row
    by_place = sorted(row, key=lambda glyph: glyph.start)
    fits = all(glyph.start >= last.middle for last, glyph in pairwise(by_place))
    return _respaced(by_place) if fits else row


def _respaced(row: list[Glyph]) -> list[Glyph]:
    """Has spaces found from the gaps. Letter spacing is added to the glyphs, so that it makes none."""
    letters = [glyph for glyph in row if not glyph.is_mark]
    gaps = sorted(glyph.start - last.stop for last, glyph in pairwise(letters))
    tracking = gaps[len(gaps) // 2] if len(gaps) > MIN_TRACKED_GAPS else 0
    has_words = tracking > 0 and (gaps[-1] > 1.5 * tracking or any(glyph.text == " " for glyph in row))
    for glyph in row:
        glyph.spaced = None
        glyph.stop += tracking if has_words and tracking < MAX_TRACKING_EMS * glyph.size else 0
    return row


def is_overprint(first: Glyph, second: Glyph, reach: float = OVERPRINT_EMS) -> bool:
    if first.text != second.text or first.source is second.source:
        return False
    shift = max(abs(first.ink[0] - second.ink[0]), abs(first.ink[1] - second.ink[1]))
    return shift < reach * first.size
