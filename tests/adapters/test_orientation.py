import math

import numpy as np
import pytest

from ocrcli.adapters.orientation import orientation_of, skew_of
from ocrcli.geometry.polygons import affine, rotation_matrix
from support import line, page_of

pytestmark = pytest.mark.fast


def page_with(*degrees, text="thirty characters of some text"):
    turns = (np.column_stack([rotation_matrix(math.radians(each)), (500, 500)]) for each in degrees)
    return page_of(0, 1000, 1000, [line(text, 0, 0).moved(affine(turn)) for turn in turns])


def test_only_much_text_that_agrees_turns_a_page():
    sure, few, mixed = page_with(268, 268, 269), page_with(270), page_with(270, 270, 270, 0, 0)
    assert {orientation_of(page).degrees for page in (sure, few, mixed)} == {270}
    assert [orientation_of(page).confidence > 14 for page in (sure, few, mixed)] == [True, False, False]
    assert orientation_of(page_with()).confidence == 0


@pytest.mark.parametrize(("degrees", "skew"), [((2, 2, 40), 2), ((88, 268), -2), ((40,), 0), ((), 0)])
def test_skew_is_measured_from_the_nearest_quarter_turn(degrees, skew):
    assert skew_of(page_with(*degrees)) == skew
