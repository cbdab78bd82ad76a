"""The real pytesseract drives us, and then the real Tesseract, whose answers ours must resemble."""

import io
import re
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from pypdf import PdfReader

from support import written

pytesseract = pytest.importorskip("pytesseract")
pytestmark = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")

OURS = str(Path(sys.executable).with_name("ocr-tesseract"))
LINES = ["The porter sorted jars", "Seven & 42 were left"]
TEXT, PICTURE = "\n".join(LINES) + "\n", written(LINES)
DICT = pytesseract.Output.DICT
CHARACTER_PIXELS = 14  # Our characters share their word's box evenly, so they are only about in place.


@pytest.fixture
def both(monkeypatch):
    def call(function, *arguments, **options):
        answers = []
        for program in (OURS, "tesseract"):
            monkeypatch.setattr(pytesseract.pytesseract, "tesseract_cmd", program)
            answers.append(getattr(pytesseract, function)(*arguments, **options))
        return answers

    return call


def test_image_to_string(both):
    assert both("image_to_string", PICTURE, lang="eng", config="--oem 3") == [TEXT, TEXT]


def test_image_to_data(both):
    ours, theirs = both("image_to_data", PICTURE, output_type=DICT)
    assert list(ours) == list(theirs)
    for column in ("level", "page_num", "block_num", "par_num", "line_num", "word_num", "text"):
        assert ours[column] == theirs[column]
    for column in ("left", "top", "width", "height", "conf"):
        np.testing.assert_allclose(ours[column], theirs[column], atol=15)


def test_image_to_boxes(both):
    ours, theirs = both("image_to_boxes", PICTURE, output_type=DICT)
    assert (list(ours), ours["char"], ours["page"]) == (list(theirs), theirs["char"], theirs["page"])
    for start, stop in (("left", "right"), ("bottom", "top")):
        middles = [np.add(each[start], each[stop]) / 2 for each in (ours, theirs)]
        assert abs(middles[0] - middles[1]).max() < CHARACTER_PIXELS


@pytest.mark.parametrize("degrees", [90, 180])
def test_image_to_osd(both, degrees):
    ours, theirs = both("image_to_osd", written(LINES * 3).rotate(degrees, expand=True), output_type=DICT)
    assert list(ours) == list(theirs)
    for key in ("page_num", "orientation", "rotate"):
        assert ours[key] == theirs[key]
    assert ours["script"] == "Latin"
    assert ours["orientation_conf"] > 14


@pytest.mark.parametrize("config", ["", "--dpi 72", "--dpi 300 -c textonly_pdf=1"])
def test_image_to_pdf(both, config):
    pdfs = both("image_to_pdf_or_hocr", PICTURE, config=config)
    ours, theirs = (PdfReader(io.BytesIO(pdf)).pages[0] for pdf in pdfs)
    assert ours.extract_text().split() == theirs.extract_text().split() == TEXT.split()
    np.testing.assert_allclose(list(ours.mediabox), list(theirs.mediabox), atol=0.01)
    assert len(ours.images) == len(theirs.images)


def test_image_to_hocr(both):
    def outline(hocr):
        marked = ElementTree.fromstring(hocr).findall(".//*[@class]")
        return [(each.tag, each.get("class"), (each.text or "").strip()) for each in marked]

    def baselines(hocr):
        found = re.findall(rb"bbox \d+ \d+ \d+ (\d+); baseline \S+ (-?\d+)", hocr)
        return [int(bottom) + int(offset) for bottom, offset in found]

    ours, theirs = both("image_to_pdf_or_hocr", PICTURE, extension="hocr")
    assert outline(ours) == outline(theirs)
    assert len(baselines(ours)) == 2
    np.testing.assert_allclose(baselines(ours), baselines(theirs), atol=3)


def test_image_to_alto_xml(both):
    def outline(alto):
        elements = ElementTree.fromstring(alto).iter()
        return [(each.tag, sorted(each.attrib), each.get("ID"), each.get("CONTENT")) for each in elements]

    ours, theirs = both("image_to_alto_xml", PICTURE)
    assert outline(ours) == outline(theirs)


def test_run_and_get_multiple_output(both):
    for text, boxes, pdf, hocr in both("run_and_get_multiple_output", PICTURE, ["txt", "box", "pdf", "hocr"]):
        assert (text, boxes[:2], pdf[:5], hocr[:5]) == (TEXT, "T ", b"%PDF-", b"<?xml")


def test_get_languages(both):
    ours, theirs = both("get_languages")
    assert {"eng", "osd"} <= set(ours) & set(theirs)
    assert {"deu", "rus"} <= set(ours)
    assert "bod" not in ours


def test_get_tesseract_version(both):
    assert [version.major for version in both("get_tesseract_version")] == [5, 5]


def test_a_line_of_digits(both):
    config = "--psm 7 -c tessedit_char_whitelist=0123456789"
    assert both("image_to_string", written(["4O7l1"]), config=config)[0] == "40711\n"


def test_an_option_that_we_cannot_honour_is_named(both):
    with pytest.raises(pytesseract.TesseractError, match="hocr_char_boxes") as caught:
        both("image_to_string", PICTURE, config="-c hocr_char_boxes=1")
    assert caught.value.status == 1
