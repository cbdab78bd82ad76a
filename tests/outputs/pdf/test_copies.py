"""A PDF's own text, and what a searchable copy keeps."""

import subprocess

import numpy as np
import pikepdf
import pypdfium2
import pytest
from PIL import Image

from support import ROOT, model_of, ocr, texts, typed_pdf, written

CASES = ROOT / "tests/data/cases"
TYPED = b"BT /F 12 Tf 30 250 Td (Serial O0l1I-7O0l of the file) Tj ET "
SCAN = b"q 300 0 0 60 30 100 cm /P Do Q "
PICTURE = written(["Received in May"], 40, canvas=(600, 120))


def pdftotext(path, *options):
    return subprocess.run(
        ["pdftotext", *options, path, "-"], capture_output=True, text=True, check=True
    ).stdout


def shown(path, **options):
    return [np.asarray(page.render().to_pil()) for page in pypdfium2.PdfDocument(path, **options)]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (TYPED + SCAN, [("Serial O0l1I-7O0l of the file", True), ("Received in May", False)]),
        (
            TYPED + b"BT 1 g /F 12 Tf 30 200 Td (white on white) Tj ET",
            [("Serial O0l1I-7O0l of the file", True)],
        ),
        (TYPED + b"BT /F 12 Tf 900 200 Td (off the page) Tj ET", [("Serial O0l1I-7O0l of the file", True)]),
        (TYPED + b"0 240 400 30 re f " + SCAN, [("Received in May", False)]),  # blacked out
        (SCAN + b"BT 3 Tr /F 20 Tf 45 125 Td (Rcccivcd in Muy) Tj ET", [("Received in May", False)]),
        (b"BT /F 20 Tf 45 125 Td (Received in Mav) Tj ET " + SCAN, [("Received in May", False)]),
    ],
)
def test_typed_text_is_taken_only_where_it_shows(reader, content, expected, tmp_path):
    (page,) = reader.spot(typed_pdf(tmp_path / "a.pdf", content, picture=PICTURE)).pages
    assert [(region.text, region.typed) for region in page.regions] == expected


def test_a_page_of_typed_text_costs_no_detector(reader, monkeypatch, tmp_path):
    monkeypatch.setattr(type(model_of(reader)), "spot", None)
    (page,) = reader.spot(typed_pdf(tmp_path / "a.pdf", TYPED, Rotate=90)).pages
    assert (texts(page), page.rotation) == (["Serial O0l1I-7O0l of the file"], 90)


def test_pdf_text_ocr_reads_the_picture(reader, tmp_path):
    (page,) = reader.spot(typed_pdf(tmp_path / "a.pdf", TYPED), pdf_text="ocr").pages
    assert [region.typed for region in page.regions] == [False]


def test_an_old_layer_is_replaced_and_a_second_run_adds_nothing(reader, tmp_path):
    old = b"BT 3 Tr /F 20 Tf 45 125 Td (Rcccivcd in Muy) Tj ET"
    source = typed_pdf(tmp_path / "0.pdf", TYPED + SCAN + old, picture=PICTURE)
    for number in (1, 2):
        reader.spot(tmp_path / f"{number - 1}.pdf").save(copy := tmp_path / f"{number}.pdf")
        assert pdftotext(copy).split() == [
            "Serial",
            "O0l1I-7O0l",
            "of",
            "the",
            "file",
            "Received",
            "in",
            "May",
        ]
        assert np.array_equal(shown(copy), shown(source))
        assert pikepdf.open(copy).check_pdf_syntax() == []


def test_an_old_layer_stays_if_only_a_part_was_read(reader, tmp_path):
    typed_pdf(tmp_path / "a.pdf", SCAN + b"BT 3 Tr /F 9 Tf 30 20 Td (elsewhere) Tj ET", picture=PICTURE)
    reader.spot(tmp_path / "a.pdf", crop=(0, 0, 9000, 420)).save(tmp_path / "b.pdf")
    assert "elsewhere" in pdftotext(tmp_path / "b.pdf")


@pytest.mark.parametrize(("user", "revision"), [("", 4), ("reader", 6)])
def test_a_copy_keeps_both_passwords(reader, user, revision, tmp_path):
    with pikepdf.open(typed_pdf(tmp_path / "open.pdf", SCAN, picture=PICTURE)) as document:
        lock = pikepdf.Encryption(
            owner="secret", user=user, R=revision, allow=pikepdf.Permissions(extract=False)
        )
        document.save(tmp_path / "a.pdf", encryption=lock)
    reader.spot(tmp_path / "a.pdf", password=user).save(tmp_path / "b.pdf")
    as_user, as_owner = (pikepdf.open(tmp_path / "b.pdf", password=each) for each in (user, "secret"))
    assert (as_user.owner_password_matched, as_owner.owner_password_matched) == (False, True)
    assert (as_user.allow.extract, as_user.encryption.R) == (False, revision)


def test_bookmarks_links_attachments_and_tags_survive(reader, tmp_path):
    with pikepdf.open(typed_pdf(tmp_path / "plain.pdf", SCAN, picture=PICTURE)) as document:
        with document.open_outline() as outline:
            outline.root.append(pikepdf.OutlineItem("Start", 0))
        document.attachments["note.txt"] = b"kept"
        document.pages[0].Annots = [pikepdf.Dictionary(Subtype=pikepdf.Name.Link, Rect=[0, 0, 400, 300])]
        document.Root.StructTreeRoot = pikepdf.Dictionary(Type=pikepdf.Name.StructTreeRoot)
        document.save(tmp_path / "a.pdf")
    reader.spot(tmp_path / "a.pdf").save(tmp_path / "b.pdf")
    with pikepdf.open(tmp_path / "b.pdf") as copy, copy.open_outline() as outline:
        assert (outline.root[0].title, copy.attachments["note.txt"].get_file().read_bytes()) == (
            "Start",
            b"kept",
        )
        assert (len(copy.pages[0].Annots), "/StructTreeRoot" in copy.Root) == (1, True)
    assert "Received" in pdftotext(tmp_path / "b.pdf")


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_scan_opens_upright(reader, degrees, tmp_path):
    page = written(["The porter sorted the jars", "The baker ordered hinges"])
    page.rotate(degrees, expand=True).save(tmp_path / "a.png", dpi=(72.5, 72.5))
    reader.spot(tmp_path / "a.png").save(tmp_path / "a.pdf")
    assert reader.spot(tmp_path / "a.pdf").pages[0].rotation % 359 < 1


@pytest.mark.parametrize(
    ("name", "options", "coding"),
    [
        ("a.tif", {"compression": "jpeg"}, "/DCTDecode"),
        ("b.tif", {"compression": "group4"}, "/CCITTFaxDecode"),
        ("c.webp", {}, "/DCTDecode"),
        ("d.webp", {"lossless": True}, "/FlateDecode"),
    ],
)
def test_a_picture_keeps_its_kind_of_compression(reader, name, options, coding, tmp_path):
    page = written([f"The porter sorted {n**9} jars" for n in range(2, 8)], 70, ink="navy")
    (
        page.convert("L").point(lambda value: 255 * (value > 128)).convert("1") if name == "b.tif" else page
    ).save(tmp_path / name, **options)
    reader.spot(tmp_path / name).save(tmp_path / "out.pdf")
    with pikepdf.open(tmp_path / "out.pdf") as copy:
        stored = copy.pages[0].Resources.XObject.Picture
        pixels = np.asarray(pikepdf.PdfImage(stored).as_pil_image().convert("RGB"), int)
        assert stored.Filter == coding
    assert np.abs(pixels - np.asarray(Image.open(tmp_path / name).convert("RGB"))).mean() < (
        2 if name == "c.webp" else 0.01
    )


def test_images_are_bound_into_one_pdf(weights_dir, tmp_path):
    for word in ("first", "second"):
        written([f"The {word} page"]).save(tmp_path / f"{word}.jpg")
    inputs = tmp_path / "first.jpg", CASES / "owner_locked.pdf", tmp_path / "second.jpg"
    run = ocr("spot", *inputs, "-o", tmp_path / "book.pdf", "--weights-dir", weights_dir, code=1)
    assert "owner_locked.pdf: Only images can be bound" in run.stderr
    assert [page.strip() for page in pdftotext(tmp_path / "book.pdf").split("\f")] == [
        "The first page",
        "The second page",
        "",
    ]


def test_a_page_that_must_be_shrunk_says_so(tmp_path):
    typed_pdf(tmp_path / "a.pdf", b"", MediaBox=[0, 0, 14400, 14400])
    assert "read at 39 dpi" in ocr("spot", tmp_path / "a.pdf", "-m", "shade").stderr
