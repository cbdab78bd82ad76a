import json
import unicodedata

import pytest

from ocrcli.errors import InputError
from ocrcli.evaluation.label_formats import Label
from ocrcli.evaluation.sets import read_set
from support import box, ocr, shade

pytestmark = pytest.mark.fast

LABELS = [Label(box(1, 2, 30), "1,000, isn't", False), Label(box(5, 40, 30), "###", True)]
QUADS = [[list(point) for point in label.polygon] for label in LABELS]
FILES = {
    "labels.jsonl": json.dumps(
        {
            "image": "images/é.png",
            "regions": [
                {"polygon": quad, "text": a.text, "ignore": a.ignore}
                for quad, a in zip(QUADS, LABELS, strict=True)
            ],
        }
    ),
    "Label.txt": "set/images/é.png\t"
    + json.dumps(
        [
            {"transcription": a.text, "points": quad, "difficult": False}
            for quad, a in zip(QUADS, LABELS, strict=True)
        ]
    ),
    "gt/gt_é.txt": "1,2,31,2,31,22,1,22,1,000, isn't\n5,40,35,40,35,60,5,60,###",
    "images/é.txt": "1, 2, 31, 2, 31, 22, 1, 22, Latin,1,000, isn't\n5,40,35,40,35,60,5,60,None,###",
    "gt_é.txt": '1, 2, 31, 22, "1,000, isn\'t"\n5 40 35 60 "###"',
    unicodedata.normalize("NFD", "poly_gt_é.txt"): (
        "x: [[ 1 31 31\n 1]], y: [[ 2  2 22 22]], ornt: [u'h'], transcriptions: [u\"1,000, isn't\"]\n"
        "x: [[5 35 35 5]], y: [[40 40 60 60]], ornt: [u'#'], transcriptions: [u'#']"
    ),
}


@pytest.mark.parametrize(
    "saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n\r\n"]
)
@pytest.mark.parametrize("name", FILES)
def test_each_label_format(name, saved, tmp_path):
    image = shade(tmp_path / "set/images/é.png", 0)
    (tmp_path / "set" / name).parent.mkdir(exist_ok=True)
    (tmp_path / "set" / name).write_bytes(saved(FILES[name]).encode())
    (sample,) = read_set(tmp_path / "set")
    assert sample.image == image
    assert sample.labels[0] == LABELS[0]
    assert [(label.polygon, label.ignore) for label in sample.labels[1:]] == [(LABELS[1].polygon, True)]


@pytest.mark.parametrize("text", ["###,", "###,,,", " ### ", '"###",', "###;"])
def test_an_ignored_label_as_a_spreadsheet_saves_it(text, tmp_path):
    shade(tmp_path / "a.png", 0)
    (tmp_path / "gt_a.txt").write_text(f"1,2,31,2,31,22,1,22,#1,\n5,40,35,40,35,60,5,60,{text}")
    assert [label.ignore for label in read_set(tmp_path)[0].labels] == [False, True]


QUAD = "1,2,31,2,31,22,1,22"


@pytest.mark.parametrize(
    ("lines", "texts"),
    [
        ([f"{QUAD},Open,"], ["Open"]),
        ([f"{QUAD},Open,", f"{QUAD},1,000, "], ["Open", "1,000"]),
        ([f"{QUAD},Open,,", f"{QUAD},a,b,c", ",,,,,,,,,,"], ["Open", "a,b,c"]),
        ([f"{QUAD},Open,", f'{QUAD},"Sir, ""Hi"",",'], ["Open", 'Sir, "Hi",']),
        ([f"{QUAD},Open", f'{QUAD},"Sir,"'], ["Open", "Sir,"]),
        ([f"{QUAD},Latin,Open,", f'{QUAD}, LATIN , "1,000",'], ["Open", "1,000"]),
        (['1, 2, 31, 22, "Open",', '1,2,31,22," ""Sir""",'], ["Open", "Sir"]),
        ([f"{QUAD},".replace(",", ";") + text for text in ("Sir,;", "1,5;")], ["Sir,", "1,5"]),
        ([f"{QUAD},".replace(",", "\t") + text for text in ("Sir,\t", "7")], ["Sir,", "7"]),
        (['"1","2","3.1e1","2","31","22","1","22","12",""'], ["12"]),
        (["x: [[1 31 31 1]], y: [[2 2 22 22]], ornt: [u'h'], transcriptions: [u'Open'],"], ["Open"]),
    ],
)
def test_separators_and_quotes_are_no_part_of_the_text(lines, texts, tmp_path):
    shade(tmp_path / "a.png", 0)
    (tmp_path / "gt_a.txt").write_text("\n".join(lines))
    (sample,) = read_set(tmp_path, notify=pytest.fail)
    assert sample.labels == [Label(box(1, 2, 30), text, False) for text in texts]


def test_a_number_before_a_trailing_comma_is_no_point_of_a_polygon(tmp_path):
    shade(tmp_path / "a.png", 0)
    (tmp_path / "gt_a.txt").write_text(f"{QUAD},1,12,1,7,1,500,\n{QUAD},1,12,1,7,2015,")
    labels = read_set(tmp_path)[0].labels
    assert [(len(label.polygon), label.text) for label in labels] == [(6, "1,500"), (6, "2015")]


@pytest.mark.parametrize("padding", ["", ","])
def test_a_comma_that_ends_only_some_lines_is_text_and_is_pointed_out(padding, tmp_path):
    shade(tmp_path / "a.png", 0)
    (tmp_path / "gt_a.txt").write_text(f"{QUAD},Dear{padding}\n{QUAD},Sir,{padding}")
    assert [label.text for label in read_set(tmp_path)[0].labels] == ["Dear", "Sir,"]
    assert "gt_a.txt, line 2. Delete it" in ocr("eval", tmp_path, "-m", "shade").stderr


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gt_a.txt", b"1,2,3,4,5,6,7,8,ok\n\n1,2,3,x", r"gt_a\.txt, line 3: expected x1.*value 4 is 'x'"),
        ("gt_a.txt", b"1,5;2;3;4;5;6;7;8;ok", "line 1: expected x1"),
        ("gt_a.txt", "1,2,3,4,5,6,7,8,é".encode("utf-16"), "not UTF-8"),
        ("gt_b.txt", b"", "fits no image"),
        (
            "poly_gt_a.txt",
            b"x: [[1 2 3]], y: [[1 2]], ornt: [u'h'], transcriptions: [u'a']",
            "3 values of x and 2",
        ),
        ("labels.jsonl", b'{"image": "a.png"}', "line 1: there is no 'regions'"),
        ("labels.jsonl", b'{"image": "b.png", "regions": []}', r"b\.png, which is missing"),
        ("Label.txt", b"a.png\t[]\na.png\t[]", "2 times"),
        ("readme.txt", b"", "holds no labels"),
    ],
)
def test_bad_labels_are_named(name, content, message, tmp_path):
    shade(tmp_path / "a.png", 0)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_set(tmp_path)
