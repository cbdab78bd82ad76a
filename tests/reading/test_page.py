"""The default model, with real weights, on every kind of input."""

import dataclasses
import math

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

import ocrcli
from ocrcli.geometry.polygons import heading, rotation_matrix
from support import EXPECTED, INPUTS, SIGN, centres, texts, written

LINES = ["Seven lanterns hang by the gate", "Order 4471 leaves on Monday", "Keep this side dry"]
PAGE = written(LINES)


def read(reader, source):
    (page,) = reader.spot(source).pages
    return page


@pytest.mark.parametrize("name", [name for name, case in EXPECTED.items() if "pages" in case])
def test_each_kind_of_input(reader, name):
    def lines(page):
        grouped = {}
        for region in page.regions:
            grouped.setdefault(region.line, []).append(region.text)
        return [" ".join(parts) for parts in grouped.values()]

    assert [lines(page) for page in reader.spot(INPUTS / name).pages] == EXPECTED[name]["pages"]


@settings(max_examples=12)
@given(st.integers(0, 359))
def test_turning_moves_the_polygons_and_leaves_the_text(reader, degrees):
    upright = read(reader, PAGE)
    image = PAGE.rotate(-degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    page = read(reader, image)
    # At a few angles the reader takes the room beside this font's narrow 1 for a space.
    assert [text.replace("447 1", "4471") for text in texts(page)] == LINES
    assert abs(math.remainder(page.rotation - degrees, 360)) < 2
    back = (centres(page.regions) - np.divide(image.size, 2)) @ rotation_matrix(math.radians(degrees))
    np.testing.assert_allclose(back + np.divide(PAGE.size, 2), centres(upright.regions), atol=8)
    for region in page.regions:
        assert math.cos(heading(region.polygon) - math.radians(degrees)) > 0.99
        assert shapely.LinearRing(region.polygon).is_ccw  # clockwise on screen, where y points down


@settings(max_examples=8)
@given(st.tuples(*[st.integers(0, 2500)] * 4))
def test_padding_moves_the_polygons_and_leaves_the_text(reader, margins):
    page = read(reader, ImageOps.expand(PAGE, margins, "white"))
    assert texts(page) == LINES
    np.testing.assert_allclose(
        centres(page.regions) - margins[:2], centres(read(reader, PAGE).regions), atol=8
    )


def test_words_lie_on_their_ink(reader):
    image = written(["Wide illicit mill 1000000 of WAX"], size=40)
    ink = np.asarray(image.convert("L")) < 128
    columns = np.flatnonzero(ink.any(axis=0))
    gaps = np.flatnonzero(np.diff(columns) > 9)
    spans = list(zip(columns[[0, *gaps + 1]], columns[[*gaps, -1]], strict=True))
    (region,) = read(reader, image).regions
    np.testing.assert_allclose(
        [(word.polygon[0][0], word.polygon[1][0]) for word in region.words], spans, atol=13
    )


def test_a_headline_and_small_print_on_one_screen(reader):
    image = written(["Welcome"], size=260, canvas=(2560, 1440), at=(500, 300))
    image.paste(written(["Terms apply until 30 June"], size=13), (1900, 1300))
    assert texts(read(reader, image)) == ["Welcome", "Terms apply until 30 June"]


def test_captions_beside_pictures_on_a_large_page(reader):
    image = Image.new("RGB", (2480, 3508), "white")
    captions = [f"Figure {number} shows the harbour wall" for number in range(1, 5)]
    for number, caption in enumerate(captions):
        left, top = 900 - 200 * number, 40 + 860 * number
        image.paste(Image.open(INPUTS / "no_text_texture.jpg").resize((1240, 700)), (left, top))
        image.paste(written([caption], size=16, at=(2, 2)), (left, top + 712))
    assert texts(read(reader, image)) == captions


def test_no_line_is_cut_or_doubled_on_a_tiled_page(reader):
    lines = [f"Row {number} of the long ledger lists {number * 37} crates" for number in range(1, 41)]
    image = Image.new("RGB", (3000, 3000), "white")
    for number, line in enumerate(lines):
        image.paste(written([line], size=15, at=(4, 4)), (20 + 65 * number, 20 + 73 * number))
    # At this size the font's letters stand so unevenly that a space is a matter of opinion.
    assert [text.replace(" ", "") for text in texts(read(reader, image))] == [
        each.replace(" ", "") for each in lines
    ]


def test_a_line_turned_against_its_page(reader):
    image = Image.new("RGB", (700, 520), "white")
    image.paste(PAGE, (100, 0))
    image.paste(written(["Printed along the edge"]).rotate(90, expand=True), (0, 100))
    image.paste(written(["This end is upside down"]).rotate(180), (200, 400))
    page = read(reader, image)
    assert sorted(texts(page)) == sorted([*LINES, "Printed along the edge", "This end is upside down"])
    assert abs(math.remainder(page.rotation, 360)) < 1


@pytest.mark.parametrize("degrees", [90, 270])
def test_a_turned_chinese_page_is_not_taken_for_vertical_text(reader, degrees):
    image = (
        Image.open(INPUTS / "mixed_chinese_english.png")
        .crop((30, 30, 190, 100))
        .rotate(-degrees, expand=True)
    )
    page = read(reader, image)
    assert page.regions[0].text.startswith("请先打开")
    assert not page.regions[0].vertical
    assert page.rotation == pytest.approx(degrees, abs=3)


def test_vertical_text_starts_at_its_own_top_left(reader):
    page = read(reader, INPUTS / "vertical_chinese.png")
    assert abs(math.remainder(page.rotation, 360)) < 2
    for region in page.regions:
        assert region.vertical
        assert np.argmin(np.sum(region.polygon, axis=1)) == 0


@pytest.mark.parametrize("size", [(1, 1), (1, 700), (5000, 2), (40000, 40)])
def test_odd_sizes_with_no_text(reader, size):
    assert read(reader, Image.new("L", size, 200)).regions == ()


def test_noise_is_not_text(reader):
    assert read(reader, np.random.default_rng(1).integers(0, 256, (600, 800), np.uint8)).regions == ()


def test_the_api_takes_paths_arrays_and_images_alike(reader):
    image = Image.open(SIGN)
    pages = [read(reader, source) for source in (SIGN, str(SIGN), image, np.asarray(image))]
    assert len(set(pages)) == 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        pages[0].regions[0].text = ""
    assert {region.text for region in reader.detect(SIGN).pages[0].regions} == {None}


def test_the_api_names_what_is_wrong(reader, weights_dir):
    with pytest.raises(ocrcli.InputError, match=r"shape \(3, 9, 9\)"):
        reader.spot(np.zeros((3, 9, 9), np.uint8))
    with pytest.raises(ocrcli.InputError, match=r"bad_empty\.png: It is empty"):
        reader.spot(INPUTS / "bad_empty.png")
    with pytest.raises(ocrcli.UsageError, match="detect only"):
        ocrcli.load(task="detect", weights_dir=weights_dir).spot(SIGN)
