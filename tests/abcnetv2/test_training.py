"""Targets and losses."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from ocrcli.geometry.bezier import trace
from ocrcli.geometry.sides import band_of
from ocrcli.weights.description import ASCII
from ocrcli_abcnetv2.checkpoint import load_checkpoint
from ocrcli_abcnetv2.decoding import decode_ctc
from ocrcli_abcnetv2.instances import MEAN_BGR, find_instances, network_input
from ocrcli_abcnetv2.targets import BACKGROUND, IGNORED, assign, cell_targets, curve_of
from ocrcli_abcnetv2.training import MINI, PAPER, AbcNetTrainer


@torch.no_grad()
def test_the_five_losses_are_the_originals(seeded, golden_data):
    case = seeded("totaltext")
    golden, trainer = case.golden, AbcNetTrainer(case.settings, ASCII, PAPER.plan)
    network = trainer.network().eval()
    load_checkpoint(network, case.checkpoint, None)
    padded, _ = network_input(
        np.asarray(Image.open(golden_data / "golden/input.png").convert("RGB")), case.settings
    )
    boxes, curves = golden["gt_boxes"].reshape(-1, 2, 2), golden["gt_beziers"].reshape(-1, 8, 2)
    none = np.zeros(len(boxes), bool)
    owners, targets = cell_targets(*padded.shape[2:], 5, boxes, curves, none)
    arrays = {
        "images": (padded.transpose(0, 2, 3, 1) + MEAN_BGR)[..., ::-1].copy(),
        "owners": owners[None],
        "targets": targets,
        "curves": curves,
        "shaken": curves,
        "image_index": none.astype(int),
        "ids": golden["gt_ids"].astype(int),
        "readable": ~none,
        "caseless": none,
    }
    losses = trainer.losses(network, {name: torch.from_numpy(array) for name, array in arrays.items()})
    assert list(losses) == ["class", "box", "centredness", "bezier", "recognition"]
    np.testing.assert_allclose([loss.item() for loss in losses.values()], golden["losses"], atol=1e-3, rtol=0)


@pytest.mark.parametrize(("above", "below"), [(7, 7), (8, 5), (4, 9)])
@pytest.mark.parametrize("clockwise", [True, False])
def test_a_curve_is_fitted_to_each_side_of_a_polygon(above, below, clockwise):
    def arc(radius, count):
        angles = np.linspace(-0.7, 0.7, count)
        return radius * np.column_stack([np.sin(angles), -np.cos(angles)])

    polygon = np.vstack([arc(130, above), arc(100, below)[::-1]])
    curve = curve_of(band_of(polygon if clockwise else np.roll(polygon[::-1], 1, axis=0)))
    np.testing.assert_allclose(curve[[0, 3, 4, 7]], polygon[[0, above - 1, above, -1]], atol=1e-9)
    np.testing.assert_allclose(np.hypot(*trace(curve[:4], 20).T), 130, atol=3.5)
    np.testing.assert_allclose(np.hypot(*trace(curve[4:], 20).T), 100, atol=3.5)


def test_a_quadrilateral_gets_points_at_its_thirds():
    curve = curve_of(band_of(np.array([(0, 0), (90, 0), (90, 20), (0, 20)], float)))
    np.testing.assert_allclose(curve, [(x, 0) for x in (0, 30, 60, 90)] + [(x, 20) for x in (90, 60, 30, 0)])


def test_the_smallest_box_wins_and_illegible_text_is_no_background():
    boxes = np.array([[(0, 0), (60, 40)], [(20, 10), (40, 30)], [(100, 0), (140, 40)]], float)
    centres = np.array([(28, 20), (4, 4), (124, 20), (200, 20)], float)
    owners = assign(centres, np.full(4, 8), boxes, np.array([False, False, True]))
    assert owners.tolist() == [1, BACKGROUND, IGNORED, BACKGROUND]


def test_a_sure_detection_is_read_with_the_nearest_text():
    settings = replace(MINI.settings, jitter=0)
    trainer = AbcNetTrainer(settings, ASCII, MINI.plan)
    heads = [torch.full((1, 22, 64 >> level, 64 >> level), -9.0) for level in (3, 4, 5)]
    heads[0][0, :, 6, 6], heads[0][0, :, 1, 1] = 1.0, 0.5  # probabilities of 0.73 and 0.62
    curves = torch.tensor([10.0, 58.0])[:, None, None].expand(2, 8, 2)
    batch = {
        "images": torch.zeros(1),
        "curves": curves,
        "shaken": curves,
        "image_index": torch.zeros(2, dtype=torch.int64),
        "readable": torch.ones(2, dtype=torch.bool),
    }
    assert len(find_instances([head.numpy() for head in heads], settings).scores) == 2
    read, labels = trainer._curves_to_read(heads, batch)
    assert sorted(zip(read[:, 0, 0].tolist(), labels.tolist(), strict=True)) == [(10, 0), (58, 1), (60, 1)]


def test_ctc_merges_runs_and_keeps_doubled_letters():
    columns = np.log(np.eye(4)[[[0, 0, 3, 0, 1, 1], [3] * 6]] * 0.9 + 0.025)
    first, second = decode_ctc(columns, "ab")
    assert (first.text, first.score, second.text) == ("aab", pytest.approx(0.925), "")
