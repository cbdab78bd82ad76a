"""How spelling settles the doubtful letters of dbnet's line reader."""

import numpy as np
import pytest

from ocrcli.weights.description import ASCII
from ocrcli_dbnet.loading import classes_of
from ocrcli_dbnet.spelling import Speller

pytestmark = pytest.mark.fast

CLASSES = classes_of(ASCII + "ж")


def spelled(seen, rival, share=0.7):
    """Where `rival` differs from `seen`, it has the rest of the frame's probability."""
    frames = np.zeros((2 * len(seen), len(CLASSES)), np.float32)
    frames[1::2, 0] = 1
    for frame, first, second in zip(frames[::2], seen, rival, strict=True):
        frame[CLASSES.index(first)] += share
        frame[CLASSES.index(second)] += 1 - share
    return "".join(CLASSES[index] for index, _, _ in Speller(CLASSES)(frames))


@pytest.mark.parametrize(
    ("seen", "meant"), [("thc valuc of 12 mcn", "the value of 12 men"), ("TOTAL AMOUNI", "TOTAL AMOUNT")]
)
def test_a_doubtful_letter_is_settled_in_either_case(seen, meant):
    assert spelled(seen, meant) == meant


def test_a_sure_letter_stays():
    assert spelled("thc", "the", share=0.99) == "thc"


@pytest.mark.parametrize(
    ("seen", "rival"), [("C0DE", "CODE"), ("thc-42", "the-42"), ("thc_valuc", "the_value"), ("thж", "the")]
)
def test_a_code_stays_as_it_looks(seen, rival):
    assert spelled(f"thc {seen}", f"the {rival}") == f"the {seen}"
