from dataclasses import replace

import pytest

from ocrcli.reading.advice import Advice
from ocrcli.results import UNREAD, Block, Kind, Page
from support import box, line

pytestmark = pytest.mark.fast


def lines(count, score, script="Latn", height=20):
    region = line("thirty characters of some text", 0, 0, height=height, script=script)
    return (replace(region, text_score=score),) * count


def notice(regions=(), latex=(), offers_handwriting=True):
    blocks = tuple(Block(Kind.FORMULA, box(0, 0, 9), "x", latex=each) for each in latex)
    (advice := Advice(offers_handwriting)).add(Page(0, 9, 9, regions, blocks=blocks))
    return advice.notice


def test_one_line_names_both_options():
    said = notice(lines(8, 0.85), [None, None])
    assert "--recogniser trocr:handwritten" in said and "--recogniser formulas" in said and "\n" not in said


@pytest.mark.parametrize(
    "regions",
    [lines(2, 0.85), lines(8, 0.85) + lines(30, 0.99), lines(8, 0.85, "Cyrl"), lines(8, 0.85, height=10)],
)
def test_nothing_is_said_where_trocr_would_do_little(regions):
    assert notice(regions, [None]) is None


def test_an_option_that_is_on_is_not_named_but_its_failures_are():
    said = notice(lines(8, 0.85), ["x", UNREAD, "y"], offers_handwriting=False)
    assert said == "1 of its formulas could not be read as LaTeX."
