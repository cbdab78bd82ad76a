import math
from dataclasses import replace

import numpy as np
import pytest

from ocrcli.geometry.polygons import affine, rotation_matrix
from ocrcli_auto.joining import joined_into_lines
from support import line

pytestmark = pytest.mark.fast


def turned(region, degrees, about=(0, 0)):
    turn = rotation_matrix(math.radians(degrees))
    return region.moved(affine(np.column_stack([turn, about - turn @ about])))


@pytest.mark.parametrize("degrees", [0, 20, 90, 180])
def test_neighbours_become_one_line_in_their_order(degrees):
    words = [line("DAY", 120, 0), line("FRESH", 0, 0), line("Bakery", 0, 30), line("EVERY", 60, 0)]
    lines = joined_into_lines([turned(word, degrees) for word in words])
    assert [each.text for each in lines] == ["FRESH EVERY DAY", "Bakery"]
    assert [word.text for word in lines[0].words] == ["FRESH", "EVERY", "DAY"]
    np.testing.assert_allclose(lines[0].polygon, turned(line("x" * 15, 0, 0), degrees).polygon, atol=1e-6)


@pytest.mark.parametrize("other", [line("far", 90, 0), line("huge", 60, -15, height=50), line("low", 60, 14)])
def test_other_words_stay_apart(other):
    assert len(joined_into_lines([line("FRESH", 0, 0), other])) == 2


def test_words_round_a_circle_are_one_line_that_ends():
    words = [turned(replace(line("word", -20, -100), text=str(n)), 30 * n) for n in range(12)]
    (ring,) = joined_into_lines(words)
    assert sorted(map(int, ring.text.split())) == list(range(12))
    assert len(ring.polygon) == 26
