"""What the core does for a model that sees only so much, and only upright."""

import math

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from ocrcli.geometry.polygons import as_polygon
from ocrcli.inputs.page import PageImage
from ocrcli.plugin import Model, Task
from ocrcli.reading.page import read_page
from ocrcli.results import Region
from support import box, centres

pytestmark = pytest.mark.fast


class Bars(Model):
    """Reads a bar as upright if its black end is on the left, and misses any under 3 pixels high."""

    view = 400

    def __init__(self):
        self.calls = 0

    def spot(self, image):
        self.calls += 1
        shrink = min(1, self.view / max(image.shape))
        regions = []
        for outline in cv2.findContours((image[..., 0] < 180).astype("u1"), cv2.RETR_EXTERNAL, 2)[0]:
            (x, y, w, h), rectangle = cv2.boundingRect(outline), cv2.minAreaRect(outline)
            if min(w, h) * shrink < 3 or w * h > 0.9 * image[..., 0].size:
                continue
            level = w > h and min(rectangle[1]) > 0.7 * h
            if level and image[y + h // 2, x + 2, 0] < image[y + h // 2, x + w - 3, 0]:
                regions.append(Region(box(x, y, w, h), 1, "bar", 0.99))
            else:
                regions.append(Region(as_polygon(cv2.boxPoints(rectangle)), 1, "?x?", 0.4))
        return regions


def page_with(bars, size):
    pixels = np.full((size[1], size[0], 3), 255, np.uint8)
    for x, y, width, height in bars:
        pixels[y : y + height, x : x + width] = np.linspace(0, 120, width)[:, None]
    return pixels


def read(model, pixels):
    return read_page(model, Task.SPOT, PageImage(0, pixels))


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 1300), st.integers(90, 700)), min_size=8, max_size=8))
def test_tiles_neither_double_nor_cut_a_line(placings):
    bars = [(x, 50 + 147 * row, width, 10) for row, (x, width) in enumerate(placings)]
    assert [region.polygon for region in read(Bars(), page_with(bars, (2000, 1300))).regions] == [
        box(*bar) for bar in bars
    ]


def test_text_larger_than_a_tile():
    (region,) = read(Bars(), page_with([(200, 200, 1600, 900)], (2000, 1300))).regions
    np.testing.assert_allclose(region.polygon, box(200, 200, 1600, 900), atol=4)


def test_text_cropped_to_its_ink_is_padded():
    pixels = page_with([(1, 1, 198, 28)], (200, 30))
    assert [region.polygon for region in read(Bars(), pixels).regions] == [box(1, 1, 198, 28)]


def test_an_upright_page_is_read_once():
    model = Bars()
    assert read(model, page_with([(50, 50, 200, 20)], (300, 200))).rotation == 0
    assert model.calls == 1


@pytest.mark.parametrize("degrees", [90, 180, 270, 40, 215])
def test_a_turned_page_is_read_upright_in_its_own_coordinates(degrees):
    upright = Image.fromarray(page_with([(50, 40, 200, 20), (50, 90, 120, 20)], (300, 200)))
    turned = np.asarray(upright.rotate(-degrees, expand=True, fillcolor="white"))
    page = read(Bars(), turned)
    assert [region.text for region in page.regions] == ["bar", "bar"]
    assert abs(math.remainder(page.rotation - degrees, 360)) < 1.5
    assert all(turned[round(y), round(x), 0] == pytest.approx(60, abs=4) for x, y in centres(page.regions))
