"""The real OCRmyPDF, with our plugin."""

import importlib.util
import os
import shutil
import subprocess
import sys

import pikepdf
import pypdfium2
import pytest
from PIL import Image

import ocrcli
from ocrcli.adapters.orientation import skew_of
from support import environment, shade, written

NEEDS = importlib.util.find_spec("ocrmypdf") and shutil.which("gs") and shutil.which("pdftotext")
pytestmark = pytest.mark.skipif(not NEEDS, reason="needs OCRmyPDF, Ghostscript and pdftotext")

PLUGIN = "ocrcli.adapters.ocrmypdf"
LINES = ["The porter sorted all the jars", "Seven were left by the door", "Nobody came for them again"]
WORDS = " ".join(LINES).split()


def scan(folder, *pages):
    pages[0].save(folder / "in.pdf", append_images=pages[1:], resolution=150, quality=95)


def python(folder, *arguments, code=0, **env):
    run = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=environment(env),
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert run.returncode == code, run.stderr
    assert "Traceback" not in run.stderr
    return run


def ocrmypdf(folder, *options, **settings):
    return python(folder, "-m", "ocrmypdf", "--plugin", PLUGIN, *options, "in.pdf", "out.pdf", **settings)


def words_by_page(path):
    return [
        page.split() for page in subprocess.check_output(["pdftotext", path, "-"], text=True).split("\f")[:-1]
    ]


def test_pages_are_turned_deskewed_and_archived_without_tesseract(tmp_path):
    page = written(LINES, at=(60, 60))
    skewed = page.rotate(-3, Image.Resampling.BICUBIC, fillcolor="white")
    scan(tmp_path, skewed, page.rotate(90, expand=True), written([" "], canvas=page.size))
    (tmp_path / "gs").symlink_to(shutil.which("gs"))
    options = "--rotate-pages", "--deskew", "--output-type", "pdfa", "--sidecar", "out.txt", "-l", "eng+deu"
    assert "Output file is a PDF/A" in ocrmypdf(tmp_path, *options, PATH=tmp_path).stderr
    assert words_by_page(tmp_path / "out.pdf") == [WORDS, WORDS, []]
    assert (tmp_path / "out.txt").read_text().split() == WORDS * 2
    reader = ocrcli.load("dbnet:mini")
    first, second, _ = reader.spot(tmp_path / "out.pdf", pdf_text="ocr").pages
    assert abs(skew_of(first)) < 0.3
    assert second.rotation < 1 or second.rotation > 359
    # The invisible word lies over the printed one.
    with pypdfium2.PdfDocument(tmp_path / "out.pdf") as document:
        left, top, right, bottom = (72 / first.dpi * each for each in first.words[1].box)
        height = document[0].get_height()
        assert (
            document[0]
            .get_textpage()
            .get_text_bounded(left + 2, height - bottom + 4, right - 2, height - top - 4)
            .strip()
            == "porter"
        )


@pytest.mark.parametrize(
    "options",
    [("--pdfa-backend", "ghostscript"), ("--pdf-renderer", "fpdf2", "--no-use-threads")],
    ids=lambda o: o[1],
)
def test_other_ways_to_write_the_pdf(tmp_path, options):
    scan(tmp_path, written(LINES))
    ocrmypdf(tmp_path, "--output-type", "pdfa", *options)
    assert words_by_page(tmp_path / "out.pdf") == [WORDS]


def test_each_process_loads_the_model_once(tmp_path):
    scan(tmp_path, *(Image.new("L", (100, 100), 10 * number) for number in range(6)))
    ocrmypdf(
        tmp_path, "--no-use-threads", "-j", "2", "--deskew", OCR_MODEL="shade", SHADE_LOADS=tmp_path / "loads"
    )
    loads = (tmp_path / "loads").read_text().split()
    assert 1 <= len(loads) == len(set(loads)) <= 2
    assert [words[0] for words in words_by_page(tmp_path / "out.pdf")] == ["shade"] * 6


AS_PAPERLESS = f"""
import multiprocessing, ocrmypdf, PIL.Image

def consume():
    for use_threads in (True, True, False):
        ocrmypdf.ocr(
            "in.pdf", "out.pdf", use_threads=use_threads, jobs=2, language="eng", output_type="pdfa",
            progress_bar=False, color_conversion_strategy="RGB", force_ocr=True, deskew=True,
            rotate_pages=True, rotate_pages_threshold=12.0, sidecar="out.txt", max_image_mpixels=9,
            plugins=["{PLUGIN}"],
        )
        assert PIL.Image.MAX_IMAGE_PIXELS

worker = multiprocessing.get_context("fork").Process(target=consume, daemon=True)
worker.start()
worker.join()
raise SystemExit(worker.exitcode)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_daemons_threads_share_one_model_across_documents(tmp_path):
    scan(tmp_path, *[Image.new("L", (100, 100), 255)] * 3)
    python(tmp_path, "-c", AS_PAPERLESS, OCR_MODEL="shade", SHADE_LOADS=tmp_path / "loads")
    assert len((tmp_path / "loads").read_text().split()) == 1
    assert (tmp_path / "out.txt").read_text().split() == ["shade", "255"] * 3


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [(("-l", "bod"), 1, "'bod'"), (("--user-words", "in.pdf"), 1, "--user-words")],
    ids=["language", "words"],
)
def test_what_we_cannot_honour_is_refused(tmp_path, options, code, message):
    scan(tmp_path, Image.open(shade(tmp_path / "a.png", 9)))
    assert message in ocrmypdf(tmp_path, *options, code=code).stderr
    assert not (tmp_path / "out.pdf").exists()


@pytest.mark.parametrize("options", [("--tesseract-timeout", "0"), ("--ocr-engine", "none")], ids=" ".join)
def test_reading_can_be_switched_off(tmp_path, options):
    scan(tmp_path, written(LINES))
    ocrmypdf(tmp_path, *options)
    assert words_by_page(tmp_path / "out.pdf") == [[]]


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
def test_a_plain_ocrmypdf_still_uses_tesseract(tmp_path):
    scan(tmp_path, written(LINES))
    python(tmp_path, "-m", "ocrmypdf", "in.pdf", "out.pdf")
    with pikepdf.open(tmp_path / "out.pdf") as document:
        assert "Tesseract" in str(document.docinfo.Creator)
