"""Which lines go to a recogniser of whole lines, and how much of its reading is believed."""

import numpy as np
import pytest

from ocrcli.geometry.band import Band
from ocrcli.lines.line import Line
from ocrcli.lines.whole_lines import with_whole_lines_read
from ocrcli.plugin import Detection, Reading, Recogniser

pytestmark = pytest.mark.fast
PAGE = np.zeros((100, 400, 3), np.uint8)
PRINT = "A long line of print that is read surely"


class Says(Recogniser):
    """Gives its texts in turn."""

    def __init__(self, *texts, score=0.99):
        self.texts, self.score, self.bands = texts, score, []

    def read(self, image, bands):
        self.bands += bands
        return [Reading.of(text, self.score) for text, _ in zip(self.texts, bands, strict=True)]


def line(text, score=0.8, height=30, sure=""):
    even = Reading.of(text, score)
    scores = tuple(0.999 if each in sure else score for each in text)
    band = Band.around(np.array([[0.0, 50], [300, 50]]), height)
    return Line(Detection(band, 0.9), Reading(even.characters, scores, even.positions))


def texts(heavy, *lines):
    return [each.reading.text for each in with_whole_lines_read(lambda: heavy, PAGE, lines)]


def test_a_form_sends_only_its_doubtful_line_and_sends_it_whole():
    lines = line(PRINT, 0.999), line("Jolin Smitli")
    assert texts(heavy := Says("John Smith"), *lines) == [PRINT, "John Smith"]
    assert heavy.bands == [lines[1].band]


def test_a_page_that_is_mostly_doubtful_sends_its_sure_lines_too():
    lines = line("the quich brown fax jumps"), line("over tne dog", 0.999)
    assert texts(Says("the quick brown fox jumps", "over the dog"), *lines)[1] == "over the dog"


@pytest.mark.parametrize(
    "first",
    [
        line(PRINT, 0.999),
        line("Tiny print", height=10),
        line("12.50"),
        line("Привет", 0.9),
        line(PRINT * 2),
        line("un été à Paris", sure="éà"),
        line(""),
    ],
)
def test_the_heavy_recogniser_is_not_even_loaded(first):
    assert with_whole_lines_read(pytest.fail, PAGE, [first]) == [first]


@pytest.mark.parametrize(
    ("first", "heavy"),
    [
        (line("plus couramment appele"), Says("plus tournament apple", score=0.86)),
        (line("xq wm", 0.4), Says("the United States")),
        (line("a smudge"), Says("")),
    ],
)
def test_an_unsure_reading_or_one_that_ours_does_not_bear_out_is_dropped(first, heavy):
    assert texts(heavy, first) == [first.reading.text]


def test_an_unsure_reading_counts_among_fluent_ones():
    class Uneven(Says):
        def read(self, image, bands):
            return [Reading.of("the cat", score) for score in (0.99, 0.99, 0.99, 0.75, 0.6)]

    assert texts(Uneven(), *(line("tlie cat") for _ in range(5))) == ["the cat"] * 4 + ["tlie cat"]


def test_a_code_and_an_accent_stay_while_their_neighbours_are_mended():
    first = line("tlie café hos B0X-17 iu stock", sure="é017")
    assert texts(Says("the cafe has BOX 17 in stock"), first) == ["the café has B0X-17 in stock"]


def test_a_recogniser_that_writes_capitals_does_not_change_the_case():
    assert texts(Says("THE NATO SUMMIT"), line("Tlie NATO surnmit")) == ["The NATO summit"]


def test_mended_words_keep_their_places():
    first = line("a verylong tiine ago")
    (mended,) = with_whole_lines_read(lambda: Says("a very long time ago"), PAGE, [first])
    positions = mended.reading.positions
    assert list(positions) == sorted(positions)
    assert positions[-3:] == pytest.approx(first.reading.positions[-3:])


def placed(text, left, right, y):
    return Line(Detection(Band.around(np.array([[left, y], [right, y]], float), 30), 0.9), line(text).reading)


def test_the_words_of_a_wide_hand_are_sent_as_one_line():
    lines = placed("dou", 130, 200, 22), placed("the lazv", 0, 100, 20), placed("slcpt", 0, 90, 70)
    assert texts(heavy := Says("slept", "the lazy dog"), *lines) == ["the lazy dog", "slept"]
    assert [round(band.length) for band in heavy.bands] == [90, 200]


def test_pieces_stay_apart_if_their_second_reading_is_not_believed():
    lines = placed("the lazv", 0, 100, 20), placed("dou", 130, 200, 22)
    assert texts(Says("Washington, D.C."), *lines) == ["the lazv", "dou"]
