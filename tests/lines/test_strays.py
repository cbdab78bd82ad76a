"""Paper without Chinese gets no Han letters, a run of one character is text, and a long code is whole."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import ocrcli
from ocrcli.geometry.band import Band
from ocrcli.lines.line import Line
from ocrcli.lines.scripts.strays import without_stray_han
from ocrcli.plugin import Detection, Reading
from support import box, in_noto, texts, written

pytestmark = pytest.mark.fast

LATIN = ("Meter readings for March", 1)


@pytest.mark.parametrize(
    ("page", "wanted"),
    [
        ([LATIN, ("日0日00日", 0.6)], "000000"),
        ([("日日日日", 0.95)], "0000"),
        ([LATIN, ("India 一", 1)], "India —"),
        ([LATIN, ("SQUARE 区", 1)], "SQUARE ☒"),
        ([LATIN, ("ぼ", 0.8)], ""),
        ([LATIN, ("Total ぼ", 0.8)], "Total \ufffd"),
        ([LATIN, ("＃＃4（b）", 0.9)], "##4(b)"),
        ([LATIN, ("The sign 水 means water", 1)], "The sign 水 means water"),
        ([LATIN, ("漢字", 1), ("二", 0.8)], "二"),
        ([("二", 0.95)], "二"),
        ([("5日", 0.95)], "5日"),
        ([("계약 甲", 0.6)], "계약 甲"),
    ],
)
def test_han_stays_only_on_a_page_that_shows_some_surely(page, wanted):
    found = Detection(Band.within(np.array(box(0, 0, 99))), 0.9)
    assert without_stray_han([Line(found, Reading.of(*each)) for each in page])[-1].reading.text == wanted


def test_a_quoted_han_letter_is_read(reader):
    assert "水" in reader.spot(in_noto(["The sign 水 is often seen on doors", "It means water"])).text


@pytest.mark.parametrize("font", ["DejaVuSansMono", "LiberationMono-Regular", "LiberationSans-Regular"])
def test_a_run_of_one_character_is_text(reader, font):
    runs, page = ["00000", "000000000", "XXXXXXX", "0000000", "888888"], Image.new("RGB", (800, 340), "white")
    try:
        face = ImageFont.truetype(f"{font}.ttf", 30)
    except OSError:
        pytest.skip("needs the DejaVu and Liberation fonts")
    for row, run in enumerate(runs):
        ImageDraw.Draw(page).text((30, 30 + 60 * row), "Account", "black", face)
        ImageDraw.Draw(page).text((450, 30 + 60 * row), run, "black", face)
    assert texts(reader.spot(page).pages[0])[1::2] == runs


@pytest.mark.parametrize(("size", "in_a_photo"), [(22, False), (36, False), (28, True)])
def test_abcnet_gives_a_long_code_whole(size, in_a_photo):
    codes = ["FR1426541715254132678456", "CH9372762811623852957", "WDB2435461A987654"]
    picture = written(["Please pay to this account", *codes], size, canvas=(26 * size, 12 * size))
    if in_a_photo:
        scene = Image.fromarray(np.random.default_rng(0).integers(0, 256, (12, 16, 3), np.uint8)).resize(
            (1200, 800)
        )
        scene.paste(picture, (200, 200))
        picture = scene
    (page,) = ocrcli.load("abcnetv2:mini", device="cpu").spot(picture).pages
    assert texts(page)[-3:] == codes
    assert all(len(region.bezier) == 8 for region in page.regions)
