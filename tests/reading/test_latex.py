"""From formula blocks to LaTeX, with a reader that only notes what it is shown."""

import json
from dataclasses import replace

import numpy as np
import pytest
from markdown_it import MarkdownIt

from ocrcli.outputs.markdown import markdown_of
from ocrcli.plugin import FormulaReader
from ocrcli.reading.formulas import is_sound, with_latex
from ocrcli.reading.journal import Journal
from ocrcli.results import UNREAD, Block, Kind, Page
from support import box, line

pytestmark = pytest.mark.fast


class Says(FormulaReader):
    def __init__(self, latex):
        self.latex, self.pictures = latex, []

    def read(self, pictures):
        self.pictures += pictures
        return [self.latex] * len(pictures)


def sheet():
    """Prose, and a numbered formula whose first sign was not detected and whose limit is a block apart."""
    regions = (
        line("Some prose that leads up to the formula below", 20, 20, block=0),
        line("x = y", 200, 60, block=1),
        line("(2.1)", 420, 60, block=1),
        line("n", 170, 84, height=10, block=2),
    )
    blocks = (
        Block(Kind.PARAGRAPH, regions[0].polygon, regions[0].text),
        Block(Kind.FORMULA, box(200, 60, 270), "x = y (2.1)"),
        Block(Kind.PARAGRAPH, box(170, 84, 40, 10), "n"),
    )
    pixels = np.full((140, 500, 3), 255, np.uint8)
    for (left, top), _, (right, bottom), _ in (*(each.polygon for each in regions), box(170, 50, 15, 30)):
        pixels[int(top) + 2 : int(bottom) - 2, int(left) : int(right)] = 0
    return Page(0, 500, 140, regions, blocks=blocks), pixels


def read(reader):
    return with_latex(lambda: reader, *sheet())


def test_a_formula_is_cut_out_by_its_ink_and_its_number_becomes_a_tag():
    page = read(reader := Says(r"\sum_n x = y"))
    assert [block.latex for block in page.blocks] == [None, r"\sum_n x = y \tag{2.1}", ""]
    np.testing.assert_allclose([picture.shape for picture in reader.pictures], [(40, 80, 3)], atol=2)
    assert markdown_of(page).endswith("below\n\n$$\\sum_n x = y \\tag{2.1}$$\n")


def test_the_argument_of_a_function_that_was_not_detected_is_no_number():
    page, pixels = sheet()
    pixels[62:78, 400:416] = 0
    page = with_latex(lambda: Says("x = y f(2.1)"), page, pixels)
    assert page.blocks[1].latex == "x = y f(2.1)"


@pytest.mark.parametrize("turned", [False, True])
def test_the_reader_sees_dark_ink_the_right_way_up(turned):
    page, pixels = sheet()
    if turned:

        def turn(polygon):
            return tuple((140 - y, x) for x, y in polygon)

        blocks = tuple(replace(block, polygon=turn(block.polygon)) for block in page.blocks)
        page = replace(page, regions=tuple(region.moved(turn) for region in page.regions), blocks=blocks)
        pixels = np.ascontiguousarray(np.rot90(pixels, -1))
    reader = Says("x")
    with_latex(lambda: reader, page, 255 - pixels)
    (picture,) = reader.pictures
    assert (picture[4, 6, 0], picture[4, -6, 0]) == (0, 255)


@pytest.mark.parametrize("answer", [None, r"\frac{a}{b"])
def test_a_failed_formula_is_marked_and_keeps_its_text(answer):
    page = read(Says(answer))
    assert [block.latex for block in page.blocks] == [None, UNREAD, UNREAD]
    assert "```formula\nx = y (2.1)\n```" in markdown_of(page)


def test_a_page_without_formulas_loads_nothing():
    page, pixels = sheet()
    prose = replace(page, regions=page.regions[:1], blocks=page.blocks[:1])
    assert with_latex(pytest.fail, prose, pixels) == prose


@pytest.mark.parametrize(
    "latex",
    [
        r"\left\{\frac{a}{b}\right. \leftarrow 5\% \rightarrow \$",
        r"\begin{pmatrix}0&0&0&0&0&0&0&0\\[2pt] 1\end{pmatrix}",
        r"[0,1)",
    ],
)
def test_sound_latex(latex):
    assert is_sound(latex)


@pytest.mark.parametrize(
    "latex",
    [
        "",
        "a}",
        "{a",
        r"\left(a",
        r"{\left(a}\right)",
        r"\begin{cases}a\end{matrix}",
        r"x" + r"\quad " * 30,
        "a$$b",
        r"a\]",
        "a%",
        "a\\",
        r"\input{a}",
        r"\href{a}{b}",
        "^^5c",
    ],
)
def test_unsound_latex(latex):
    assert not is_sound(latex)


@pytest.mark.parametrize(
    "latex", ["a$$\n\n# b", "a\\", "a$", r"a\\$$b", "<script>a</script>", "![a](b)", "a\n```\nb", "&lt;"]
)
def test_latex_stays_within_its_dollars(latex):
    block = Block(Kind.FORMULA, box(0, 0, 9), UNREAD, latex=latex)
    written = markdown_of(Page(0, 9, 9, (), blocks=(block,)))
    assert written.startswith("$$") and written.endswith("$$\n") and written.count("$$") == 2
    assert "\\$$\n" not in written
    _, inline, _ = MarkdownIt().parse(written)
    assert {child.type for child in inline.children} == {"text"}


def test_a_journal_keeps_latex_and_opens_pages_from_before_it(tmp_path):
    (journal := Journal(tmp_path / "pages", "key")).add(page := read(Says("x")))
    assert journal.page(0) == page
    stored = json.loads((path := next(tmp_path.rglob("0.json"))).read_text())
    for block in stored["blocks"]:
        del block["latex"]
    path.write_text(json.dumps(stored))
    assert journal.page(0).blocks == tuple(replace(block, latex=None) for block in page.blocks)
