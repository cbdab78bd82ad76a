import csv
import html
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ocrcli.outputs.csv import _encoded
from ocrcli.outputs.markdown import markdown_of
from ocrcli.results import Block, Cell, Kind, Page
from support import ROOT, box, ocr, written

pytestmark = pytest.mark.fast

PLACE = box(0, 0, 9)
SIGNS = [
    "#",
    "|",
    "<script>",
    "[a](b)",
    "![a](b)",
    "*",
    "_",
    "`",
    "~~",
    "\\",
    "&amp;",
    "-",
    "+",
    "1.",
    "2)",
    ">",
    "=",
    " ",
    "a",
    ":",
]
TEXTS = (
    st.lists(st.sampled_from(SIGNS), min_size=1, max_size=6)
    .map(lambda parts: " ".join("".join(parts).split()))
    .filter(bool)
)


def rendered(*blocks):
    markdown = markdown_of(Page(0, 9, 9, (), blocks=blocks))
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


def table(*texts, span=1):
    return Block(Kind.TABLE, PLACE, cells=tuple(Cell(PLACE, t, n, 0, 1, span) for n, t in enumerate(texts)))


@given(TEXTS, TEXTS)
def test_recognised_text_stays_text(a, b):
    cases = {
        Block(Kind.PARAGRAPH, PLACE, f"{a}\n{b}"): "p br",
        Block(Kind.HEADING, PLACE, f"{a} {b}", 2): "h2",
        Block(Kind.LIST_ITEM, PLACE, f"1. {a} {b}", 1): "ol li",
        Block(Kind.CODE, PLACE, f"{a}\n{b}"): "pre code",
        table(a, b): "table thead tr th tbody td",
        table(a, b, span=2): "table tr th td",
    }
    for block, tags in cases.items():
        page = rendered(block)
        assert set(re.findall(r"<(\w+)", page)) == set(tags.split())
        assert html.unescape(re.sub("<[^>]*>", "", page)).split() == f"{a} {b}".split()


def test_lists_nest_and_running_heads_are_left_out():
    items = [
        Block(Kind.LIST_ITEM, PLACE, text, depth) for text, depth in (("10. a", 1), ("b", 2), ("11. c", 1))
    ]
    page = rendered(Block(Kind.RUNNING_HEAD, PLACE, "Journal 4"), *items)
    assert "".join(page.split()) == '<olstart="10"><li>a<ul><li>b</li></ul></li><li>c</li></ol>'


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        *((text, text) for text in ("-3.5", "+12%", "-1,200.50", "-", "Москва; «север»", 'a "b", c')),
        *(
            (text, f"'{text}")
            for text in ("=cmd()", "+A1", "-2+3+cmd|' /C calc'!A0", "@SUM(1)", " =1", "＝1+1")
        ),
        ("−3.5", "-3.5"),
    ],
)
def test_a_cell_is_never_a_formula(text, stored):
    data = _encoded([Cell(PLACE, text, 0, 0, 1, 2)])
    assert data.startswith(b'\xef\xbb\xbf"')
    assert list(csv.reader(io.StringIO(data.decode("utf-8-sig")))) == [[stored, ""]]


def test_a_folder_gets_a_file_for_each_table(weights_dir, tmp_path):
    written(["No table here"]).save(tmp_path / "plain.png")
    inputs = ROOT / "tests/data/cases/turned_headers.png", tmp_path / "plain.png"
    command = "spot", *inputs, "-o", tmp_path / "out", "-f", "csv", "-f", "md", "--weights-dir", weights_dir
    assert "plain.png: It has no table." in ocr(*command).stderr
    names = {path.name for path in (tmp_path / "out").glob("[!.]*")}
    assert names == {"turned_headers.png.table1.csv", "turned_headers.png.md", "plain.png.md"}
    head, first, *_ = csv.reader(
        (tmp_path / "out/turned_headers.png.table1.csv").read_text("utf-8-sig").splitlines()
    )
    assert (head[:3], first) == (["Station", "Rainfall", "Wind speed"], ["Ashby", "412", "18", "96", "31"])
    assert "2 skipped" in ocr(*command).stderr
