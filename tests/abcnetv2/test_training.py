"""The losses, and the curves that the recogniser learns from."""

from dataclasses import replace

import numpy as np
import torch
from PIL import Image

from ocrcli.weights.description import ASCII
from ocrcli_abcnetv2.checkpoint import load_checkpoint
from ocrcli_abcnetv2.instances import MEAN_BGR, find_instances, network_input
from ocrcli_abcnetv2.targets import cell_targets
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
