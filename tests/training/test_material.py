"""Synthetic text, augmentation, and the targets made from them."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch

from ocrcli.errors import InputError
from ocrcli.geometry.band import Band
from ocrcli.training.augment import random_view
from ocrcli.training.ctc import ctc_loss
from ocrcli.training.scene import Mark, Scene
from ocrcli.training.synthetic.fonts import fonts_for
from ocrcli.training.synthetic.painter import Painter
from ocrcli.training.synthetic.pose import Pose
from ocrcli.training.synthetic.typeset import Style, typeset
from ocrcli.training.synthetic.words import Words
from ocrcli.weights.description import ASCII
from ocrcli.writing.fonts import pillows_font
from ocrcli.writing.shaping import typeface
from ocrcli_dbnet.kernels import form_bands
from ocrcli_dbnet.losses import db_losses, mined_cross_entropy
from ocrcli_dbnet.targets import target_maps


@pytest.fixture(scope="module")
def fonts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fonts")
    (folder / "good.TTF").write_bytes(pillows_font())
    (folder / "damaged.ttf").write_bytes(b"\0\1\0\0")
    return folder


def painter(fonts, alphabet=ASCII, documents=0.5):
    words = Words(["river stone market window garden yellow"], alphabet)
    return Painter(fonts_for([fonts], alphabet), words, False, (18, 40), documents, 0.5)


def level(left, top, right, bottom):
    return Band(
        np.array([(left, top), (right, top)], float), np.array([(left, bottom), (right, bottom)], float)
    )


def test_a_seed_decides_the_scene(fonts):
    first, again, other = (painter(fonts).scene(np.random.default_rng(seed), 128) for seed in (1, 1, 2))
    assert np.array_equal(first.pixels, again.pixels) and not np.array_equal(first.pixels, other.pixels)


def test_synthetic_text_keeps_to_its_alphabet(fonts):
    rng, plates = np.random.default_rng(0), painter(fonts, "ADEGNR0123")
    written = "".join(mark.text for _ in range(20) for mark in plates.scene(rng, 192).marks)
    assert set(written) == set("ADEGNR0123")


def test_fonts_without_the_characters_are_refused(fonts):
    with pytest.raises(InputError, match="no font for these characters"):
        fonts_for([fonts], "日本語")


@pytest.mark.parametrize("bend", [{}, {"radius": 200}, {"radius": -200}, {"wave": (25, 0.012, 1)}])
def test_labels_follow_the_ink_through_any_pose(bend):
    block = typeset(
        np.random.default_rng(0), lambda: "Hugo", Style(typeface(pillows_font()), 0, 1.5, 1.3, True), 8, 2
    )
    homography = np.array([(0.7, 0.2, 200), (-0.1, 0.6, 200), (4e-4, 0, 1)])
    pose = Pose(np.array(block.ink.shape[::-1]) / 2, homography, **bend)
    ink, labelled = pose.draw(block.ink, np.zeros(2), np.full(2, 400)), np.zeros((400, 400), np.uint8)
    for word in (word for line in block.lines for word in line):
        cv2.fillPoly(labelled, [np.rint(pose.band(word).outline()).astype(np.int32)], (1,))
    assert ink[labelled == 1].sum() > 0.995 * ink.sum() > 0.15 * 255 * labelled.sum()


def test_a_real_model_reads_synthetic_words_as_labelled(fonts, published_recogniser):
    rng, right, total = np.random.default_rng(0), 0, 0
    for scene in (painter(fonts).scene(rng, 256) for _ in range(6)):
        readings = published_recogniser.read(scene.pixels, [mark.band for mark in scene.marks])
        right += sum(reading.text == mark.text for reading, mark in zip(readings, scene.marks, strict=True))
        total += len(readings)
    assert right > 0.8 * total > 20


@pytest.mark.parametrize("seed", range(8))
def test_a_view_moves_labels_with_the_pixels(seed):
    image = np.full((300, 500, 3), 255, np.uint8)
    image[100:160, 200:380] = 0
    view = random_view(
        np.random.default_rng(seed), Scene(image, [Mark(level(200, 100, 380, 160), "a")]), 256, (12, 40), 1
    )
    band = view.marks[0].band
    if np.abs(band.outline() - 128).max() < 128:
        grey = view.pixels[..., 1].astype(float)
        ink = cv2.moments((np.median(grey) - 30 - grey).clip(0))
        centre = np.array([ink["m10"], ink["m01"]]) / ink["m00"] + 0.5
        np.testing.assert_allclose(band.centre.mean(axis=0), centre, atol=0.3)
    assert 10 < band.height < 46


@pytest.mark.parametrize("ratio", [0.4, 0.65])
def test_kernels_grow_back_to_their_labels(ratio):
    marks = [Mark(level(20, 20, 220, 80), "a"), Mark(level(20, 120, 100, 150), None, ignore=True)]
    kernels, counted, thresholds, border = target_maps(Scene(np.zeros((192, 256, 3)), marks), ratio)
    (found,) = form_bands((255 * kernels).astype(np.uint8), 0.3, 0.5, ratio)
    assert (found.band.length, found.band.height) == pytest.approx((200, 60), abs=5)
    assert (counted[135, 60], counted[100, 60]) == (0, 1)
    assert thresholds[[20, 50, 110], 120] == pytest.approx([0.7, 0.3, 0.3], abs=0.03)
    assert border[[12, 50, 110], 120].tolist() == [1, 1, 0]


def test_only_the_hardest_negatives_count():
    logits, kernels = torch.tensor([2.0, 3, 2, 1, 0, -1, 9]), torch.tensor([1.0, 0, 0, 0, 0, 0, 0])
    loss = mined_cross_entropy(logits, kernels, torch.tensor([1.0, 1, 1, 1, 1, 1, 0]))
    assert loss == pytest.approx(np.log1p(np.exp([-2, 3, 2, 1])).mean())


def test_the_papers_three_losses():
    targets = torch.tensor([1, 1, 0.7, 1]).reshape(1, 4, 1, 1)
    losses = db_losses(
        torch.tensor(0.52).logit().expand(1, 1, 1, 1), torch.zeros(1, 1, 1, 1), targets, dice=False
    )
    expected = {"probability": -np.log(0.52), "binary": np.log1p(np.exp(-50 * 0.02)), "threshold": 10 * 0.2}
    assert {name: loss.item() for name, loss in losses.items()} == pytest.approx(expected, abs=1e-4)


def test_a_caseless_label_accepts_either_case():
    def loss(logits, caseless):
        return ctc_loss(
            logits.log_softmax(-1),
            torch.tensor([1]),
            torch.tensor([[2]]),
            torch.tensor([caseless]),
            ["", "a", "A"],
            0,
        )

    logits = torch.tensor([[[0.1, 0.7, 0.2]]]).log().requires_grad_()
    assert [2 * loss(logits, caseless).item() for caseless in (True, False)] == pytest.approx(
        -np.log([0.9, 0.2])
    )
    loss(logits, True).backward()
    np.testing.assert_allclose(2 * logits.grad[0, 0], [0.1, 0.7 - 0.7 / 0.9, 0.2 - 0.2 / 0.9], atol=1e-5)


@pytest.mark.parametrize("letters", [{"initials": 0.7}, {"bounce": 0.06}, {"stacked": True}])
def test_labels_enclose_letters_of_any_style(letters):
    plain = Style(typeface(pillows_font()), 0, 1.5, 1.3, True)
    styled, usual = (
        typeset(np.random.default_rng(0), lambda: "Hugo", style, 8, 1)
        for style in (replace(plain, **letters), plain)
    )
    assert not np.array_equal(styled.ink, usual.ink)
    for word in styled.lines[0]:
        window = np.s_[round(word.top) : round(word.bottom), round(word.left) : round(word.right)]
        assert styled.ink[window].any()
        styled.ink[window] = 0
    assert not styled.ink.any()
