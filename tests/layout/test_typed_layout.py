"""Layout with what a PDF knows of its own text: fonts, sizes and an outline."""

import pikepdf
import pytest

import ocrcli
from support import ROOT, typed_pdf

PROSE = b"(The harbour was dredged twice in that decade, and the town paid.) Tj"


@pytest.fixture(scope="module")
def mini():
    return ocrcli.load("dbnet:mini", device="cpu")


OVERHANGING = {"/BaseFont": "/Times-BoldItalic", "/FirstChar": 32, "/LastChar": 126, "/Widths": [480] * 95}


@pytest.mark.parametrize("font", [{"/BaseFont": "/Courier"}, OVERHANGING])
def test_the_outline_names_headings_and_a_font_of_fixed_pitch_code(mini, font, tmp_path):
    lines = b"(Casks and sacks) Tj", PROSE, b"/C 10 Tf (make off harbour) Tj /F 10 Tf", PROSE, PROSE, PROSE
    steps = (20, 22, 22, 22, 12, 12)
    content = b" ".join(b"0 -%d Td %s" % pair for pair in zip(steps, lines, strict=True))
    path = typed_pdf(tmp_path / "a.pdf", b"BT /F 10 Tf 30 260 Td " + content + b" ET")
    with pikepdf.open(path, allow_overwriting_input=True) as document:
        fonts = document.pages[0].Resources.Font
        fonts.C = pikepdf.Dictionary({**fonts.F, **font, "/BaseFont": pikepdf.Name(font["/BaseFont"])})
        with document.open_outline() as outline:
            outline.root.append(pikepdf.OutlineItem("Trade", 0))
            outline.root[0].children.append(pikepdf.OutlineItem("1.1 Casks and Sacks", 0))
        document.save()
    (page,) = mini.spot(path).pages
    assert [block.kind for block in page.blocks[:4]] == ["heading", "paragraph", "code", "paragraph"]
    assert page.markdown.startswith("## Casks and sacks")
    assert {region.face for region in page.regions} == {None}


def test_tags_name_headings_that_look_like_prose(mini, tmp_path):
    lines = b"(Casks and sacks) Tj", PROSE, b"(What the town paid.) Tj", PROSE
    content = b" ".join(b"0 -40 Td /P <</MCID %d>> BDC %s EMC" % pair for pair in enumerate(lines))
    path = typed_pdf(tmp_path / "a.pdf", b"BT /F 10 Tf 30 260 Td " + content + b" ET", StructParents=0)
    with pikepdf.open(path, allow_overwriting_input=True) as document:
        name, page = pikepdf.Name, document.pages[0].obj
        root = document.make_indirect(pikepdf.Dictionary(Type=name.StructTreeRoot))
        root.K = [
            document.make_indirect(pikepdf.Dictionary(S=tag, P=root, Pg=page, K=number))
            for number, tag in enumerate((name.Chapter, name.P, name.H3, name.P))
        ]
        root.RoleMap, root.ParentTree = {"/Chapter": name.H1}, {"/Nums": [0, root.K]}
        document.Root.StructTreeRoot, document.Root.MarkInfo = root, {"/Marked": True}
        document.save()
    assert [block.outline_depth for block in mini.spot(path).pages[0].blocks] == [1, None, 3, None]


def test_a_listings_padding_makes_no_spaces(mini, tmp_path):
    content = b"BT /F 10 Tf 30 250 Td [(add) -250 (\\() -250 (3) -250 (,) -800 (5)] TJ ET"
    with pikepdf.open(
        path := typed_pdf(tmp_path / "a.pdf", content), allow_overwriting_input=True
    ) as document:
        document.pages[0].Resources.Font.F.BaseFont = pikepdf.Name.Courier
        document.save()
    assert mini.spot(path).text.strip() == "add(3, 5"


def test_a_manuscripts_line_numbers_stay_out_of_its_markdown(mini):
    document = mini.spot(ROOT / "tests/data/cases/margin_line_numbers.pdf")
    assert "watered by hand on alternate days." in document.markdown
    assert "41 42 43" in document.text
