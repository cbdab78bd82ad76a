"""What goes to the heavy recogniser, and whose reading stays."""

import numpy as np
import pytest

from ocrcli.geometry.band import Band
from ocrcli.lines.line import Line
from ocrcli.lines.second_opinion import with_second_opinion
from ocrcli.plugin import Detection, Reading, Recogniser

pytestmark = pytest.mark.fast
PAGE = np.zeros((100, 400, 3), np.uint8)


class Heavy(Recogniser):
    def __init__(self, text, score=0.999):
        self.reading, self.bands = Reading.of(text, score), []

    def read(self, image, bands):
        self.bands += bands
        return [self.reading] * len(bands)


def line(text, doubted="", height=60, script=None):
    """The characters in `doubted` score 0.4."""
    even = Reading.of(text, 1)
    scores = tuple(0.4 if each in doubted else 0.999 for each in text)
    band = Band.around(np.array([[0.0, 50], [300, 50]]), height)
    return Line(Detection(band, 0.9), Reading(even.characters, scores, even.positions, script=script))


def checked(heavy, first, on_paper=True):
    return with_second_opinion(lambda: heavy, PAGE, [first], on_paper)[0].reading


def test_only_the_doubtful_word_is_read_again_and_it_keeps_its_place():
    reading = checked(heavy := Heavy("0g"), line("Trans Og daily", "O"))
    assert reading.text == "Trans 0g daily"
    assert list(reading.positions) == sorted(reading.positions)
    np.testing.assert_allclose([band.centre[:, 0] for band in heavy.bands], [(118, 182)], atol=1)


def test_a_neighbours_letter_is_not_written_twice():
    assert checked(Heavy("r First N"), line("Your Frst Name", "F")).text == "Your First Name"


@pytest.mark.parametrize(("second", "kept"), [("212-555-0150", "Tel 212-555-0150"), ("212....0", "Tel 2120")])
def test_characters_that_were_dropped_with_no_doubt_are_filled_in(second, kept):
    sure = Reading(tuple("Tel 2120"), (0.99,) * 8, (0.02, 0.06, 0.1, 0.15, 0.2, 0.25, 0.3, 0.97))
    assert checked(Heavy(second, 0.97), Line(line("").found, sure)).text == kept


def test_a_box_keeps_its_one_form():
    assert checked(Heavy("□"), line("Card ☐ Cheque", "☐")).text == "Card ☐ Cheque"


def test_two_words_of_a_line_are_both_replaced():
    assert checked(Heavy("long"), line("x and y", "xy")).text == "long and long"


@pytest.mark.parametrize(
    ("first", "on_paper"),
    [
        (line("All is sure"), True),
        (line("Tiny print", "T", height=10), True),
        (line("Clutter", "C"), False),
        (line("☑Yes 1½", "Y1"), True),
        (line("Привет", "П"), True),
        (line("", script="Khmr"), True),
    ],
)
def test_the_heavy_recogniser_is_not_even_loaded(first, on_paper):
    assert with_second_opinion(pytest.fail, PAGE, [first], on_paper)[0].reading == first.reading


@pytest.mark.parametrize("heavy", [Heavy("0q", 0.8), Heavy("日g"), Heavy("")])
def test_an_unsure_second_reading_or_a_stray_han_changes_nothing(heavy):
    assert checked(heavy, line("Fat Og", "O")).text == "Fat Og"


@pytest.mark.parametrize("first", [line("", script="Hani"), line("Gate \ufffd")])
def test_han_is_read_in_a_photo_too(first):
    assert checked(Heavy("Gate 出口"), first, on_paper=False).text == "Gate 出口"
