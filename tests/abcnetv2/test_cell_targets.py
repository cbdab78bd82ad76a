"""What each cell should predict."""

import numpy as np
import pytest

from ocrcli.geometry.bezier import trace
from ocrcli.geometry.sides import band_of
from ocrcli_abcnetv2.targets import BACKGROUND, IGNORED, assign, curve_of


@pytest.mark.parametrize(("above", "below"), [(7, 7), (8, 5), (4, 9)])
@pytest.mark.parametrize("clockwise", [True, False])
def test_a_curve_is_fitted_to_each_side_of_a_polygon(above, below, clockwise):
    def arc(radius, count):
        angles = np.linspace(-0.7, 0.7, count)
        return radius * np.column_stack([np.sin(angles), -np.cos(angles)])

    polygon = np.vstack([arc(130, above), arc(100, below)[::-1]])
    curve = curve_of(band_of(polygon if clockwise else np.roll(polygon[::-1], 1, axis=0)))
    np.testing.assert_allclose(curve[[0, 3, 4, 7]], polygon[[0, above - 1, above, -1]], atol=1e-9)
    np.testing.assert_allclose(np.hypot(*trace(curve[:4], 20).T), 130, atol=3.5)
    np.testing.assert_allclose(np.hypot(*trace(curve[4:], 20).T), 100, atol=3.5)


def test_a_quadrilateral_gets_points_at_its_thirds():
    curve = curve_of(band_of(np.array([(0, 0), (90, 0), (90, 20), (0, 20)], float)))
    np.testing.assert_allclose(curve, [(x, 0) for x in (0, 30, 60, 90)] + [(x, 20) for x in (90, 60, 30, 0)])


def test_the_smallest_box_wins_and_illegible_text_is_no_background():
    boxes = np.array([[(0, 0), (60, 40)], [(20, 10), (40, 30)], [(100, 0), (140, 40)]], float)
    centres = np.array([(28, 20), (4, 4), (124, 20), (200, 20)], float)
    owners = assign(centres, np.full(4, 8), boxes, np.array([False, False, True]))
    assert owners.tolist() == [1, BACKGROUND, IGNORED, BACKGROUND]
