"""The second reader's strips, and the spelling that settles its doubts."""

import numpy as np
import pytest

from ocrcli.geometry.band import Band
from ocrcli.weights.description import ASCII
from ocrcli_abcnetv2.spelling import Speller
from ocrcli_abcnetv2.strips import HEIGHT, WIDTH, strips_of

pytestmark = pytest.mark.fast

ALPHABET = ASCII + "éÉßЖ"


def frames(*letters):
    """A pair is a doubt, in which the first looks a little likelier."""
    shares = np.full((2 * len(letters) + 1, len(ALPHABET) + 2), 1e-6)
    shares[::2, -1] = 1
    for row, options in zip(shares[1::2], letters, strict=True):
        row[[ALPHABET.index(each) for each in options]] = (0.6, 0.4) if len(options) > 1 else 1
    return np.log(shares)[None]


@pytest.mark.parametrize(
    ("letters", "text"),
    [
        ([*"RESTA", "UV", "R", "4A", *"NT"], "RESTAURANT"),
        ([*"Caf", "é"], "Café"),
        ([*"RESTAUR4NT"], "RESTAUR4NT"),
        ([*"19", "38", "0"], "1930"),
        ([*"19", "83", "0"], "1980"),
        ([*"Straße"], "Straße"),
        ([*"ЖЖ"], "ЖЖ"),
        ([], ""),
    ],
)
def test_spelling_settles_only_doubtful_letters(letters, text):
    assert [reading.text for reading in Speller(ALPHABET).readings(frames(*letters))] == [text]


def test_a_short_word_is_padded_and_a_long_one_squeezed():
    image = np.random.default_rng(0).integers(0, 256, (60, 900, 3), np.uint8)
    bands = [Band.over(image[:20, :width]) for width in (15, 800)] + [
        Band(np.zeros((2, 2)), np.zeros((2, 2)))
    ]
    strips = strips_of(image, bands)
    assert strips.shape == (3, HEIGHT, WIDTH)
    assert strips.all(axis=1).mean(axis=1).round(1).tolist() == [0.4, 1, 0]
