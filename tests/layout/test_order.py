import math
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrcli.geometry.band import Band
from ocrcli.geometry.polygons import affine, as_polygon, rotation_matrix
from ocrcli.layout.order import laid_out
from ocrcli.results import Region
from support import box, line

pytestmark = pytest.mark.fast


def column(name, left, top, count, width=300):
    return [
        line(f"{name} says that line {'abcdefghij'[n]} is here", left, top + 24 * n, width)
        for n in range(count)
    ]


def table(rows, lefts, pitch=26):
    return [
        line(cell, left, pitch * n)
        for n, row in enumerate(rows)
        for cell, left in zip(row, lefts, strict=True)
    ]


def on_ring(text, start, stop, radius=200):
    angles = np.radians(np.linspace(start, stop, 9))
    band = Band.around(300 + radius * np.column_stack([np.cos(angles), np.sin(angles)]), 30)
    return Region(as_polygon(band.outline()), 1, text)


PAGES = {
    "three columns between a heading and a footer": [
        line("A heading across the whole of the page", 100, 0, 760),
        *column("left", 0, 50, 7),
        *column("middle", 330, 50, 7),
        *column("right", 660, 50, 4),
        line("A footer across the whole of the page", 100, 260, 760),
    ],
    "two articles, each in columns": [
        *column("one", 0, 0, 5),
        *column("two", 330, 0, 5),
        line("The second article starts here", 50, 140, 520),
        *column("three", 0, 180, 4),
        *column("four", 330, 180, 4),
    ],
    "a running head with a gap over the gutter": [
        line("Journal", 0, 0),
        line("Spring", 560, 0),
        *column("left", 0, 70, 6),
        *column("right", 330, 70, 6),
    ],
    "a receipt": table(
        [("Wholemeal bread, sliced", "3.40"), ("Oat milk, one litre box", "2.15")] * 3, (0, 400)
    ),
    "a form": table([("Name of the applicant:", "A long answer goes here")] * 5, (0, 260)),
    "a table with two wordy columns": table(
        [("Brass hinge for a gate", "Kept in the north shed", "12")] * 5, (0, 260, 520)
    ),
    "single words in two columns": [
        replace(line(word.text, *word.polygon[0], word.polygon[1][0] - word.polygon[0][0]), words=None)
        for region in column("left", 0, 0, 5) + column("right", 330, 0, 5)
        for word in region.words
    ],
}


def order_of(regions, seed=0):
    """Regions are told apart by their scores."""
    numbered = [replace(region, score=index) for index, region in enumerate(regions)]
    random.Random(seed).shuffle(numbered)
    layout = laid_out(numbered)
    return [region.score for region in layout.regions], layout.rotation


@pytest.mark.parametrize("name", PAGES)
@given(degrees=st.integers(0, 359), seed=st.integers(0, 9))
def test_order_holds_at_any_angle(name, degrees, seed):
    turn = affine(np.column_stack([rotation_matrix(math.radians(degrees)), (0, 0)]))
    order, rotation = order_of([region.moved(turn) for region in PAGES[name]], seed)
    assert order == sorted(order)
    assert rotation == pytest.approx(degrees, abs=0.1)


def test_right_to_left_columns_start_on_the_right():
    text = "هذا سطر طويل من النص العربي"
    regions = [line(text, left, 24 * n, 300) for left in (330, 0) for n in range(4)]
    assert order_of(regions)[0] == list(range(8))


def test_vertical_columns_run_from_right_to_left():
    regions = [
        Region(box(left, 0, 20, 200), 1, "清晨的山路很安静", vertical=True) for left in (90, 60, 30, 0)
    ]
    assert order_of(regions) == ([0, 1, 2, 3], 0)


def test_a_ring_of_words_is_read_clockwise_and_then_its_middle():
    ring = [on_ring("word", start, start + 45) for start in range(140, 390, 52)]
    assert order_of([*ring, line("middle", 270, 290)]) == (list(range(6)), 0)


def test_paragraphs_start_at_gaps_and_indents():
    indented = [line("Indented start of another one", 30, 72, 270), *column("b", 0, 96, 2)]
    regions = [*column("a", 0, 0, 2), line("short end", 0, 48), *indented, *column("c", 0, 170, 2)]
    assert [region.block for region in laid_out(regions).regions] == [0, 0, 0, 1, 1, 1, 2, 2]
