"""Every array that the original computed from the seeded weights, within its tolerance."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from ocrcli.geometry.bezier import trace
from ocrcli.nn.poolers import BezierAlign
from ocrcli_abcnetv2 import pooling
from ocrcli_abcnetv2.instances import find_instances, network_input
from ocrcli_abcnetv2.network import build_stages
from ocrcli_abcnetv2.recogniser import CoordConv

SPARSE = np.s_[0, ::16, ::3, ::3]


def close(actual, expected, tolerance):
    np.testing.assert_allclose(np.asarray(actual), expected, atol=tolerance, rtol=0)


def paired(instances, boxes):
    """Scores can all but tie, so instances are matched by their boxes."""
    order = np.abs(instances.boxes.reshape(1, -1, 4) - boxes[:, None]).max(axis=2).argmin(axis=1)
    assert len(set(order)) == len(boxes) == len(instances.scores)
    return instances[order]


def visible(instances):
    return (instances.boxes[:, 1] > instances.boxes[:, 0]).all(axis=1)


def as_network(module):
    return lambda *inputs: [module(*map(torch.as_tensor, inputs))]


@pytest.mark.parametrize("variant", ["totaltext", "ctw1500", "icdar2015", "rects"])
@torch.inference_mode()
def test_every_stage(seeded, golden_data, variant):
    case = seeded(variant)
    golden, settings = case.golden, case.settings
    stages = {
        name: module for name, (module, _) in build_stages(case.checkpoint, settings, released=True).items()
    }
    image = np.asarray(Image.open(golden_data / "golden/input.png").convert("RGB"))
    original = np.array(image.shape[1::-1])
    batch, resized = network_input(image, settings)
    close(batch[0, :, ::3, ::3], golden["input"], 1e-3)

    levels = stages["detector"].levels(torch.from_numpy(batch))
    for level, (res, p) in enumerate(zip(levels, stages["detector"].pyramid(levels), strict=True), 2):
        close(res[SPARSE], golden[f"res{level}"], 1e-3)
        close(p[SPARSE], golden[f"p{level}"], 1e-3)
    outputs = stages["detector"](torch.from_numpy(batch))
    maps, heads = outputs[:3], [head.numpy() for head in outputs[3:]]
    for level, head in enumerate(heads, 3):
        for name, part in zip(
            ("class", "centerness", "box", "bezier"), np.split(head[0], [1, 2, 6]), strict=True
        ):
            close(part.reshape(golden[f"{name}_p{level}"].shape), golden[f"{name}_p{level}"], 1e-3)
    for level, features in enumerate(maps, 2):
        place = torch.from_numpy(pooling.coordinates(*features.shape[2:]))
        close(stages["coordconv"](features, place)[SPARSE], golden[f"coordconv_p{level}"], 1e-3)

    found = find_instances(heads, settings)
    if len(golden["nms_scores"]) == 100:  # the original's cap
        found = found[np.arange(100)]
    found = paired(found, golden["nms_boxes"])
    close(found.boxes.reshape(-1, 4), golden["nms_boxes"], 0.02)
    close(found.curves, golden["nms_beziers"].reshape(-1, 8, 2), 0.02)
    close(found.scores, golden["nms_scores"], 2e-4)
    assert (pooling.pool_levels(found.curves) + 2).tolist() == golden["pool_level"].tolist()
    for score, level in zip(found.scores, golden["nms_level"], strict=True):
        alone = [head if index == level else head[..., :0] for index, head in enumerate(heads, 3)]
        assert score in find_instances(alone, replace(settings, nms=1)).scores

    groups = pooling.pooled_groups(
        as_network(stages["coordconv"]), as_network(stages["align"]), maps, found.curves
    )
    indices, pooled = zip(*groups, strict=True)
    pooled = torch.cat(pooled)[np.argsort(np.concatenate(indices))]
    picked, encoded = golden["picked"], stages["encoder"](pooled)
    close(pooled[picked, ::32], golden["aligned"], 5e-3)
    close(stages["encoder"].tower(pooled[picked])[:, ::64], golden["tower"], 5e-3)
    close(encoded[picked, :, ::16], golden["encoded"], 5e-3)

    placed = found.on_page(resized, original)
    kept = np.flatnonzero(visible(placed))
    assert kept.tolist() == golden["kept"].tolist()
    close(placed.boxes[kept].reshape(-1, 4), golden["boxes"], 0.02)
    close(placed.curves[kept], golden["beziers"].reshape(-1, 8, 2), 0.02)
    close(placed.scores[kept], golden["scores"], 2e-4)
    outlines = [[trace(side, 20) for side in curve.reshape(2, 4, 2)] for curve in placed.curves[kept[:4]]]
    close(np.reshape(outlines, golden["polygons"].shape), golden["polygons"], 0.02)

    token, state = torch.zeros(len(encoded), dtype=torch.int64), torch.zeros(len(encoded), 256)
    trusted = np.minimum.accumulate(golden["id_margins"], axis=1) >= 0.01
    for step in range(settings.steps):
        log_probabilities, state, attention = stages["decoder"](token, state, encoded)
        if step < 3:
            close(attention[picked], golden["attention"][:, step], 1e-3)
            close(log_probabilities[picked], golden["log_probs"][:, step], 1e-2)
        (best, second), token = log_probabilities.topk(2).values.T, log_probabilities.argmax(1)
        sure = trusted[:, step]
        assert token[kept][sure].tolist() == golden["ids"][sure, step].tolist()
        close(best[kept][sure], golden["id_log_probs"][sure, step], 1e-2)
        close((best - second)[kept][sure], golden["id_margins"][sure, step], 1e-2)

    if "crowded_boxes" in golden:
        crowd = find_instances(heads, replace(settings, threshold=0.01))
        assert len(crowd.scores) > 100
        capped = crowd[np.arange(100)].on_page(resized, original)
        capped = paired(capped[visible(capped)], golden["crowded_boxes"])
        close(capped.boxes.reshape(-1, 4), golden["crowded_boxes"], 0.02)
        close(capped.scores, golden["crowded_scores"], 2e-4)


@pytest.mark.parametrize("ratio", [0, 1, 2])
@pytest.mark.parametrize("aligned", [0, 1])
def test_bezier_align_forward_and_backward(golden_data, aligned, ratio):
    golden = np.load(golden_data / "golden/bezier_align.npz")
    features = torch.tensor(golden["features"], requires_grad=True)
    curves = torch.tensor(golden["beziers"].reshape(-1, 8, 2), requires_grad=True)
    align = BezierAlign(
        *golden["output_size"].tolist(), scale=float(golden["scale"]), aligned=bool(aligned), ratio=ratio
    )
    output = align(features, curves, torch.tensor(golden["batch_index"]).long())
    output.backward(torch.tensor(golden["grad_output"]))
    close(output.detach(), golden[f"output_aligned{aligned}_ratio{ratio}"], 5e-5)
    close(features.grad, golden[f"grad_aligned{aligned}_ratio{ratio}"], 5e-5)
    assert curves.grad is None
    if aligned:
        assert np.abs(output.detach().numpy() - golden[f"cpu_defect_aligned1_ratio{ratio}"]).max() > 0.01


@torch.inference_mode()
def test_windows_give_what_the_whole_map_gives():
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    coordconv, align, features = CoordConv(4).eval(), BezierAlign(8, 32), torch.randn(1, 4, 150, 200)
    for _ in range(40):
        curves = random.uniform(-80, 880, (5, 1, 2)) + random.uniform(-30, 30, (5, 8, 2))
        whole = coordconv(features, torch.from_numpy(pooling.coordinates(150, 200)))
        for group, pooled in pooling.pooled_groups(
            as_network(coordconv), as_network(align), [features], curves
        ):
            close(pooled, align(whole, torch.tensor(curves[group] / 4).float()).numpy(), 3e-4)
