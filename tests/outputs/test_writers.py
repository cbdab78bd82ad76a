import csv
import io
import itertools
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw

from ocrcli.files import opened
from ocrcli.inputs.page import PageImage
from ocrcli.outputs import Format
from ocrcli.outputs.drawing import draw
from ocrcli.outputs.fonts import set_in_type
from ocrcli.outputs.labels import Label, beside, on_sheet
from ocrcli.outputs.writer import Subject
from support import box, line, page_of

pytestmark = pytest.mark.fast

NASTY = '<b>&amp; "a\tb" \x1b[2J'
PAGES = [
    page_of(
        0,
        400,
        200,
        (
            line("Tea for", 10, 10, block=0, line=0),
            line("two", 200, 10, block=0, line=0),
            line(NASTY, 10, 80, block=1, line=1),
        ),
    ),
    page_of(1, 400, 200, ()),
    page_of(2, 400, 200, (line("完 [\n1]", 10, 10, block=0, line=0),)),
]


def write(format, pages=PAGES, source='a"<;>.pdf'):
    files = []
    writer = format.writer(
        Subject(source, None, "m:v"), format.suffix, lambda data, label: files.append(opened(data).read())
    )
    for page in pages:
        writer.add(page, PageImage(page.index, np.full((page.height, page.width, 3), 255, np.uint8)))
    writer.finish()
    return files[0]


def test_json_and_json_lines_hold_the_same():
    document = json.loads(write(Format.JSON))
    assert document == json.loads(write(Format.JSONL))
    assert write(Format.JSONL).count(b"\n") == 1
    assert document["pages"][0]["regions"][2]["text"] == NASTY
    assert document["pages"][2]["regions"][0]["text"] == "完 [\n1]"
    assert document["pages"][0]["regions"][1] == {
        "polygon": [[200, 10], [230, 10], [230, 30], [200, 30]],
        "score": 0.9,
        "text": "two",
        "text_score": 0.9,
        "block": 0,
        "line": 0,
        "words": [
            {"polygon": [[200, 10], [230, 10], [230, 30], [200, 30]], "text": "two", "text_score": 0.9}
        ],
    }


def test_json_has_a_line_for_each_word():
    lines = write(Format.JSON).decode().splitlines()
    (word,) = (each for each in lines if '"Tea"' in each)
    assert json.loads(word.rstrip(",")).keys() == {"text", "polygon", "text_score"}
    assert len(lines) < 40


def test_text():
    assert write(Format.TEXT).decode() == 'Tea for two\n\n<b>&amp; "a b" \ufffd[2J\n\f\f完 [ 1]\n'


def test_tsv_has_tesseracts_columns_and_levels():
    header, *rows = csv.reader(
        write(Format.TSV).decode().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE
    )
    assert (
        " ".join(header)
        == "level page_num block_num par_num line_num word_num left top width height conf text"
    )
    assert {len(row) for row in rows} == {12}
    assert [" ".join(row) for row in rows[:5]] == [
        "1 1 0 0 0 0 0 0 400 200 -1 ",
        "2 1 1 0 0 0 10 10 220 20 -1 ",
        "3 1 1 1 0 0 10 10 220 20 -1 ",
        "4 1 1 1 1 0 10 10 220 20 -1 ",
        "5 1 1 1 1 1 10 10 30 20 90.000000 Tea",
    ]
    assert [row[1] for row in rows if row[0] == "1"] == ["1", "2", "3"]


def test_hocr_reads_back_through_an_xml_parser():
    root = ElementTree.fromstring(write(Format.HOCR))
    words = root.findall(".//*[@class='ocr_page']/*/*[@class='ocr_par']/*[@class='ocr_line']/*")
    assert [word.text for word in words[:6]] == ["Tea", "for", "two", "<b>&amp;", '"a b"', "\ufffd[2J"]
    assert words[1].get("title") == "bbox 50 10 80 30; x_wconf 90"
    pages = root.findall(".//*[@class='ocr_page']")
    assert [re.split("; ", page.get("title"))[1:] for page in pages] == [
        ["bbox 0 0 400 200", f"ppageno {n}"] for n in range(3)
    ]
    ids = [element.get("id") for element in root.iter() if element.get("id")]
    assert len(ids) == len(set(ids))


def label_boxes(labels):
    return [shapely.box(label.x, label.y, label.x + label.width, label.y + label.height) for label in labels]


def test_labels_cover_neither_writing_nor_each_other():
    polygons = [box(20, 5, 100), box(20, 50, 100), box(140, 50, 100)]
    placed = label_boxes(beside([Label("some words", 14)] * 3, polygons, 400, 200))
    shapes = placed + [shapely.Polygon(polygon) for polygon in polygons]
    assert not any(a.intersects(b) for a, b in itertools.combinations(shapes, 2))


def test_a_crowded_page_gets_a_sheet_alongside():
    regions = tuple(line("a crowded line of print", 0, 20 * n, 300) for n in range(12))
    picture = Image.open(io.BytesIO(write(Format.IMAGE, [page_of(0, 300, 240, regions)])))
    assert picture.width > 600
    assert np.asarray(picture)[:, 310:].min() < 100
    placed = label_boxes(
        on_sheet([Label("overlapping", 14)] * 3, [box(0, 0, 30, 5), box(20, 0, 30, 5), box(0, 6, 30, 5)])
    )
    assert all(a.intersection(b).area == 0 for a, b in itertools.combinations(placed, 2))


@pytest.mark.parametrize(("spacing", "has_sheet"), [(21, True), (70, False)])
def test_labels_leave_a_photo_whose_print_they_would_cover(spacing, has_sheet):
    page = page_of(
        0, 300, 600, tuple(line("a line on a creased page", 5, spacing * n, 290) for n in range(8))
    )
    blotches = Image.fromarray(np.random.default_rng(0).integers(0, 256, (12, 6, 3), np.uint8))
    photo = PageImage(0, np.asarray(blotches.resize((300, 600), Image.Resampling.BICUBIC)))
    assert (draw(page, photo).width > 300) == has_sheet


def test_detections_are_outlined_on_the_page():
    region = replace(line("x", 50, 50, 200), text=None, words=None)
    pixels = np.asarray(Image.open(io.BytesIO(write(Format.IMAGE, [page_of(0, 400, 200, (region,))]))))
    assert pixels.shape == (200, 400, 3)
    assert pixels[50, 150, 1] < 128 < pixels[60, 150, 1]


def test_chinese_is_drawn_with_a_system_font():
    if not set_in_type("山").glyphs[0].id:
        pytest.skip("needs the Noto CJK fonts")
    drawn = set()
    for text in "山水":
        image = Image.new("L", (40, 40), 255)
        Label(text, 24).draw(ImageDraw.Draw(image), "black")
        drawn.add(image.tobytes())
    assert len(drawn) == 2  # a font without them would draw the same box twice
