"""What the ends of pages divide is put together again."""

from dataclasses import replace

import pytest

from ocrcli.outputs.markdown import markdown_of
from ocrcli.results import Block, Cell, Kind, Page
from support import box, line

pytestmark = pytest.mark.fast

PLACE = box(0, 400, 300)
OPEN = "The harbour was dredged twice in that decade, and the"


def written(*pages):
    parts = markdown_of(*(Page(n, 700, 1000, (), blocks=tuple(each)) for n, each in enumerate(pages)))
    return parts.strip().split("\n\n")


def text(words, kind=Kind.PARAGRAPH, **fields):
    return Block(kind, PLACE, words, **fields)


def table(*rows, width=100):
    cells = (Cell(box(0, 0, width), each, r, c) for r, row in enumerate(rows) for c, each in enumerate(row))
    return Block(Kind.TABLE, PLACE, cells=tuple(cells))


def test_a_sentence_goes_on_past_footnotes_and_captions():
    first = [text(OPEN + " gov-"), text("¹ A note", Kind.FOOTNOTE), text("41 42", Kind.LINE_NUMBERS)]
    second = [text("Figure 1: Quay", Kind.CAPTION), text("ernment paid."), text("and so on")]
    assert written(first, second) == [OPEN + " government paid.", "¹ A note", "Figure 1: Quay", "and so on"]


def test_a_finished_paragraph_stays_apart_from_the_next_page():
    assert len(written([text(OPEN + " quay.")], [text("eBay sold it.")])) == 2


def test_a_paragraph_goes_on_in_the_next_column():
    assert written([text(OPEN), text("town paid.", continues=True)]) == [OPEN + " town paid."]


@pytest.mark.parametrize("head", [[("Depot", "Cost")], []])
def test_a_table_goes_on_with_its_head_once(head):
    first, second = table(("Depot", "Cost"), ("Ashby", "1")), table(*head, ("Elmet", "2"))
    whole = "| Depot | Cost |\n| --- | --- |\n| Ashby | 1 |\n| Elmet | 2 |"
    assert written([first, text("¹ A note", Kind.FOOTNOTE)], [second]) == [whole, "¹ A note"]


@pytest.mark.parametrize(
    "other", [table(("Ship", "Tons"), ("Tern", "9")), table(("a", "1", "2")), table(("a", "1"), width=200)]
)
def test_another_table_on_the_next_page_stays_apart(other):
    assert len(written([table(("Depot", "Cost"), ("Ashby", "1"))], [other])) == 2


@pytest.mark.parametrize(
    ("headings", "levels"),
    [
        ([("Tides", 40), ("Oil", 24), ("Salt", 30), ("Fish", 24.5)], [1, 3, 2, 3]),
        ([("Tides", 40), ("1 Oil", 30), ("1.1 Casks", 24), ("1. Fill", 18), ("Index", 30)], [1, 2, 3, 4, 2]),
    ],
)
def test_heading_levels_hold_through_the_pages(headings, levels):
    pages = ([text(words, Kind.HEADING, level=1, size=size)] for words, size in headings)
    assert [part.count("#") for part in written(*pages)] == levels


def test_a_line_that_tops_every_page_is_kept_only_once():
    head = replace(line("Harbour Review", 100, 40, height=14), block=0, line=0)
    blocks = Block(Kind.HEADING, head.polygon, head.text, 1), text("Tides.")
    markdown = markdown_of(*(Page(index, 700, 1000, (head,), blocks=blocks) for index in range(3)))
    assert (markdown.count("Harbour"), markdown.count("Tides")) == (1, 3)
