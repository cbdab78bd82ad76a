"""No text vanishes, with the default model's real weights."""

import json
import random
import re
import runpy

import numpy as np
import pytest
from PIL import Image, ImageColor

from support import INPUTS, ROOT, ocr, shared, texts

CASES = json.loads((ROOT / "tests/data/cases/cases.json").read_text("utf-8"))["complete"]
DRAWN = runpy.run_path(str(ROOT / "benchmarks/drawn_pages.py"))


def text_of(reader, source):
    return " ".join(texts(reader.spot(source).pages[0]))


def rows(pairs):
    grouped = {}
    for row, text in pairs:
        grouped[row] = grouped.get(row, "") + text.replace(" ", "")
    return list(grouped.values())


@pytest.mark.parametrize("name", CASES)
def test_each_case(reader, name):
    space = "" if CASES[name].get("tight") else " "
    rest = space.join(text_of(reader, ROOT / "tests/data/cases" / name).split())
    for wanted in CASES[name]["has"]:
        _, found, rest = rest.partition(space.join(wanted.split()))
        assert found, wanted


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["digits", "ring", "prose", "ledger"])
def test_tables_keep_their_rows_and_rings_and_prose_their_letters(reader, kind, seed):
    try:
        sheet = DRAWN[kind](random.Random(seed))
    except OSError:
        pytest.skip("needs the DejaVu, Liberation and FreeFont fonts")
    wanted = rows((label["polygon"][0][1], label["text"]) for label in sheet.labels)
    assert rows((region.line, region.text) for region in reader.spot(sheet.image).pages[0].regions) == wanted


def test_a_crowded_page_keeps_its_ligatures(reader):
    text = text_of(reader, shared("cases/others/ligatures.jpg"))
    assert all(phrase in text for phrase in ("column filled with", "the first 18"))


def test_what_min_score_cuts_off_is_listed_and_drawn(weights_dir, tmp_path):
    arguments = (
        "spot",
        INPUTS / "plain.png",
        "--weights-dir",
        weights_dir,
        "-f",
        "json",
        "-f",
        "image",
        "-o",
        tmp_path,
    )

    def run(*options):
        ocr(*arguments, *options)
        picture = np.asarray(Image.open(tmp_path / "plain.png.jpg"), int)
        amber = (np.abs(picture - ImageColor.getrgb("#f0aa00")).max(axis=2) < 60).sum()
        return json.loads((tmp_path / "plain.png.json").read_text())["pages"][0], amber

    page, amber = run()
    assert (len(page["regions"]), page["unread"]) == (3, [])
    cut, more_amber = run("--min-score", 1)
    assert (cut["regions"], sorted(cut["unread"])) == ([], sorted(r["polygon"] for r in page["regions"]))
    assert more_amber > amber + 1000
    assert "out of range" in ocr(*arguments, "--min-score", 80, code=2).stderr


def test_equations_that_read_doubtfully_come_out(reader):
    text = text_of(reader, shared("cases/others/equations.jpg")).replace(" ", "")
    assert re.search(r"[≡=]0[≡=].{2,8}\(19\).*\(20\).*=0=.{2,8}\(21\)", text)
