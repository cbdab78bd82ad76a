"""The spelling that settles the second reader's doubtful letters."""

import numpy as np
import pytest

from ocrcli.weights.description import ASCII
from ocrcli_abcnetv2.spelling import Speller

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
        ([*"RESTA", "UV", *"RANT"], "RESTAURANT"),
        (["B", "0O", "0O", "K"], "B00K"),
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
