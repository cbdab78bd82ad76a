"""`abcnetv2:best`, and the choice among candidates that it rests on."""

import json

import numpy as np
import pytest

import ocrcli
from ocrcli.geometry.band import Band
from ocrcli.lines import LineModel
from ocrcli.plugin import Detector, Model, Reading, Recogniser
from ocrcli.results import Region, Word
from ocrcli_abcnetv2.ensemble import EnsembleModel
from support import SIGN, SIGN_LINES, box, in_noto, ocr, texts

PHOTO = np.random.default_rng(0).integers(0, 256, (300, 400, 3), np.uint8)


def word(text, score, y=0, width=120, outline=0.6):
    return Region(box(10, y, width, 30), outline, text, score)


class Lines(LineModel):
    """Spots `regions`, and reads any other band as `reads` says for its row."""

    def __init__(self, regions, reads):
        class Reader(Recogniser):
            def read(self, image, bands: list[Band]):
                return [Reading.of(*reads[round(band.top[0, 1])]) for band in bands]

        super().__init__(Detector(), Reader())
        self.spot = lambda image: regions


def spotted(lines, looks, reads, min_score=None):
    spotter = Model()
    spotter.looks = lambda image: looks
    model = EnsembleModel(spotter, Lines(lines, reads))
    return [region.text for region in (model.with_min_score(min_score) if min_score else model).spot(PHOTO)]


def test_a_reading_that_others_second_beats_a_surer_one():
    looks = [[word("BAKERY", 0.6)], [word("8AKER", 0.6)]]
    assert spotted([word("AKERY", 0.99)], looks, {0: ("BAKERY", 0.95)}) == ["BAKERY"]


def test_a_whole_word_beats_a_surer_piece_of_it():
    looks = [[word("x", 0.3, width=100)], [word("x", 0.3, 1)]]
    assert spotted([], looks, {0: ("VISITO", 1), 1: ("VISITOR", 0.96)}) == ["VISITOR"]


def test_a_lone_doubtful_word_is_unread_and_clutter_is_gone():
    looks, reads = [[word("x", 0.3, 100, outline=0.45)]], {100: ("II", 0.9)}
    assert spotted([word("Oo", 0.9)], looks, reads) == [None]
    assert spotted([word("Oo", 0.9)], looks, reads, min_score=0.5) == ["Oo", "II"]


def test_a_sure_line_keeps_its_short_words():
    words = tuple(Word(box(90 * n, 0, 80, 30), text, 0.975) for n, text in enumerate(["FISH", "&", "CHIPS"]))
    line = Region(box(0, 0, 260, 30), 0.9, "FISH & CHIPS", 0.975, words)
    assert sorted(spotted([line], [], {})) == ["&", "CHIPS", "FISH"]


def test_another_script_is_never_cut_into_latin():
    looks = [[word("PECTOPAH", 0.99, outline=0.9)]] * 3
    assert spotted([word("РЕСТОРАН", 0.9)], looks, {0: ("PECTOPAH", 1)}) == ["РЕСТОРАН"]


@pytest.fixture(scope="module")
def best(weights_dir):
    return ocrcli.load("abcnetv2:best", device="cpu", weights_dir=weights_dir)


def test_it_reads_the_curved_sign(weights_dir):
    run = ocr(SIGN, "-m", "abcnetv2:best", "--weights-dir", weights_dir)
    assert list(filter(None, run.stdout.splitlines())) == SIGN_LINES


def test_it_detects_the_words_that_it_reads(best, weights_dir):
    result = json.loads(ocr("detect", SIGN, "-m", "abcnetv2:best", "--weights-dir", weights_dir).stdout)
    assert result["model"] == "abcnetv2:best"
    assert len(result["pages"][0]["regions"]) == len(best.spot(SIGN).pages[0].regions)
    assert not any("text" in region for region in result["pages"][0]["regions"])


def test_it_reads_other_scripts_and_a_blank_page(best):
    assert texts(best.spot(in_noto(["Вход со двора"], 48)).pages[0]) == ["Вход со двора"]
    assert not best.spot(np.full((300, 400), 255, np.uint8)).pages[0].regions


def test_it_never_answers_without_its_partner():
    assert "PP-OCRv6_small" in ocr(SIGN, "-m", "abcnetv2:best", code=3).stderr
    facts = json.loads(ocr("models", "show", "abcnetv2:best", "--json").stdout)
    assert not facts["downloaded"]
    assert sum(not file["built_in"] for file in facts["files"]) == 4
