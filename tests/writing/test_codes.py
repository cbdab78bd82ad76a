"""Spelling settles words, and leaves numbers and codes as they look."""

import numpy as np
import pytest

from ocrcli.writing.beam_search import decoded
from ocrcli.writing.codes import Codes
from ocrcli.writing.ngrams import Ngrams, write_ngrams

pytestmark = pytest.mark.fast

CLASSES = ["", *" ,.-/…0123456789ABXмонеткаиกา٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹"]


def read(tmp_path, usual, frames):
    """The text without and with the guard. A frame is a sure character, or each option with its share."""
    write_ngrams(tmp_path / "table", [usual] * 50 + CLASSES, CLASSES)
    ngrams = Ngrams(tmp_path / "table", CLASSES)
    shares = np.zeros((2 * len(frames), len(CLASSES)), np.float32)
    shares[1::2, 0] = 1
    for row, frame in zip(shares[::2], frames, strict=True):
        for name, share in frame.items() if isinstance(frame, dict) else [(frame, 1)]:
            row[CLASSES.index(name)] = share
    return [
        "".join(CLASSES[index] for index, *_ in decoded(each, ngrams))
        for each in (shares, Codes(CLASSES).fixed(shares))
    ]


@pytest.mark.parametrize(
    ("usual", "frames", "seen"),
    [
        ("но 1003", [*"но 10", {"/": 0.8, "": 0.2}, *"03"], "но 10/03"),
        ("но 150 ", [*"но 150", {"0": 0.6, "": 0.4}, " "], "но 1500 "),
        ("но 15о ", [*"но 15", {"": 0.6, "о": 0.4}, " "], "но 15 "),
        ("но 15", [*"но ", {"-": 0.6, "": 0.4}, *"15"], "но -15"),
        ("но ABA", [*"но AB", {"X": 0.6, "A": 0.4}], "но ABX"),
        ("на 3", [*"на ", {"о": 0.6, "3": 0.4}], "на о"),
    ],
)
def test_spelling_changes_no_code_and_makes_no_number(tmp_path, usual, frames, seen):
    assert read(tmp_path, usual, frames) == [usual, seen]


@pytest.mark.parametrize(
    ("usual", "frames"),
    [
        ("15 монет", [*"15 мон", {"и": 0.6, "е": 0.4}, "т"]),
        ("กา15", ["ก", {"ก": 0.6, "า": 0.4}, *"15"]),
    ],
)
def test_the_words_beside_a_number_are_still_spelled(tmp_path, usual, frames):
    assert read(tmp_path, usual, frames)[1] == usual


@pytest.mark.parametrize("usual", ["но 1234", "но 12 34"])
@pytest.mark.parametrize(("share", "seen"), [(0.7, "но 1234"), (0.95, "но 12 34")])
def test_only_a_sure_space_parts_a_number(tmp_path, usual, share, seen):
    assert read(tmp_path, usual, [*"но 12", {" ": share, "": 1 - share}, *"34"])[1] == seen


def test_two_kinds_of_zero_outweigh_a_dot_together(tmp_path):
    frames = [{"۱": 0.6, "١": 0.4}, "٥", {"…": 0.4, "٠": 0.35, "۰": 0.25}, "٠"]
    assert read(tmp_path, "но", frames)[1] == "١٥٠٠"
