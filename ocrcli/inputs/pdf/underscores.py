"""Restores the underscores that TeX draws as short rules, since its usual fonts have none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ocrcli.inputs.pdf.glyphs import Box, Glyph
from ocrcli.inputs.pdf.words import SPACE_EMS

GAP_EMS = (0.25, 2)  # between two glyphs that may have underscores between them
WIDTH_EMS = (0.2, 0.7)
SLACK_EMS = 0.1  # by which a rule may miss the baseline, or reach under a glyph


def with_underscores(glyphs: Sequence[Glyph], rules: Sequence[Box]) -> Iterator[Glyph]:
    """A rule counts only in a gap within a line, so an underlined letter gains nothing."""
    if not rules:
        yield from glyphs
        return
    boxes = np.array(rules)
    left, right, level = boxes[:, 0], boxes[:, 2], (boxes[:, 1] + boxes[:, 3]) / 2
    yield from glyphs[:1]
    for last, glyph in pairwise(glyphs):
        size, slack = last.size, SLACK_EMS * last.size
        has_room = GAP_EMS[0] * size < glyph.start - last.stop < GAP_EMS[1] * size
        if has_room and not last.angle and abs(glyph.baseline - last.baseline) < slack:
            is_within = (last.stop - slack < left) & (right < glyph.start + slack)
            is_sized = (WIDTH_EMS[0] * size < right - left) & (right - left < WIDTH_EMS[1] * size)
            for box in sorted(boxes[is_within & is_sized & (abs(level - last.baseline) < slack)].tolist()):
                rule = replace(last, text="_", start=box[0], stop=box[2], ink=tuple(box), guessed=False)
                yield (last := _after(last, rule))
                glyph = _after(last, glyph)
        yield glyph


def _after(last: Glyph, glyph: Glyph) -> Glyph:
    return replace(glyph, spaced=glyph.start - last.stop > SPACE_EMS * last.size)
