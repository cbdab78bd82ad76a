"""Text that was found and not read leaves a mark and a notice. What is no text leaves neither."""

import csv
import json
import random
import subprocess
import warnings

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

import ocrcli
from ocrcli.geometry.band import Band
from ocrcli.inputs.page import PageImage
from ocrcli.lines.barcodes import is_barcode
from ocrcli.outputs.text import text_of
from ocrcli.plugin import Model, Task
from ocrcli.reading.journal import Journal
from ocrcli.reading.page import read_page
from ocrcli.reading.summary import Summary
from ocrcli.results import Region
from support import INPUTS, ROOT, box, line, ocr, written

pytestmark = pytest.mark.fast

PAPER = np.full((300, 500, 3), 255, np.uint8)
PHOTO = np.asarray(
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (9, 15, 3), np.uint8)).resize((500, 300))
)
READ = [line("Signed by", 20, 20), line("on Monday", 220, 20), line("in the harbour office", 20, 45)]


class Given(Model):
    reads_any_direction = True

    def __init__(self, regions):
        self.regions = regions

    def spot(self, image):
        return self.regions


def page_with(regions, pixels=PAPER):
    return read_page(Given(regions), Task.SPOT, PageImage(0, pixels))


def notices_of(page):
    (summary := Summary()).add(page)
    return summary.all_notices


def saved(page, path):
    ocrcli.Document.of("a.png", "given", [page], None).save(path)
    return path.read_text("utf-8-sig")


@pytest.mark.parametrize("suffix", ["txt", "md", "json", "jsonl", "tsv", "hocr"])
def test_on_paper_each_format_marks_the_place(suffix, tmp_path):
    text = saved(page_with([*READ, Region(box(125, 20, 80), 0.9)]), tmp_path / f"a.{suffix}")
    assert text.count("\ufffd") == 1
    assert "by" in text.partition("\ufffd")[0]
    assert "Monday" in text.partition("\ufffd")[2]


def test_the_regions_hold_only_what_was_read(tmp_path):
    page = page_with([*READ, Region(box(125, 20, 80), 0.9)])
    assert [region.text for region in page.regions] == [region.text for region in READ]
    assert [(each.polygon, each.line, each.before) for each in page.placeholders] == [(page.unread[0], 0, 1)]
    assert notices_of(page) == ["1 piece of text was not read. Look for U+FFFD in the result."]
    (journal := Journal(tmp_path / "pages", "key")).add(page)
    assert journal.page(0) == page


def test_an_unread_cell_does_not_look_empty(tmp_path):
    picture, regions = Image.fromarray(PAPER.copy()), []
    for row, texts in enumerate([("Item", "Count", "Price"), ("Nails", None, "1.20"), ("Bolts", "", "3.10")]):
        for column, text in enumerate(texts):
            x, y = 20 + 150 * column, 20 + 40 * row
            ImageDraw.Draw(picture).rectangle((x, y, x + 150, y + 40), outline="black")
            if text != "":
                regions.append(line(text, x + 10, y + 10) if text else Region(box(x + 10, y + 10, 50), 0.9))
    table = saved(page_with(regions, np.asarray(picture)), tmp_path / "a.csv")
    assert list(csv.reader(table.splitlines()))[1:] == [["Nails", "\ufffd", "1.20"], ["Bolts", "", "3.10"]]


@pytest.mark.parametrize(("count", "notices"), [(1, []), (4, ["4 pieces of text were not read."])])
def test_a_photo_gets_no_marks_and_a_notice_only_for_a_fair_share(count, notices):
    page = page_with([*READ, *(Region(box(20, 100 + 40 * n, 150), 0.9) for n in range(count))], PHOTO)
    assert "\ufffd" not in text_of(page)
    assert notices_of(page) == notices


def test_a_blot_alone_leaves_no_mark():
    assert text_of(page_with([Region(box(20, 20, 300, 250), 0.9)])) == ""


def test_the_command_marks_counts_and_says_when_there_is_no_text(tmp_path):
    Image.fromarray(PAPER).save(tmp_path / "blank.png")
    inputs = INPUTS / "plain.png", tmp_path / "blank.png"
    formats = "-f", "text", "-f", "pdf", "-f", "json"
    run = ocr("spot", *inputs, "-m", "dbnet:mini", "--min-score", 1, "-q", "-o", tmp_path / "out", *formats)
    assert sorted(each.rpartition("/")[2] for each in run.stderr.splitlines()) == [
        "blank.png: No text was found.",
        "plain.png: 3 pieces of text were not read. Look for U+FFFD in the result.",
    ]
    assert (tmp_path / "out/plain.png.txt").read_text("utf-8").split() == ["\ufffd"] * 3
    assert json.loads((tmp_path / "out/plain.png.json").read_bytes())["pages"][0]["regions"] == []
    found = subprocess.check_output(["pdftotext", tmp_path / "out/plain.png.pdf", "-"], encoding="utf-8")
    assert found.split() == ["\ufffd"] * 3


def test_python_gives_the_notices_of_the_command(tmp_path):
    reader = ocrcli.load("dbnet:mini", device="cpu")
    with pytest.warns(ocrcli.UnreadWarning, match="plain.png: 3 pieces of text were not read"):
        reader.spot(INPUTS / "plain.png", min_score=1)
    with pytest.warns(ocrcli.NoticeWarning, match="No text was found"):
        blank = reader.spot(PAPER)
    with pytest.warns(ocrcli.NoticeWarning, match="It has no table"):
        blank.save(tmp_path / "a.csv")
    with warnings.catch_warnings(action="error"):
        signed = reader.spot(ROOT / "tests/data/cases/pdf_signed.pdf")
    with pytest.warns(ocrcli.NoticeWarning, match="signature is void"):
        signed.save(tmp_path / "a.pdf")


def barcode(kind, seed, dark=False):
    rng, x = random.Random(seed), 20
    picture = Image.new("RGB", (560, 90), "black" if dark else "white")
    while x < 530:
        top, bottom, width, gap = 25, 65, rng.randint(1, 3) * 2, rng.randint(1, 3) * 2
        if kind != "linear":
            top, width, gap = rng.choice((25, 38)), 4, 6
            bottom = rng.choice((52, 65)) if kind == "four states" else 65
        ImageDraw.Draw(picture).rectangle((x, top, x + width - 1, bottom), "white" if dark else "black")
        x += width + gap
    return picture.filter(ImageFilter.GaussianBlur(0.7 * seed))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", ["linear", "two heights", "four states"])
def test_a_barcode_is_neither_text_nor_a_script(reader, kind, seed):
    letter = written(["Harbour Office", "12 Mill Lane"], canvas=(600, 260))
    letter.paste(barcode(kind, seed), (10, 150))
    with warnings.catch_warnings(action="error"):
        assert reader.spot(letter).text.split() == ["Harbour", "Office", "12", "Mill", "Lane"]
    assert is_barcode(np.asarray(barcode(kind, seed, dark=True)), Band.within(np.array(box(15, 20, 530, 50))))


@pytest.mark.parametrize(
    "text", ["1111111111111111111", "Illinois still will fill little mills", "III IIII III"]
)
def test_upright_letters_are_no_barcode(text):
    pixels = np.asarray(written([text], at=(4, 4)))
    assert not is_barcode(pixels, Band.over(pixels))
