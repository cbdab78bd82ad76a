"""From the page network's maps to lines. The maps are drawn here, so no network takes part."""

import cv2
import numpy as np
import pytest

from ocrcli.geometry.band import Band
from ocrcli.training.scene import Mark, Scene
from ocrcli_dbnet.detector import DbDetector
from ocrcli_dbnet.page_lines import form_lines
from ocrcli_dbnet.settings import Settings
from ocrcli_dbnet.targets import trait_maps, turned_traits, weighted_kernels
from ocrcli_dbnet.traits import CELL, traits_along
from support import box

pytestmark = pytest.mark.fast

RATIO = 0.65


def scene_of(*bands):
    return Scene(np.zeros((256, 256, 3), np.uint8), [Mark(band, None) for band in bands], on_paper=True)


def maps_of(*boxes):
    scene = scene_of(*(Band.within(np.array(each, float)) for each in boxes))
    return weighted_kernels(scene, RATIO)[0] * np.uint8(255), trait_maps(scene)[:4]


def sizes(probability, traits):
    lines = form_lines(probability, traits, (0.4, 0.4, RATIO))
    return sorted((line.band.length, line.band.height) for line in lines)


def test_the_map_of_heights_corrects_a_kernel_that_is_too_thick():
    kernels, traits = maps_of(box(16, 96, 200, 24))
    ((_, height),) = sizes(cv2.dilate(kernels, np.ones((5, 1), np.uint8)), traits)
    assert height == pytest.approx(24, abs=2.5)


def test_a_faint_kernel_beside_a_strong_one_is_kept():
    kernels, traits = maps_of(box(16, 40, 200, 24), box(16, 96, 200, 24))
    kernels[80:] //= 2
    np.testing.assert_allclose(sizes(kernels, traits), [(200, 24)] * 2, atol=2.5)


def test_kernels_that_have_merged_are_cut_apart():
    kernels, traits = maps_of(box(16, 96, 200, 24), box(16, 120, 200, 24))
    between = kernels[108:132, 30:200]
    between[between == 0] = 190
    np.testing.assert_allclose(sizes(kernels, traits), [(200, 24)] * 2, atol=2.5)


@pytest.mark.parametrize(("gap", "count"), [(8, 1), (40, 2)])
def test_a_line_that_breaks_at_a_space_is_joined_but_two_fields_are_not(gap, count):
    kernels, traits = maps_of(box(16, 96, 220, 24))
    kernels[:, 110 : 110 + gap] = 0
    assert len(sizes(kernels, traits)) == count


def test_a_tall_character_runs_the_way_that_the_map_says():
    ((length, height),) = sizes(*maps_of(box(96, 96, 16, 32)))
    assert (length, height) == pytest.approx((16, 32), abs=3)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_the_traits_of_a_turned_picture_are_those_of_its_turned_labels(turns):
    band = turned = Band.within(np.array(box(16, 96, 200, 24), float))
    for _ in range(turns):
        turned = Band(*(side[:, ::-1] * (1, -1) + (0, 256) for side in (turned.top, turned.bottom)))
    traits = traits_along(turned, turned_traits(trait_maps(scene_of(band)), turns)[:4])
    assert traits.direction == pytest.approx(np.exp(1j * turned.angle), abs=0.1)
    assert traits.height == pytest.approx(24, abs=1)


def test_the_directions_round_a_ring_do_not_cancel():
    angles = np.linspace(-4, 1, 49)
    ring = Band.around(128 + 90 * np.column_stack([np.cos(angles), np.sin(angles)]), 24)
    told = traits_along(ring, trait_maps(scene_of(ring))[:4]).direction
    assert told == pytest.approx(np.exp(1j * ring.angle), abs=0.15)


def test_tiles_of_both_maps_are_joined_where_they_lie():
    def network(tile):
        kernels = tile[:, None, ..., 0].astype(np.float32) / 255
        traits = np.zeros((1, 4, *np.array(tile.shape[1:3]) // CELL), np.float32)
        traits[:, 0] = kernels[:, 0, ::CELL, ::CELL]
        return [kernels, traits]

    image = np.zeros((1280, 1536, 3), np.uint8)
    image[1000:1016, 200:1400] = 255
    (line,) = DbDetector(network, Settings(0.5, 0.5), RATIO, finds_any_direction=True).find(image, 1)
    assert line.band.centre.mean(axis=0) == pytest.approx((800, 1008), abs=1)
    assert line.direction == pytest.approx(1, abs=0.05)
