"""Layout, on drawn pages whose words and boxes are known, so that no network takes part."""

import math
import tracemalloc
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from ocrcli.geometry.polygons import as_polygon
from ocrcli.layout.order import laid_out
from ocrcli.results import Region, Word
from support import box, noto

pytestmark = pytest.mark.fast

PROSE = [
    "The harbour was dredged twice in that decade and the work",
    "was paid for by a levy on each cask of oil that came in by",
    "sea from the northern islands during the summer months.",
]
ROWS = [
    ["Depot", "Crates", "Cost"],
    ["Ashby", "412", "18.50"],
    ["Corrin", "", "22.00"],
    ["Dunlow", "530", "-3.5"],
    ["Elmet", "77", "9.25"],
]


class Sheet:
    def __init__(self, size=(1000, 1400)):
        self.image, self.regions = Image.new("RGB", size, "white"), []
        self.canvas = ImageDraw.Draw(self.image)

    def write(self, text, x, y, size=22, face="Sans", style="Regular"):
        font, words, at = ImageFont.truetype(noto(face, style), size), [], x
        self.canvas.text((x, y), text, "black", font, anchor="ls")
        for word in text.split(" "):
            words.append(Word(box(at, y - 0.78 * size, font.getlength(word), size), word, 0.99))
            at += font.getlength(word + " ")
        self.regions.append(
            Region(box(x, y - 0.78 * size, font.getlength(text), size), 0.9, text, 0.99, tuple(words))
        )

    def prose(self, y, lines=PROSE, x=100):
        for number, line in enumerate(lines):
            self.write(line, x, y + 30 * number)

    def table(self, rows, top, level=(), upright=(), xs=(100, 320, 540, 760), pitch=44):
        for r, row in enumerate(rows):
            for x, text in zip(xs, row, strict=False):
                if text:
                    self.write(text, x + 16, top + pitch * r + 30)
        for r in level:
            self.canvas.line([(xs[0], top + pitch * r), (xs[-1], top + pitch * r)], "black", 2)
        for c in upright:
            self.canvas.line([(xs[c], top), (xs[c], top + pitch * len(rows))], "black", 2)

    def layout(self, homography=None):
        if homography is None:
            return laid_out(self.regions, np.asarray(self.image))
        pixels = cv2.warpPerspective(
            np.asarray(self.image), homography, self.image.size, borderValue=(255,) * 3
        )

        def move(polygon):
            return as_polygon(cv2.perspectiveTransform(np.array([polygon], float), homography)[0])

        return laid_out([region.moved(move) for region in self.regions], pixels)


def grid_of(block):
    rows = [[] for _ in range(block.cells[-1].row + 1)]
    for cell in block.cells:
        rows[cell.row].append(cell.text)
    return rows


def kinds(layout):
    return [block.kind for block in layout.blocks]


RULINGS = {"ruled": (range(6), range(4)), "half ruled": ((0, 1, 5), ()), "unruled": ((), ())}
TURN = np.vstack([cv2.getRotationMatrix2D((500, 500), 3, 1), (0, 0, 1)])
VIEWS = {
    "flat": None,
    "skewed": TURN,
    "photographed": np.array([[1, 0.03, 0], [0.01, 1, 0], [4e-5, 1e-4, 1]]),
}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("ruling", RULINGS)
def test_a_table_keeps_its_empty_cell(ruling, view):
    sheet = Sheet()
    sheet.prose(250)
    sheet.table(ROWS, 400, *RULINGS[ruling])
    sheet.prose(720)
    layout = sheet.layout(VIEWS[view])
    assert kinds(layout) == ["paragraph", "table", "paragraph"]
    assert grid_of(layout.blocks[1]) == ROWS
    assert len({region.line for region in layout.regions if region.block == 1}) == len(ROWS)


def test_cells_span_where_rules_are_missing_and_wrap_within_them():
    sheet = Sheet()
    sheet.table([["Depot", "Stock", ""], ["", "Crates", "Cost"], *ROWS[1:3]], 400, (0, 2, 3, 4), (0, 1, 3))
    sheet.canvas.line([(320, 444), (760, 444)], "black", 2)
    sheet.canvas.line([(540, 444), (540, 576)], "black", 2)
    (table,) = sheet.layout().blocks
    spans = {cell.text: (cell.row_span, cell.column_span) for cell in table.cells}
    assert (spans["Depot"], spans["Stock"], spans["Cost"]) == ((2, 1), (1, 2), (1, 1))


def test_two_columns_of_phrases_are_a_table():
    rows = [[f"Brass hinge for gate {n}", f"Kept in the north shed {n}"] for n in "ABCDE"]
    sheet = Sheet()
    sheet.table(rows, 300, xs=(100, 420, 800), pitch=32)
    assert [grid_of(block) for block in sheet.layout().blocks] == [rows]


def test_a_bar_chart_is_no_table():
    sheet = Sheet()
    for n in range(5):
        sheet.write(str(20 * n), 100, 700 - 60 * n)
        sheet.canvas.line([(150, 692 - 60 * n), (800, 692 - 60 * n)], "grey")
        sheet.canvas.rectangle([(180 + 120 * n, 640 - 45 * n), (250 + 120 * n, 692)], "#bbb")
        sheet.write(str(17 + 15 * n), 200 + 120 * n, 670 - 45 * n)
    assert kinds(sheet.layout()) == ["figure"]


def test_the_roles_of_a_pages_blocks():
    sheet = Sheet()
    sheet.write("Harbour reports 14", 100, 70, 18)
    sheet.write("Tides and trade", 100, 200, 44, style="Bold")
    sheet.prose(270)
    sheet.write("What was paid", 100, 410, style="Bold")
    sheet.prose(460)
    for text, x, y in (
        ("• Oil in casks", 110, 590),
        ("• From the north", 150, 620),
        ("• Salt in sacks", 110, 650),
    ):
        sheet.write(text, x, y)
    sheet.write("Figure 2: The old quay", 100, 760)
    sheet.write("15", 480, 1350, 18)
    assert [(block.kind, block.level) for block in sheet.layout().blocks] == [
        *[("running_head", None), ("heading", 1), ("paragraph", None), ("heading", 2), ("paragraph", None)],
        *[("list_item", 1), ("list_item", 2), ("list_item", 1), ("caption", None), ("running_foot", None)],
    ]
    assert sheet.layout().blocks[2].text == " ".join(PROSE)


def test_an_address_keeps_its_lines():
    sheet = Sheet()
    sheet.prose(300, ["Mira Hollin", "14 Quay Street", "Marrow Island"])
    assert [block.text for block in sheet.layout().blocks] == ["Mira Hollin\n14 Quay Street\nMarrow Island"]


def test_code_keeps_its_indentation_and_blank_lines():
    code = [
        "def total(rows):",
        "    for row in rows:",
        "        yield row[0] * 2",
        "",
        "print(total(crates))",
    ]
    sheet = Sheet()
    for n, line in enumerate(code):
        if line:
            sheet.write(
                line.strip(), 100 + 13.2 * (len(line) - len(line.strip())), 300 + 30 * n, face="SansMono"
            )
    assert [(block.kind, block.text) for block in sheet.layout().blocks] == [("code", "\n".join(code))]


def test_a_huge_table_is_whole():
    rows = [[str(1000 + 7 * r + c) for c in range(20)] for r in range(50)]
    sheet = Sheet((2300, 2300))
    sheet.table(rows, 40, range(51), range(21), xs=range(40, 2250, 110))
    assert [grid_of(block) for block in sheet.layout().blocks] == [rows]


def test_a_frame_around_one_column_is_no_table():
    sheet = Sheet()
    sheet.table([["OPEN"], ["DAILY"], ["NINE"], ["TO FIVE"]], 100, range(5), range(4))
    assert "table" not in [block.kind for block in sheet.layout().blocks]


@given(
    st.lists(
        st.tuples(
            st.integers(0, 9),
            st.integers(0, 14),
            st.sampled_from(["7", "•", "W", "a=b(c)", "Table 1", "word after word " * 3 + "x"]),
            st.integers(2, 60),
        ),
        max_size=30,
    ),
    st.integers(0, 359).map(math.radians),
)
def test_every_word_is_in_exactly_one_block(pieces, angle):
    sheet = Sheet((900, 600))
    sheet.table([], 0, range(0, 14, 3), range(4))
    for column, row, text, size in pieces:
        sheet.write(text, 90 * column, 40 * row, size)
    sheet.regions = [replace(region, score=index) for index, region in enumerate(sheet.regions)]
    layout = sheet.layout(np.vstack([cv2.getRotationMatrix2D((450, 300), math.degrees(angle), 1), (0, 0, 1)]))
    before, after = ("".join(region.text for region in each) for each in (sheet.regions, layout.regions))
    assert sorted(before.replace(" ", "")) == sorted(after.replace(" ", ""))
    numbers = [region.block for region in layout.regions]
    assert numbers == sorted(numbers)
    assert set(numbers) == set(range(len(layout.blocks)))


def two_halves(gaps, shifts):
    """Lines that were each found whole, with a space near the middle of each."""
    sheet, font = Sheet(), ImageFont.truetype(noto("Sans", "Regular"), 22)
    left, right = "the harbour was dredged in", "March and the work was done"
    for row, (gap, shift) in enumerate(zip(gaps, shifts, strict=True)):
        y = 300 + 30 * row
        sheet.write(left, 500 + shift - gap - font.getlength(left), y)
        sheet.write(right, 500 + shift, y)
        b, a = sheet.regions.pop(), sheet.regions.pop()
        outline = a.polygon[0], b.polygon[1], b.polygon[2], a.polygon[3]
        sheet.regions.append(Region(outline, 0.9, f"{left} {right}", 0.99, a.words + b.words))
    return sheet.layout().regions


def test_lines_are_cut_at_a_narrow_gutter():
    assert [region.text[:3] for region in two_halves([14] * 6, [0] * 6)] == ["the"] * 6 + ["Mar"] * 6


def test_a_line_across_two_columns_is_not_cut_at_their_gutter():
    assert [region.text[:3] for region in two_halves([6] + [16] * 6, [0] * 7)] == ["the"] * 7 + ["Mar"] * 6


def test_a_river_through_a_justified_paragraph_is_no_gutter():
    assert len(two_halves([10] * 6, [0, 0, 5, -5, 0, 0])) == 6


def test_the_pieces_of_a_line_are_joined_before_columns_are_sought():
    sheet, font = Sheet(), ImageFont.truetype(noto("Sans", "Regular"), 22)
    left, right = "the harbour was dredged in", "that decade and the work was done"
    for row in range(3):
        sheet.write(left, 100, 300 + 30 * row)
        sheet.write(right, 101 + font.getlength(left), 300 + 30 * row)
    assert [block.text for block in sheet.layout().blocks] == [" ".join([left, right] * 3)]


def test_a_bent_page_is_laid_out_flat_and_keeps_its_own_coordinates():
    sheet = Sheet((1500, 900))
    for x in (60, 760):
        sheet.prose(150, PROSE[:2] * 5 + PROSE, x)
    sheet.table(ROWS, 600, (0, 1, 5), xs=(60, 500, 950, 1400))

    def sag(xs, ys):
        return 90 * np.sin(xs / 480) * (0.5 + ys / 1200)

    def bent(polygon):
        (a, b, c, d), steps = np.array(polygon), np.linspace(0, 1, 4)[:, None]
        points = np.vstack([a + steps * (b - a), c + steps * (d - c)])
        return as_polygon(points + np.outer(sag(*points.T), (0, 1)))

    xs, ys = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in sheet.image.size))
    pixels = cv2.remap(np.asarray(sheet.image), xs, ys - sag(xs, ys - sag(xs, ys)), 1, borderValue=(255,) * 3)
    regions = [region.moved(bent) for region in sheet.regions]
    layout = laid_out(regions, pixels)
    assert [region.polygon for region in layout.regions] == [region.polygon for region in regions]
    assert grid_of(layout.blocks[-1]) == ROWS
    assert math.dist(layout.blocks[1].polygon[0], regions[13].polygon[0]) < 8


def test_a_large_scan_is_not_copied_at_full_size():
    sheet = Sheet((700, 400))
    sheet.prose(60, PROSE * 3, 30)
    pixels = cv2.resize(np.asarray(sheet.image), None, fx=10, fy=10, interpolation=cv2.INTER_NEAREST)
    regions = [region.moved(lambda polygon: as_polygon(10 * np.array(polygon))) for region in sheet.regions]
    tracemalloc.start()
    layout = laid_out(regions, pixels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "heading" not in kinds(layout)
    assert peak < pixels.nbytes / 8


def test_a_paragraph_goes_on_in_the_next_column_past_a_footnote():
    sheet = Sheet((1500, 1400))
    sheet.prose(900, [PROSE[0], *PROSE[1:2] * 5], 60)
    sheet.write("¹ The levy was first raised in the year of the flood.", 60, 1110, 16)
    sheet.prose(900, [*PROSE[1:2] * 6, PROSE[2]], 760)
    blocks = [(block.kind, block.continues) for block in sheet.layout().blocks]
    assert blocks == [("paragraph", False), ("paragraph", True), ("footnote", False)]


def test_formulas_are_marked_also_if_they_were_not_read():
    sheet = Sheet()
    sheet.prose(250)
    sheet.write("E = mc² + 8", 300, 370, 30)
    sheet.prose(430)
    sheet.write("\ufffd", 300, 550)
    sheet.write("(2)", 690, 550)
    sheet.prose(610)
    assert kinds(sheet.layout()) == ["paragraph", "formula", "paragraph", "formula", "paragraph"]


def test_the_labels_of_a_figure_stay_together():
    sheet = Sheet()
    sheet.prose(250)
    sheet.canvas.ellipse([(150, 380), (650, 700)], outline="black", width=3)
    for text, x, y in (("North Quay", 330, 450), ("Shed", 220, 550), ("Lock", 520, 550), ("Bar", 380, 660)):
        sheet.write(text, x, y)
    sheet.write("Figure 1: The harbour", 100, 760)
    sheet.prose(830)
    layout = sheet.layout()
    assert kinds(layout) == ["paragraph", "figure", "caption", "paragraph"]
    assert layout.blocks[1].text == "North Quay\nShed Lock\nBar"


def test_line_numbers_are_cut_off_their_lines():
    sheet, lines = Sheet(), [PROSE[0], *PROSE[1:2] * 5, PROSE[2]]
    sheet.prose(300, [f"{number} {line}" for number, line in enumerate(lines, 41)])
    text, numbers = sheet.layout().blocks
    assert (text.text, numbers.kind) == (" ".join(lines), "line_numbers")


def test_the_numbers_of_a_tables_rows_are_no_line_numbers():
    rows = [[str(number), "brass hinge for the north gate of the yard", "9.25"] for number in range(1, 7)]
    sheet = Sheet()
    sheet.table(rows, 300, xs=(60, 130, 800, 900))
    assert [grid_of(block) for block in sheet.layout().blocks] == [rows]


def test_a_currency_sign_goes_with_its_figure():
    sheet = Sheet()
    rows = [
        ["", "", "2025"],
        ["Sales", "$", "48,213"],
        *([name, "", "612"] for name in ("Rent", "Tax", "Oil")),
    ]
    sheet.table([*rows, ["Net", "$", "3,664"]], 300, xs=(100, 600, 750, 900), pitch=32)
    (table,) = sheet.layout().blocks
    assert grid_of(table)[:3] == [["", "2025"], ["Sales", "$48,213"], ["Rent", "612"]]


def test_a_ruled_cell_is_parted_into_the_columns_and_rows_that_it_holds():
    sheet = Sheet()
    sheet.table(ROWS, 400, (0, 1, 4, 5), (0, 1, 3))
    assert [grid_of(block) for block in sheet.layout().blocks] == [ROWS]


def test_a_receipts_items_are_a_table_without_its_address():
    items = [["Item", "Amount"], ["Rye loaf", "3.40"], ["sliced", ""], ["Milk", "2.15"], ["Total", "5.55"]]
    sheet = Sheet((500, 700))
    sheet.prose(40, ["Quay Bakery", "14 Quay Street", "Marrow", "Island"], 170)
    sheet.table(items, 140, xs=(60, 260, 480), pitch=30)
    assert grid_of(sheet.layout().blocks[-1]) == items


def test_a_letters_foot_is_read_column_by_column():
    foot = [["Quay Works", "Bank of Marrow", "Chair"], ["Ashby Road", "High Street", "Mira Hollin"]] * 2
    sheet = Sheet()
    sheet.prose(250)
    sheet.table(foot, 1250, xs=(100, 380, 680, 900), pitch=28)
    texts = [block.text.split("\n") for block in sheet.layout().blocks[1:]]
    assert texts == [list(column) for column in zip(*foot, strict=True)]


def form(rows, sizes=(22, 22)):
    sheet = Sheet()
    for number, row in enumerate(rows):
        for x, text in zip((100, 400, 700), row, strict=True):
            if text:
                sheet.write(text, x, 300 + 80 * (number // 2) + 30 * (number % 2), sizes[number % 2])
    return sheet.layout()


@pytest.mark.parametrize(("colon", "size"), [(":", 22), ("", 15)])
def test_a_label_above_its_value_is_read_with_it(colon, size):
    labels = [
        [each + colon for each in row] for row in (("Name", "Title", "Born"), ("Street", "Town", "Code"))
    ]
    values = [["Mira Hollin", "", "3 May 1980"], ["14 Quay Street", "Marrow", "4471"]]
    layout = form([labels[0], values[0], labels[1], values[1]], (size, 22))
    fields = (pair for rows in zip(labels, values, strict=True) for pair in zip(*rows, strict=True))
    assert [region.text for region in layout.regions] == [text for pair in fields for text in pair if text]


def test_a_tables_small_head_is_no_row_of_labels():
    sheet = Sheet()
    for x, text in zip((116, 336, 556), ROWS[0], strict=True):
        sheet.write(text, x, 296, 15)
    sheet.table(ROWS[1:], 300, pitch=32)
    assert [grid_of(block) for block in sheet.layout().blocks] == [ROWS]


@pytest.mark.parametrize(("marked", "items"), [((0, 1, 2), 3), ((1,), 0)])
def test_bullets_that_were_not_read_start_items_but_a_lone_speck_does_not(marked, items):
    sheet = Sheet()
    sheet.prose(250)
    sheet.prose(370, ["Oil in casks", "Salt in sacks", "Rope by the coil"], 140)
    for row in marked:
        sheet.canvas.ellipse([(112, 360 + 30 * row), (119, 367 + 30 * row)], "black")
    layout = sheet.layout()
    assert kinds(layout).count("list_item") == items
    assert not any("•" in each.text for each in (*layout.blocks, *layout.regions))


def test_two_heads_that_nearly_touch_keep_their_columns():
    sheet = Sheet()
    sheet.table([["Depot", "", ""], *ROWS[1:]], 400, (0, 1, 5), xs=(100, 320, 400, 600))
    sheet.write("Crates", 326, 430)
    sheet.write("Charges", sheet.regions[-1].polygon[1][0] + 8, 430)
    assert grid_of(sheet.layout().blocks[0])[0] == ["Depot", "Crates", "Charges"]


def test_a_head_over_two_columns_does_not_join_them():
    rows = [["Depot", "May", "June", "May", "June", "Sum"], ["Ashby", "41", "18", "25", "77", "161"]]
    rows += [["Corrin", "", "22", "", "90", "112"], ["Elmet", "", "53", "", "12", "65"]]
    sheet = Sheet()
    for text, x in (("Crates sent", 316), ("Casks sent", 556)):
        sheet.write(text, x, 386)
    sheet.table(rows, 400, (-1, 1, 4), xs=(100, 300, 380, 540, 620, 760, 860))
    assert grid_of(sheet.layout().blocks[0])[-3:] == rows[1:]


def test_text_that_sits_on_a_rule_does_not_join_the_cells_around_it():
    sheet = Sheet()
    sheet.table([[row[0], "", row[2]] for row in ROWS], 400, range(6), range(4))
    for number in range(5):
        sheet.write("twenty two casks of oil", 322, 442 + 44 * number, 20)
    assert [row[1] for row in grid_of(sheet.layout().blocks[0])] == ["twenty two casks of oil"] * 5


def test_a_paragraph_with_a_short_last_line_does_not_go_on_in_the_next_column():
    sheet = Sheet((1500, 1400))
    sheet.prose(900, [PROSE[0], *PROSE[1:2] * 5, "sea from the isles of the far north"], 60)
    sheet.prose(900, [PROSE[0], *PROSE[1:2] * 5, PROSE[2]], 760)
    assert [block.continues for block in sheet.layout().blocks] == [False, False]


def test_an_indent_starts_a_paragraph_even_after_a_full_line():
    sheet = Sheet()
    for top in (300, 390, 480):
        sheet.write(PROSE[0].removesuffix(" work"), 140, top)
        sheet.prose(top + 30, PROSE[1:])
    assert kinds(sheet.layout()) == ["paragraph"] * 3


def test_bullets_that_were_read_apart_make_no_column():
    sheet = Sheet()
    for top in range(300, 700, 100):
        sheet.write("•", 70, top - 3, 12)
        sheet.prose(top)
    assert [(block.kind, block.text) for block in sheet.layout().blocks] == [
        ("list_item", " ".join(PROSE))
    ] * 4


def test_numbered_rows_under_a_ruled_head_are_a_table():
    rows = [["Bit", "Meaning"], ["1", "Fixed width"], ["2", "Serifs"], ["3", "Symbols"], ["4", "Script"]]
    sheet = Sheet()
    sheet.table(rows, 400, (0, 1, 5), xs=(100, 240, 500))
    assert [grid_of(block) for block in sheet.layout().blocks] == [rows]


def test_narrow_stacks_of_capitals_are_read_one_after_the_other():
    sheet = Sheet()
    left = ["WHERE ARE ALL", "THE OTHER MEN FROM", "THE NORTH QUAY", "THIS MORNING?"]
    right = ["THEY SAILED", "AT FIRST LIGHT WITH", "THE EBB TIDE"]
    sheet.prose(300, left)
    sheet.prose(300, right, 400)
    assert [region.text for region in sheet.layout().regions] == left + right


def test_each_field_of_a_form_keeps_its_line():
    fields = [
        "First name: Alexandra Last name: Hollingsworth",
        "Street: Fourteenth Avenue Town: Marrow Island",
    ]
    sheet = Sheet()
    sheet.prose(300, fields)
    assert [block.text for block in sheet.layout().blocks] == ["\n".join(fields)]


def test_a_leaflets_far_panel_is_read_after_the_first():
    sheet = Sheet((2200, 900))
    sheet.prose(200, PROSE * 3)
    titles = ["SEAGRASS IN THE SOUTH", "WHY IT MATTERS TO US", "AND WHAT YOU CAN DO"]
    for number, title in enumerate(titles):
        sheet.write(title, 1500, 215 + 70 * number, 44)
    assert [region.text for region in sheet.layout().regions] == PROSE * 3 + titles
