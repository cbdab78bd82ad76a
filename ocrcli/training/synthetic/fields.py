"""A form's line: printed labels, and values that were written by hand on the rules after them."""

from itertools import groupby

import numpy as np
from numpy.random import Generator

from ocrcli.training.chance import one_of
from ocrcli.training.synthetic.words import filled_in
from ocrcli.writing.shaping import Glyph, Shaped, Typeface

#: The figures that people write on forms, in the slots of `words.FIGURES`.
ENTRIES = """
    99/99/9999 9/99/99 99/99/99 99.99.9999 9-99-99 999-999-9999 999-9999 9999 99999 999 99 9 9.99 99.99 99.99
    999.99 9,999.00 99,99 99:99 A99999 AA-999 9999999999
""".split()  # noqa: SIM905


def fields(rng: Generator, words: list[str]) -> list[tuple[str, bool]]:
    """Turns the words into labels and values. Each word comes with whether it is written by hand."""
    line: list[tuple[str, bool]] = []
    while words:
        label, value = (int(rng.integers(1, 3)) for _ in range(2))
        printed = " ".join(words[:label]).rstrip(",.;:")
        printed = one_of(rng, (printed.title(), printed.title(), printed.capitalize(), printed.upper()))
        printed += one_of(rng, (":", ":", ":", "", "", " $", " #"))
        written = " ".join(words[label : label + value])
        written = one_of(rng, (written.upper(), written.upper(), written.title(), written))
        if not written or printed[-1:] in "$#" or rng.random() < 0.35:
            written = filled_in(rng, one_of(rng, ENTRIES))
        line += [(word, False) for word in printed.split()] + [(word, True) for word in written.split()]
        words = words[label + value :]
    # A detector often finds the first label as a line of its own.
    return line[[by_hand for _, by_hand in line].index(True) :] if rng.random() < 0.25 else line


def ruled(rng: Generator, line: Shaped, by_hand: list[bool], face: Typeface) -> Shaped:
    """With a solid, dashed or dotted rule under each value. `by_hand` tells of each cluster."""
    sign, gap = one_of(rng, (("_", 0), ("_", 0), ("_", 0.1), ("-", 0), (".", 0.05)))
    if sign not in face.characters or not face.has_ink(sign):
        return line
    glyph = face.font.get_nominal_glyph(ord(sign))
    rise = rng.normal(-0.12, 0.08) - face.font.get_glyph_extents(glyph).y_bearing / face.em
    step = max(face.advance(sign), 0.2) + gap
    rules, ends = [], [*(each.x for each in line.glyphs), line.width + 0.5]
    for is_value, run in groupby(enumerate(line.glyphs), lambda each: by_hand[each[1].cluster]):
        places = [place for place, _ in run]
        if is_value:
            cluster, starts = line.glyphs[places[0]].cluster, (ends[places[0]], ends[places[-1] + 1] - step)
            rules += [Glyph(face, glyph, x, rise, cluster) for x in np.arange(*starts, step).tolist()]
    return Shaped(line.glyphs + rules, line.width)
