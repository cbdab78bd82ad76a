"""A PDF's own text comes out as it was typed, or else its picture is read."""

import json
import re
import subprocess
import unicodedata
from difflib import SequenceMatcher

import pikepdf
import pytest
from pikepdf import Dictionary, Name

from support import ROOT, locked, texts, typed_pdf, written

FOLDER = ROOT / "tests/data/typed"
SOURCES = json.loads((FOLDER / "sources.json").read_text("utf-8"))
MISORDERED = ["xetex_devanagari.pdf", "xetex_tamil.pdf"]  # their glyphs' texts stand as the glyphs do

PICTURE = written(["Received in May"], 40, canvas=(600, 120))
SCAN = b"q 300 0 0 60 30 100 cm /P Do Q "
OLD_WORDS = b"/F 20 Tf 45 125 Td (Received in Mav) Tj"
FOOTER = b"BT /F 12 Tf 30 20 Td (Typed footer) Tj ET "


def normal(text):
    return unicodedata.normalize("NFC", text)


def source_of(name):
    return list(map(normal, SOURCES[name.removesuffix(".pdf").split("_")[1]]))


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def changed(path, change):
    with pikepdf.open(path, allow_overwriting_input=True) as document:
        change(document, document.pages[0])
        document.save()
    return path


def read_and_typed(reader, path):
    return [(region.text, region.typed) for region in reader.spot(path).pages[0].regions]


@pytest.mark.parametrize("name", sorted({path.name for path in FOLDER.glob("*.pdf")} - set(MISORDERED)))
def test_sound_text_is_taken_exactly(reader, name):
    found = [(normal(text), typed) for text, typed in read_and_typed(reader, FOLDER / name)]
    assert found == [(line, True) for line in source_of(name)]


@pytest.mark.parametrize("name", MISORDERED)
def test_misordered_syllables_are_read_from_the_picture(reader, name):
    (page,) = reader.spot(FOLDER / name).pages
    assert not any(region.typed for region in page.regions)
    found, source = normal(" ".join(texts(page))), " ".join(source_of(name))
    assert SequenceMatcher(None, found, source, autojunk=False).ratio() > 0.97


def test_a_copy_gains_the_words_whose_syllables_were_misordered(reader, tmp_path):
    reader.spot(FOLDER / "xetex_devanagari.pdf").save(tmp_path / "a.pdf")
    before, after = (
        output_of("pdftotext", path, "-") for path in (FOLDER / "xetex_devanagari.pdf", tmp_path / "a.pdf")
    )
    assert ("विद्यालय" in before, "विद्यालय" in after) == (False, True)


def test_the_viewers_direction_changes_nothing(reader, tmp_path):
    with pikepdf.open(FOLDER / "chromium_hebrew.pdf") as document:
        document.Root.ViewerPreferences = Dictionary(Direction=Name.R2L)
        document.pages[0].Resources.Font.F = Dictionary(
            Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica
        )
        document.pages[0].contents_add(
            b"BT /F 12 Tf 60 90 Td (Only Latin \\(here\\), 2 words.) Tj ET", prepend=True
        )
        document.save(tmp_path / "a.pdf")
    found = list(map(normal, texts(reader.spot(tmp_path / "a.pdf").pages[0])))
    assert found == [*source_of("chromium_hebrew.pdf"), "Only Latin (here), 2 words."]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (rb"[(La fen) -55 (\303) 388 (etre re) -55 (\313) 388 (cue)] TJ", "La fenêtre reçue"),
        (rb"[(le ma) 27 (\303) 305 (\365tre)] TJ", "le maître"),
        (rb"(a^2 and ~/bin or \301ls\301) Tj", "a^2 and ~/bin or `ls`"),
        (b"(about 10) Tj /F 8 Tf 4 Ts (-19) Tj /F 12 Tf 0 Ts ( grams) Tj", "about 10⁻¹⁹ grams"),
        (b"(pure H) Tj /F 8 Tf -2 Ts (2) Tj /F 12 Tf 0 Ts (O water) Tj", "pure H₂O water"),
        (b"(about 10) Tj 5 Ts (19) Tj 0 Ts ( grams) Tj", "about 10¹⁹ grams"),
        (b"/F 8 Tf 4 Ts (14) Tj /F 12 Tf 0 Ts (C dating) Tj", "¹⁴C dating"),
        (b"(the 21) Tj /F 8 Tf 4 Ts (st) Tj /F 12 Tf 0 Ts ( of May) Tj", "the 21st of May"),
        (b"(Total ) Tj /F 8 Tf (1019) Tj", "Total 1019"),
        (b"(Tolls of 1,100) Tj .4 .2 Td (Tolls of 1,100) Tj", "Tolls of 1,100"),
        (b"/Span <</ActualText (a whole other text)>> BDC (What shows) Tj EMC", "What shows"),
    ],
)
def test_glyphs_are_joined_as_they_stand(reader, content, expected, tmp_path):
    path = typed_pdf(tmp_path / "a.pdf", b"BT /F 12 Tf 30 250 Td " + content + b" ET")
    assert read_and_typed(reader, path) == [(expected, True)]


def test_bold_that_is_printed_again_later_comes_once(reader, tmp_path):
    lines = [f"Line {number} of all tolls" for number in range(8)]
    steps = [f"BT /F 12 Tf 30 {270 - 20 * at} Td ({line}) Tj ET" for at, line in enumerate(lines)]
    again = "BT /F 12 Tf 30.4 270.3 Td (Line 0 of all tolls) Tj ET"
    path = typed_pdf(tmp_path / "a.pdf", " ".join([*steps, again]).encode())
    assert texts(reader.spot(path).pages[0]) == lines


def test_text_under_a_box_gives_way_to_its_correction(reader, tmp_path):
    old, new = (b"BT /F 14 Tf 30 250 Td (%s) Tj ET " % text for text in (b"Pay 7935 now", b"Owed 1985 today"))
    path = typed_pdf(tmp_path / "a.pdf", old + b"1 g 20 240 200 30 re f 0 g " + new)
    assert read_and_typed(reader, path) == [("Owed 1985 today", True)]


def with_clear_paint(document, page):
    page.Resources.ExtGState = Dictionary(Clear=Dictionary(ca=0))
    text, group = b"BT " + OLD_WORDS + b" ET", Dictionary(S=Name.Transparency)
    page.Resources.XObject.Old = document.make_stream(
        text, Subtype=Name.Form, BBox=page.MediaBox, Group=group
    )


@pytest.mark.parametrize("layer", [b"q /Clear gs BT " + OLD_WORDS + b" ET Q ", b"q /Clear gs /Old Do Q "])
def test_an_old_layer_with_no_opacity_is_replaced(reader, layer, tmp_path):
    path = changed(typed_pdf(tmp_path / "a.pdf", SCAN + layer + FOOTER, picture=PICTURE), with_clear_paint)
    assert read_and_typed(reader, path) == [("Received in May", False), ("Typed footer", True)]
    reader.spot(path).save(tmp_path / "b.pdf")
    assert output_of("pdftotext", tmp_path / "b.pdf", "-").split() == [
        "Received",
        "in",
        "May",
        "Typed",
        "footer",
    ]


def test_an_old_layer_that_is_clipped_away_is_not_trusted(reader, tmp_path):
    layer = b"q 0 0 1 1 re W n BT " + OLD_WORDS + b" ET Q"
    path = typed_pdf(tmp_path / "a.pdf", SCAN + layer, picture=PICTURE)
    assert read_and_typed(reader, path) == [("Received in May", False)]


def as_pattern(document, page):
    tiling = {"PatternType": 1, "PaintType": 1, "TilingType": 1, "XStep": 400, "YStep": 300}
    resources = Dictionary(XObject=page.Resources.XObject)
    page.Resources.Pattern = Dictionary(
        S=document.make_stream(SCAN, BBox=page.MediaBox, Resources=resources, **tiling)
    )


def as_soft_mask(document, page):
    resources, group = (
        Dictionary(XObject=page.Resources.XObject),
        Dictionary(S=Name.Transparency, CS=Name.DeviceGray),
    )
    page.Resources.XObject.P.Decode = [1, 0]
    form = document.make_stream(SCAN, Subtype=Name.Form, BBox=page.MediaBox, Resources=resources, Group=group)
    page.Resources.ExtGState = Dictionary(S=Dictionary(SMask=Dictionary(S=Name.Luminosity, G=form)))


@pytest.mark.parametrize(("paint", "change"), [(b"/Pattern cs /S scn", as_pattern), (b"/S gs", as_soft_mask)])
def test_a_scan_that_fills_a_box_is_read(reader, paint, change, tmp_path):
    path = typed_pdf(tmp_path / "a.pdf", b"q " + paint + b" 30 100 300 60 re f Q " + FOOTER, picture=PICTURE)
    assert read_and_typed(reader, changed(path, change)) == [
        ("Received in May", False),
        ("Typed footer", True),
    ]


def with_one_tag(document, page):
    root = document.Root.StructTreeRoot = document.make_indirect(Dictionary(Type=Name.StructTreeRoot))
    root.K = document.make_indirect(Dictionary(Type=Name.StructElem, S=Name.P, P=root, Pg=page.obj, K=0))
    root.ParentTree, page.StructParents = Dictionary(Nums=[0, [root.K]]), 0
    document.Root.MarkInfo = Dictionary(Marked=True)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (SCAN + b"/P <</MCID 0>> BDC BT 3 Tr " + OLD_WORDS + b" ET EMC", "Received in May"),
        (SCAN + b"BT 3 Tr /P <</MCID 0>> BDC " + OLD_WORDS + b" EMC ET", "Received in May"),
        # This tag also holds the picture, so it can't be handed on.
        (b"/P <</MCID 0>> BDC " + SCAN + b"BT 3 Tr " + OLD_WORDS + b" ET EMC", "Received in Mav"),
    ],
)
def test_a_tagged_scans_copy_keeps_its_text_for_screen_readers(reader, content, expected, tmp_path):
    changed(typed_pdf(tmp_path / "0.pdf", content, picture=PICTURE), with_one_tag)
    for number in (1, 2):
        reader.spot(tmp_path / f"{number - 1}.pdf").save(copy := tmp_path / f"{number}.pdf")
        tagged = " ".join(re.findall(r'"(.*)"', output_of("pdfinfo", "-struct-text", copy)))
        assert tagged.split() == output_of("pdftotext", copy, "-").split() == expected.split()


@pytest.mark.parametrize(
    ("password", "given", "revision"),
    [("Müller", "Müller", 4), ("Müller", "Mu\u0308ller", 6), ("5 €", "5 €", 4), ("ключ", "ключ", 6)],
)
def test_a_password_that_opens_a_file_serves_for_its_copy(reader, password, given, revision, tmp_path):
    document = reader.spot(locked(tmp_path / "a.pdf", password, revision), password=given)
    document.save(tmp_path / "b.pdf")
    with pytest.raises(pikepdf.PasswordError):
        pikepdf.open(tmp_path / "b.pdf")
    assert reader.spot(tmp_path / "b.pdf", password=password).text.strip() == "Locked away"


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        (b"68.5 200 m 74.5 200 l S", "max_size"),
        (b"68.5 199.8 6 0.4 re f", "max_size"),
        (b"30 199 m 112 199 l S", "max size"),  # an underline
        (b"57.8 199 m 67.8 199 l S", "max size"),  # of one letter
        (b"68.5 215 m 74.5 215 l S", "max size"),
    ],
)
def test_a_short_rule_between_two_letters_is_an_underscore(reader, rule, text, tmp_path):
    content = b"BT /F 20 Tf 30 200 Td (max) Tj 45 0 Td (size) Tj ET 0.4 w " + rule
    assert read_and_typed(reader, typed_pdf(tmp_path / "a.pdf", content)) == [(text, True)]
