import json
import runpy

import numpy as np
import pytest

from ocrcli.evaluation.label_formats import Label
from ocrcli.evaluation.metrics import LabelStyle, edit_distance, score_image, verdicts, words_of
from ocrcli.results import Region
from support import box, line, ocr, shared

pytestmark = pytest.mark.fast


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
