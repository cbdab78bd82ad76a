"""The second reader's strips."""

import numpy as np
import pytest

from ocrcli.geometry.band import Band
from ocrcli_abcnetv2.strips import ALONG, HEIGHT, REACH, WIDTH, lengthened, strips_of

pytestmark = pytest.mark.fast


def test_a_short_word_is_padded_and_a_long_one_squeezed():
    image = np.random.default_rng(0).integers(0, 256, (60, 900, 3), np.uint8)
    bands = [Band.over(image[:20, :width]) for width in (15, 800)] + [
        Band(np.zeros((2, 2)), np.zeros((2, 2)))
    ]
    strips = strips_of(image, bands)
    assert strips.shape == (3, HEIGHT, WIDTH)
    assert strips.all(axis=1).mean(axis=1).round(1).tolist() == [0.6, 1, 0]


@pytest.mark.parametrize(
    ("letters", "ends"), [([], (0, 100)), ([10, 37], (0, 100)), ([0, 37], (-10 * (ALONG + REACH) + 1.2, 100))]
)
def test_a_curve_grows_over_a_letter_in_its_margin(letters, ends):
    along = np.linspace(0, 100, 4)
    curve = np.column_stack([[*along, *along[::-1]], np.repeat([0, 10], 4)])
    longer = lengthened(curve, np.isin(np.arange(WIDTH // 4), letters))
    np.testing.assert_allclose(
        longer[[0, 3, 4, 7]], np.column_stack([[*ends, *ends[::-1]], [0, 0, 10, 10]]), atol=0.1
    )
