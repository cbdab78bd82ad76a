"""Markdown, checked by rendering it."""

import html
import re
from dataclasses import replace

import cmarkgfm
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import ocrcli
from ocrcli.outputs.markdown import markdown_of
from ocrcli.results import Block, Cell, Kind, Page
from support import box, line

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
    "[",
    "]",
    "(",
    "<",
    "~",
    "[x]",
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


@pytest.mark.parametrize(
    "text", ["[9] costs $5, or $6", "a * b * c < 3 | d", "~5 or ~6 in C:\\tmp", "#1 is file_name*", "_id"]
)
def test_harmless_signs_are_not_escaped(text):
    assert markdown_of(Page(0, 9, 9, (), blocks=(Block(Kind.PARAGRAPH, PLACE, text),))) == text + "\n"


def test_dollars_that_github_would_take_for_a_formula_are_escaped():
    assert markdown_of(Page(0, 9, 9, (), blocks=(Block(Kind.PARAGRAPH, PLACE, "$a$"),))) == "\\$a\\$\n"


URL_PARTS = ["/~a", "_b_", "?c=1&d=$2", "#e", "*", "[0]", "|", "&amp;", "\\", "<", ")", ".", "`", "/f"]


@given(
    st.sampled_from(["https://x.org/", "www.x.org/", "[http://x.org/"]),
    st.lists(st.sampled_from(URL_PARTS), max_size=4),
)
def test_a_url_shows_as_it_is_on_github_too(start, parts):
    url = start + "".join(parts)
    for block in (
        Block(Kind.PARAGRAPH, PLACE, f"{url}\n{url}"),
        Block(Kind.HEADING, PLACE, f"{url} {url}", 1),
        table(url, url),
    ):
        markdown = markdown_of(Page(0, 9, 9, (), blocks=(block,)))
        for page in (cmarkgfm.github_flavored_markdown_to_html(markdown), rendered(block)):
            assert html.unescape(re.sub("<[^>]*>", "", page)).split() == [url, url]


def items(*pairs):
    return [Block(Kind.LIST_ITEM, PLACE, text, depth) for text, depth in pairs]


def test_neighbouring_unread_blocks_are_one_paragraph():
    blocks = (Block(Kind.PARAGRAPH, PLACE, text) for text in ("\ufffd", "\ufffd \ufffd", "a"))
    assert "".join(rendered(*blocks).split()) == "<p>\ufffd<br/>\ufffd\ufffd</p><p>a</p>"


def test_lists_nest():
    page = rendered(*items(("10. a", 1), ("b", 2), ("11. c", 1)))
    assert "".join(page.split()) == '<olstart="10"><li>a<ul><li>b</li></ul></li><li>c</li></ol>'


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 3)), min_size=1, max_size=6))
def test_items_keep_their_numbers_also_across_pages(numbered):
    pages = [
        Page(0, 9, 9, (), blocks=(each,)) for each in items(*((f"{n}. a", depth) for n, depth in numbered))
    ]
    shown, counters = [], []
    for token in MarkdownIt("commonmark").parse(markdown_of(*pages)):
        if token.type == "ordered_list_open":
            counters.append(token.attrs.get("start", 1))
        elif token.type == "ordered_list_close":
            counters.pop()
        elif token.type == "list_item_open":
            shown.append(counters[-1])
            counters[-1] += 1
    assert shown == [number for number, _ in numbered]


def with_foot(index, *texts):
    regions = [replace(line(text, 200 * n, 900), block=n, line=n) for n, text in enumerate(texts)]
    blocks = [Block(Kind.RUNNING_FOOT, region.polygon, region.text) for region in regions]
    return Page(index, 700, 1000, tuple(regions), blocks=tuple(blocks))


@pytest.mark.parametrize(
    ("feet", "shown"),
    [
        *(([[text]], "") for text in ("7", "xiv", "- 12 -", "Page 3 of 10", "Seite 2")),
        *(([[text]], text) for text in ("Invoice No. 871", "03/04/2024", "2024", "1,164.60", "-12")),
        ([["Total due", "120"]], "Total due 120"),
        ([["Annual Report", "14"], ["15", "ANNUAL REPORT"]], ""),
        ([["Annual Report | 14"], ["Annual Report | 15"]], ""),
        ([["Acme, page 1 of 2"], ["Acme, page 2 of 2"]], ""),
        ([["Invoice 1"], ["Invoice 2"]], "Invoice 1 Invoice 2"),
        ([["Acme", "120"], ["Acme", "450"]], "120 450"),
    ],
)
def test_only_page_numbers_and_repeated_lines_are_left_out(feet, shown, tmp_path):
    pages = [with_foot(index, *texts) for index, texts in enumerate(feet)]
    (document := ocrcli.Document.of("a.pdf", "given", pages, None)).save(tmp_path / "a.md")
    assert " ".join(document.markdown.split()) == shown
    assert (tmp_path / "a.md").read_text("utf-8") == document.markdown
