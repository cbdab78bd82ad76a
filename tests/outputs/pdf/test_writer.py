import shutil
import subprocess
from functools import partial
from xml.etree import ElementTree

import numpy as np
import pypdf
import pypdfium2
import pytest
from PIL import Image

from ocrcli.files import write_durably
from ocrcli.inputs.decode import decode
from ocrcli.inputs.options import PageRanges, ReadOptions
from ocrcli.outputs.pdf.writer import PdfWriter
from ocrcli.outputs.writer import Subject
from ocrcli.results import Page
from support import EXPECTED, INPUTS, executor_of, line, typed_pdf, written

pytestmark = [
    pytest.mark.fast,
    pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler's pdftotext"),
]


def searchable(read, source, target, **options):
    subject = Subject(source.name, source, "m:v", ReadOptions(**options))
    writer = PdfWriter(subject, ".pdf", lambda data, label: write_durably(target, data))
    pages = []
    for image in decode(source, ReadOptions(**options)):
        pages.append(read(image))
        writer.add(pages[-1], image)
    writer.finish()
    writer.close()
    return pages


def saying(text):
    return lambda image: Page(image.index, *image.pixels.shape[1::-1], (line(text, 10, 10),))


def pdftotext(path, *options):
    run = subprocess.run(["pdftotext", *options, path, "-"], capture_output=True, text=True, check=True)
    assert not run.stderr
    return run.stdout


def rendered(path, like):
    bitmap = pypdfium2.PdfDocument(path)[0]
    return np.asarray(
        bitmap.render(scale=like.shape[1] / bitmap.get_width() - 1e-6)
        .to_pil()
        .convert("RGB")
        .resize(like.shape[1::-1])
    )


@pytest.mark.parametrize(
    "name",
    [
        "plain.png",
        "exif_6.jpg",
        "mixed_chinese_english.png",
        "vertical_chinese.png",
        "scan_rotate_key.pdf",
    ],
)
def test_pdftotext_finds_each_word_where_it_is_printed(reader, name, tmp_path):
    pages = searchable(executor_of(reader).read_page, INPUTS / name, tmp_path / "out.pdf")
    sheets = ElementTree.fromstring(pdftotext(tmp_path / "out.pdf", "-bbox")).findall(".//{*}page")
    for page, sheet, lines in zip(pages, sheets, EXPECTED[name]["pages"], strict=True):
        assert sorted(word.text for word in sheet) == sorted(" ".join(lines).split())
        scale = max(page.width, page.height) / max(float(sheet.get("width")), float(sheet.get("height")))
        for word in (word for region in page.regions for word in region.words):
            boxes = [
                [scale * float(w.get(edge)) for edge in ("xMin", "yMin", "xMax", "yMax")]
                for w in sheet
                if w.text == word.text
            ]
            printed = [*np.min(word.polygon, axis=0), *np.max(word.polygon, axis=0)]
            assert np.abs(np.subtract(boxes, printed)).max(axis=1).min() < 4


def test_a_skewed_line_stays_whole(reader, tmp_path):
    searchable(executor_of(reader).read_page, INPUTS / "skewed_7.png", tmp_path / "out.pdf")
    assert (
        pdftotext(tmp_path / "out.pdf", "-raw").split()
        == " ".join(EXPECTED["skewed_7.png"]["pages"][0]).split()
    )


@pytest.mark.parametrize("text", ["(a) \\ <b> Tj) /ET", "𠮷野家 é €", "سلام"])
def test_any_text_stays_text(text, tmp_path):
    searchable(saying(text), INPUTS / "plain.png", tmp_path / "out.pdf")
    assert pdftotext(tmp_path / "out.pdf").strip("\n\f\u202a\u202b\u202c") == text


@pytest.mark.parametrize(
    "name", ["plain.png", "seal_chinese.png", "g4_three_pages.tif", "cmyk.jpg", "alpha_white_text.png"]
)
def test_the_page_looks_like_its_input(name, tmp_path):
    searchable(saying("invisible"), INPUTS / name, tmp_path / "out.pdf")
    pixels = next(decode(INPUTS / name, ReadOptions())).pixels
    assert np.abs(rendered(tmp_path / "out.pdf", pixels) - pixels.astype(int)).mean() < 7  # it is resampled
    stored = pypdf.PdfReader(tmp_path / "out.pdf").pages[0].images[0].image
    assert name.endswith(".jpg") or np.array_equal(stored.convert("RGB"), pixels)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_keeps_its_data_and_loses_its_metadata(orientation, tmp_path):
    exif = Image.Exif()
    exif[0x112], exif[0x10E] = orientation, "taken at home"
    written(["Lantern 42"]).save(tmp_path / "a.jpg", exif=exif, progressive=orientation % 2)
    original = (tmp_path / "a.jpg").read_bytes()
    (tmp_path / "a.jpg").write_bytes(original + b"a motion photo's video")
    searchable(saying("x"), tmp_path / "a.jpg", tmp_path / "out.pdf")
    result = (tmp_path / "out.pdf").read_bytes()
    assert original[original.index(b"\xff\xdb") :] in result
    assert b"taken at home" not in result
    assert b"video" not in result
    pixels = next(decode(tmp_path / "a.jpg", ReadOptions())).pixels
    assert np.abs(rendered(tmp_path / "out.pdf", pixels) - pixels.astype(int)).mean() < 1


def test_a_pdf_keeps_its_pages_and_gains_no_second_copy_of_its_text(reader, tmp_path):
    source, once, twice = INPUTS / "scan_three_pages.pdf", tmp_path / "once.pdf", tmp_path / "twice.pdf"
    searchable(executor_of(reader).read_page, source, once, pages=PageRanges.parse("2"))
    assert [bool(text) for text in pdftotext(once).split("\f")[:3]] == [False, True, False]
    searchable(executor_of(reader).read_page, once, twice)
    assert pdftotext(twice, "-raw").split() == " ".join(map(" ".join, EXPECTED[source.name]["pages"])).split()
    for before, after in zip(pypdf.PdfReader(source).pages, pypdf.PdfReader(twice).pages, strict=True):
        assert before.images[0].data == after.images[0].data


@pytest.mark.parametrize("typed_text", [True, False])
def test_typeset_text_is_not_doubled(reader, typed_text, tmp_path):
    text = b"1 0 0 1 100 100 cm BT /F 12 Tf 20 60 Td (a wren sang - once more, as ever) Tj ET"
    typed_pdf(tmp_path / "a.pdf", text, CropBox=[90, 90, 400, 300])
    read = partial(executor_of(reader).read_page, options=ReadOptions(typed_text=typed_text))
    (page,) = searchable(read, tmp_path / "a.pdf", tmp_path / "out.pdf")
    assert ("wren" in page.regions[0].text, page.regions[0].typed) == (True, typed_text)
    assert "/XObject" not in pypdf.PdfReader(tmp_path / "out.pdf").pages[0]["/Resources"]


def test_a_locked_pdf_stays_locked(tmp_path):
    searchable(saying("secret"), INPUTS / "bad_password.pdf", tmp_path / "out.pdf", password="orchard")
    assert not pypdf.PdfReader(tmp_path / "out.pdf").decrypt("")
    assert "secret" in pdftotext(tmp_path / "out.pdf", "-upw", "orchard")
