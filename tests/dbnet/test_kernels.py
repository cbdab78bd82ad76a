"""From the probability map to bands."""

import math

import cv2
import numpy as np
import pytest

from ocrcli_dbnet.kernels import form_bands

pytestmark = pytest.mark.fast


def test_a_straight_kernel_is_unclipped_to_a_quadrilateral_and_a_weak_one_is_dropped():
    probability = np.zeros((100, 300), np.uint8)
    probability[20:31, 50:251], probability[70:80, 50:250] = 230, 70
    (found,) = form_bands(probability, 0.2, 0.45)
    assert found.score == pytest.approx(230 / 255)
    assert len(found.band.outline()) == 4
    assert (found.band.length, found.band.height) == pytest.approx((211, 21), abs=1)


@pytest.mark.parametrize("degrees", [90, 180, 300, 360])
def test_an_arc_or_a_ring_is_followed(degrees):
    probability = np.zeros((400, 400), np.uint8)
    cv2.ellipse(probability, (200, 200), (150, 150), 270, -degrees / 2, degrees / 2, 255, 10)
    (found,) = form_bands(probability, 0.2, 0.45)
    np.testing.assert_allclose(np.hypot(*(found.band.centre - 200).T), 150, atol=3)
    assert found.band.length == pytest.approx(150 * math.radians(degrees), abs=30)
