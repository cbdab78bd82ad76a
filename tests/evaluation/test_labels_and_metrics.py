import json
import runpy
import shutil
import unicodedata

import numpy as np
import pytest
from PIL import Image

from ocrcli.errors import InputError
from ocrcli.evaluation.label_formats import Label
from ocrcli.evaluation.metrics import LabelStyle, edit_distance, score_image, verdicts, words_of
from ocrcli.evaluation.sets import read_set
from ocrcli.results import Region
from support import EXPECTED, INPUTS, box, line, ocr, shade, shared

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


def test_scores_worked_out_by_hand():
    labels = [
        Label(box(0, 0, 40), "Fish", False),
        Label(box(50, 0, 40), "shop", False),
        Label(box(0, 50, 40), "open", False),
        Label(box(0, 100, 90), "###", True),
    ]
    regions = [line("FISH chop", 0, 0), line("open", 200, 50), line("blur", 10, 100)]
    scores = score_image(regions, labels, LabelStyle(by_line=False))
    assert [(c.right, c.found, c.wanted) for c in (scores.detect, scores.spot, scores.read)] == [
        (2, 3, 3),
        (1, 3, 3),
        (2, 3, 3),
    ]
    assert scores.one_minus_ned == pytest.approx(100 * (1 + 0.75) / 4)
    assert words_of("Ｎo.5, 山水x -") == ["no5", "山", "水", "x"]
    assert edit_distance("kitten", "sitting") == 3


def test_eval_runs_a_model_and_draws_the_worst_images(weights_dir, reader, tmp_path):
    shutil.copy(INPUTS / "plain.png", tmp_path)
    polygons = [region.polygon for region in reader.detect(INPUTS / "plain.png").pages[0].regions]
    texts = [*EXPECTED["plain.png"]["pages"][0][:2], "The baker ordered 25 empty jars"]
    rows = [
        ",".join([*map(str, np.rint(p).astype(int).ravel()), text])
        for p, text in zip(polygons, texts, strict=True)
    ]
    (tmp_path / "gt_plain.txt").write_text("\n".join(rows))
    report = json.loads(
        ocr("eval", tmp_path, "--weights-dir", weights_dir, "--json", "--pictures", tmp_path / "worst").stdout
    )
    assert (
        report["unit"],
        report["detect"]["hmean"],
        report["spot"]["recall"],
        report["read"]["precision"],
    ) == ("line", 100, 66.67, 94.44)
    assert Image.open(tmp_path / "worst/01-plain.png.jpg").height > 2 * 233
    both = "eval", tmp_path, "--weights-dir", weights_dir, "-m", "dbnet:small", "-m", "dbnet:mini"
    _, _, small, mini = (row.split() for row in ocr(*both).stdout.splitlines())
    assert (small[:4], mini[0]) == (["dbnet:small", "100.0", "66.7", "94.4"], "dbnet:mini")


def test_pictures_tell_hits_misses_and_wrong_readings_apart():
    labels = [Label(box(0, 50 * n, 90), text, False) for n, text in enumerate(["open", "daily", "late"])]
    regions = [Region(box(0, y, 90), 1, text, 1) for y, text in ((0, "open"), (50, "dairy"), (200, "x"))]
    assert [(kind, caption) for kind, _, caption in verdicts(regions, labels, LabelStyle(by_line=False))] == [
        ("hit", ""),
        ("misread", "dairy ≠ daily"),
        ("not labelled", "x"),
        ("missed", "late"),
    ]


@pytest.mark.parametrize(("name", "by_line"), [("totaltext", False), ("icdar2015", False), ("chinese", True)])
def test_it_agrees_with_the_independent_scorer(name, by_line, tmp_path):
    labels, random = shared(f"sets/{name}/labels.jsonl"), np.random.default_rng(0)

    def spoiled(region):
        text = region["text"].upper() + "x" * (random.random() < 0.2)
        return {"polygon": (region["polygon"] + random.normal(0, 4, 2)).tolist(), "text": text}

    with (tmp_path / "results.jsonl").open("w") as file:
        for sample in map(json.loads, labels.read_text("utf-8").splitlines()):
            regions = [spoiled(region) for region in sample["regions"] if len(region["polygon"]) > 2]
            print(json.dumps({"source": sample["image"], "pages": [{"regions": regions}]}), file=file)
    theirs = runpy.run_path(shared("score.py"))["score"](labels, tmp_path / "results.jsonl", by_line)
    ours = json.loads(ocr("eval", labels.parent, "--results", tmp_path / "results.jsonl", "--json").stdout)
    assert {key: ours[key]["hmean"] for key in theirs} == pytest.approx(theirs, abs=0.06)
    assert 20 < theirs["spot"] < theirs["detect"] < 100


@pytest.mark.parametrize(
    ("labelled", "read", "counts"),
    [
        (["cd", "..", "Up"], "cd .. Up", (6, 6, 6)),
        (["cd", "..", "Up"], "cd .. up", (5, 6, 6)),
        (["-7", "Up"], " 7 Up", (3, 3, 4)),
        (["Ab", "12"], "Ab 21", (3, 4, 4)),
        (["TOTAL:", "12"], "Total: 12", (8, 8, 8)),  # labels in capitals say nothing of case,
        (["Total", "12"], "Total 12.", (7, 7, 7)),  # nor those without punctuation of that
    ],
)
def test_characters_count_case_and_punctuation_where_the_labels_have_them(labelled, read, counts):
    labels = [Label(word.polygon, word.text, False) for word in line(" ".join(labelled), 0, 0).words]
    scores = score_image([line(read, 0, 0)], labels, LabelStyle.of(labels)).characters
    assert (scores.right, scores.found, scores.wanted) == counts
    assert score_image([line(read, 0, 50)], labels, LabelStyle.of(labels)).characters.right == 0


def test_an_outline_that_folds_back_on_itself_is_scored():
    folded = Region(((0, 0), (30, 0), (60, 0), (30, 0), (30, 20), (0, 20)), 1, "fox")
    assert score_image([folded], [Label(box(0, 0, 30), "fox", False)], LabelStyle(True)).spot.right == 1
