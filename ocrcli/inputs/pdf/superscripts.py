"""Writes raised and lowered glyphs as Unicode's superscripts and subscripts, so that 10¹⁹ is not 1019."""

import re
from collections.abc import Sequence
from itertools import groupby

from ocrcli.inputs.pdf.glyphs import Glyph, enclosing

MIN_SCALE, MAX_SCALE = 0.45, 0.9  # of the size of the text that it belongs to
RISE_EMS, DROP_EMS = 0.18, 0.07
GAP_EMS = 0.45  # the widest gap between it and that text
TOUCHING_EMS = 0.1
FULL_SIZE_SHIFT_EMS = 0.24, 0.55
MAX_GLYPHS = 16  # a longer run is smaller text beside a large initial or number
SMALL_DIGIT_EMS = 0.58  # a font's own raised and lowered digits are no taller
SUBSCRIPT_TOP_EMS = 0.38  # old-style digits also reach below the line, but rise higher
_DIGITS = set("0123456789")
_RAISED = dict(zip("0123456789+-−–=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾", strict=True))
_LOWERED = dict(zip("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True))
_RAISED_LETTERS = dict(zip("abcdefghijklmnoprstuvwxyz", "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ", strict=True))
_RAISED_LETTERS |= dict(zip("ABDEGHIJKLMNOPRTUVW", "ᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂ", strict=True))
_LOWERED_LETTERS = dict(zip("aehijklmnoprstuvx", "ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
# Word processors raise these endings of ordinals. They mean the same on the line, where a search finds them.
_ORDINAL = re.compile(r"(st|nd|rd|th|er|re|e|me|nde)[,.]?")


def mark_superscripts(row: Sequence[Glyph]) -> None:
    """Changes the texts of a row's glyphs, which run from left to right."""
    shifts = _shifts(row)
    if not any(shifts):
        return
    at = 0
    for shift, members in groupby(shifts):
        run = row[at : (at := at + len(list(members)))]
        is_short = shift and len(run) <= MAX_GLYPHS
        if is_short and (table := _forms("".join(glyph.text for glyph in run), shift)):
            for glyph in run:
                glyph.text = "".join(table.get(character, character) for character in glyph.text)
            # PDFium takes a change of baseline for a space or a line end.
            for glyph in (run[0], *row[at : at + 1]):
                glyph.spaced = None


def _forms(text: str, shift: int) -> dict[str, str]:
    """The raised or lowered forms to use. Letters get them only if Unicode has one for each."""
    signs, letters = (_RAISED, _RAISED_LETTERS) if shift > 0 else (_LOWERED, _LOWERED_LETTERS)
    if shift > 0 and _ORDINAL.fullmatch(text.strip()):
        return {character: character for character in text}
    has_all = all(character in letters for character in text if character.isalpha())
    forms = signs | letters if has_all else signs if any(map(str.isdigit, text)) else {}
    return forms if any(character in forms for character in text) else {}


def _shifts(row: Sequence[Glyph]) -> list[int]:
    """For each glyph, 1 if it is raised, -1 if it is lowered, and else 0."""
    shifts: list[int] = []
    for _, members in groupby(row, lambda glyph: glyph.source.order):
        run = list(members)
        shifts += [_shift_by_design(run)] * len(run)
    if len({glyph.baseline for glyph in row}) == 1:
        return shifts
    # Look both ways: most follow their text, but a footnote's number or an isotope's mass comes before it.
    for indices in (range(len(row)), range(len(row) - 1, -1, -1)):
        base = last = row[indices[0]]
        for index in indices[1:]:
            glyph = row[index]
            gap = max(glyph.start - last.stop, last.start - glyph.stop) / base.size
            shift = _shift_from(base, glyph) if gap < GAP_EMS else 0
            if indices.step > 0 and gap < TOUCHING_EMS and glyph.text in _RAISED:
                shift = shift or _shift_at_full_size(base, glyph)
            if indices.step > 0 or (shift > 0 and not glyph.text.isupper()):
                shifts[index] = shifts[index] or shift
            if not shifts[index] and not glyph.is_mark:
                base = glyph
            last = glyph
    return shifts


def _shift_from(base: Glyph, glyph: Glyph) -> int:
    if not MIN_SCALE * base.size < glyph.size < MAX_SCALE * base.size:
        return 0
    rise = (glyph.baseline - base.baseline) / base.size
    if glyph.text.isupper() and rise > 0 and base.start < glyph.start < base.stop - base.size / 4:
        return 0  # a logo tucks one letter into another
    return (rise > RISE_EMS) - (rise < -DROP_EMS)


def _shift_at_full_size(base: Glyph, glyph: Glyph) -> int:
    """Full-size glyphs need a larger shift, since a form's values also sit a little off the line."""
    rise = (glyph.baseline - base.baseline) / base.size
    is_shifted = glyph.size == base.size and FULL_SIZE_SHIFT_EMS[0] < abs(rise) < FULL_SIZE_SHIFT_EMS[1]
    return is_shifted * (1 if rise > 0 else -1)


def _shift_by_design(run: Sequence[Glyph]) -> int:
    """A font's own small digits keep the line's size and baseline, so only their ink tells."""
    first = run[0]
    if len(run) > MAX_GLYPHS or not any(glyph.text in _DIGITS for glyph in run):
        return 0
    bottom, top = ((side - first.baseline) / first.size for side in enclosing(run)[1::2])
    if top - bottom > SMALL_DIGIT_EMS:
        return 0
    return (bottom > RISE_EMS) - (bottom < -DROP_EMS and top < SUBSCRIPT_TOP_EMS)
