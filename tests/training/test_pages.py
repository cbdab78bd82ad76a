"""The pages that the page network learns from, and its targets."""

import cv2
import numpy as np
import pytest
import torch

from ocrcli.geometry.band import Band
from ocrcli.training.augment import from_afar
from ocrcli.training.scene import Mark, Scene
from ocrcli.training.synthetic.compositor import Compositor
from ocrcli.training.synthetic.galleys import LINES, Galleys
from ocrcli.training.synthetic.press import Press, _bent, _viewed
from ocrcli.training.synthetic.prose import Prose
from ocrcli.training.synthetic.scribe import Scribe
from ocrcli.training.synthetic.sheet import Sheet
from ocrcli.weights.description import ASCII
from ocrcli_dbnet.kernels import form_bands
from ocrcli_dbnet.losses import kernel_losses
from ocrcli_dbnet.page_network import STRIDE
from ocrcli_dbnet.targets import weighted_kernels
from support import box

pytestmark = pytest.mark.fast

TEXT = "the harbour was dredged in March and 12 barges took the spoil out to sea"


@pytest.fixture(scope="module")
def scribe():
    return Scribe(Prose([TEXT], ASCII), [])


def covered(ink, outlines):
    """The share of the ink that lies within the outlines."""
    inside = np.zeros(ink.shape, np.uint8)
    for outline in outlines:
        cv2.fillPoly(inside, [np.rint(16 * (outline - 0.5)).astype(np.int32)], (1,), shift=4)
    return (ink * inside).sum() / ink.sum()


@pytest.mark.parametrize("seed", range(4))
def test_labels_follow_their_ink_through_slope_bend_and_perspective(scribe, seed):
    rng, sheet = np.random.default_rng(seed), Sheet(256)
    for top in (70, 120, 170):
        sheet.write(Galleys(scribe).pick(rng, LINES, 16).row(rng, 150), 50, top, 16, slope=0.05)
    boxes = np.array(sheet.boxes)
    ink, sides = _bent(rng, sheet.ink, np.stack([boxes[:, :2], boxes[:, :1:-1]], axis=1))
    image, sides = _viewed(rng, cv2.merge([ink, np.zeros_like(ink), np.ones_like(ink)]), sides, is_photo=True)
    on_sheet = (image[..., 1:] == (0, 1)).all(axis=2)
    outlines = [np.vstack([top, bottom[::-1]]) for top, bottom in sides]
    assert covered(image[..., 0] * on_sheet.astype(float), outlines) > 0.97


def test_every_kind_of_block_has_ink_in_its_labels(scribe):
    galleys, boxes = Galleys(scribe), 0
    for seed in range(12):
        Compositor(np.random.default_rng(seed), galleys, sheet := Sheet(192), 11).compose()
        whole = [each for each in sheet.boxes if each.min() >= 0 and each.max() < sheet.side]
        assert all(np.ptp(sheet.area(*each.min(axis=0) - 1, *each.max(axis=0) + 1)) for each in whole)
        boxes += len(whole)
    assert boxes > 40


def test_a_page_follows_from_its_seed_whatever_was_drawn_before(scribe):
    fresh, used = Press(scribe, (9, 40)), Press(scribe, (9, 40))
    used.scene(np.random.default_rng(1), 128)
    first, second = (each.scene(np.random.default_rng(2), 128).pixels for each in (fresh, used))
    assert np.array_equal(first, second)


def scene_of(*boxes):
    return Scene(
        np.zeros((128, 128, 3), np.uint8), [Mark(Band.within(np.array(each, float)), None) for each in boxes]
    )


def test_a_kernel_grows_back_to_its_line():
    kernels, _ = weighted_kernels(scene_of(line := box(10, 40, 100, 24)), 0.65)
    (found,) = form_bands(kernels * np.uint8(255), 0.5, 0.5, 0.65)
    np.testing.assert_allclose(found.band.outline(), line, atol=1.5)


def test_from_afar_small_print_is_background_and_a_title_is_still_a_line():
    kernels, weights = weighted_kernels(from_afar(scene_of(box(8, 8, 100, 48), box(8, 80, 100, 12)), 4), 0.65)
    assert cv2.connectedComponents(kernels)[0] - 1 == 16
    assert weights.all()


def test_each_output_channel_is_scored_against_its_own_pixel():
    targets = torch.from_numpy(weighted_kernels(scene_of(box(9, 41, 101, 23)), 0.65))[None]
    logits = 40 * torch.pixel_unshuffle(targets[:, :1].float(), STRIDE) - 20
    assert sum(kernel_losses(logits, targets).values()) < 1e-3
    assert sum(kernel_losses(logits.flip(1), targets).values()) > 0.1


@pytest.mark.parametrize("side", [64, 160])
def test_any_seed_gives_a_page_of_any_size(scribe, side):
    press = Press(scribe, (9, side / 2))
    scenes = [press.scene(np.random.default_rng(seed), side) for seed in range(150)]
    assert all(scene.pixels.shape == (side, side, 3) and scene.on_paper for scene in scenes)


@pytest.mark.parametrize("upwards", [True, False])
def test_a_turned_head_is_labelled_in_its_own_direction(upwards):
    ink = np.zeros((12, 60), np.uint8)
    ink[:, :6] = 255  # The first letter is the only ink.
    (sheet := Sheet(128)).write_turned(ink, 40, 30, 12, upwards)
    strip = Band.within(sheet.boxes[0]).straighten(sheet.ink, 60, 12)
    assert strip[:, :10].sum() == strip.sum() > 0


def test_clearing_a_sheet_cuts_no_line():
    sheet = Sheet(128)
    for top in (20, 50, 80):
        sheet.write(np.full((14, 60), 255, np.uint8), 10, top, 14)
    sheet.clear_below(55)
    assert len(sheet.boxes) == 2 and sheet.ink.sum() == 2 * 14 * 60 * 255
