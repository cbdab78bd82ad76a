"""The poolers, and deformable convolution, which samples as they do, against independent references."""

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from onnx import helper
from onnx.reference import ReferenceEvaluator
from torch.nn import functional as F

from ocrcli.engines import Stage
from ocrcli.engines.onnx_export import export_stages
from ocrcli.engines.openvino_engine import OpenVinoEngine
from ocrcli.engines.torch_engine import TorchEngine
from ocrcli.nn.deformable import DeformableConv
from ocrcli.nn.poolers import POOLERS, PreciseRoiPool, RoiAlign, RoiPool

# Ordinary, small, wide, partly outside and wholly outside.
BOXES = torch.tensor(
    [
        (2.3, 1.2, 15.8, 9.1),
        (4.4, 4.2, 5.1, 5.3),
        (0, 3.3, 19, 6.6),
        (-3.2, -2.1, 6.4, 15.7),
        (30, 30, 40, 40),
    ]
)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def one_operator(name, inputs, opset, **attributes):
    values = [
        helper.make_tensor_value_info(key, helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)
        for key, value in inputs.items()
    ]
    output = helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)
    graph = helper.make_graph(
        [helper.make_node(name, list(inputs), ["y"], **attributes)], "g", values, [output]
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=9)


def curves_around(boxes):
    left, top, right, bottom = boxes.T[:, :, None]
    x = left + (right - left) * torch.tensor([0, 1, 2, 3, 3, 2, 1, 0]) / 3
    return torch.stack([x, top + (bottom - top) * (torch.arange(8) >= 4)], dim=-1)


def test_roi_align_matches_the_onnx_reference():
    features = torch.randn(1, 3, 13, 19)
    inputs = {"x": features.numpy(), "rois": BOXES.numpy(), "batch": np.zeros(len(BOXES), np.int64)}
    model = one_operator("RoiAlign", inputs, 16, output_height=3, output_width=5, sampling_ratio=2)
    (expected,) = ReferenceEvaluator(model).run(None, inputs)
    np.testing.assert_allclose(RoiAlign(3, 5).pool_boxes(features, BOXES), expected, atol=1e-5)


def test_roi_pool_matches_onnx_runtime():
    features = torch.randn(1, 3, 13, 19)
    inputs = {"x": features.numpy(), "rois": F.pad(BOXES, (1, 0)).numpy()}
    model = one_operator("MaxRoiPool", inputs, 16, pooled_shape=[4, 8])
    (expected,) = onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)
    np.testing.assert_array_equal(RoiPool(4, 8).pool_boxes(features, BOXES), expected)


def test_precise_pooling_is_the_integral():
    features, fine = torch.randn(1, 2, 13, 19), 150
    for box, pooled in zip(BOXES, PreciseRoiPool(3, 5).pool_boxes(features, BOXES), strict=True):
        x, y = (
            (box[axis] + (box[axis + 2] - box[axis]) * (torch.arange(fine * bins) + 0.5) / (fine * bins))
            / size
            for axis, bins, size in ((0, 5, 19), (1, 3, 13))
        )
        grid = 2 * torch.stack(torch.meshgrid(x, y, indexing="xy"), dim=-1) - 1
        integral = F.avg_pool2d(F.grid_sample(features, grid[None], align_corners=False), fine)[0]
        np.testing.assert_allclose(pooled, integral, atol=1e-3)


def test_precise_pooling_is_differentiable_in_the_box():
    features, boxes = torch.randn(1, 2, 13, 19).double().requires_grad_(), BOXES.double().requires_grad_()
    assert torch.autograd.gradcheck(PreciseRoiPool(2, 3).pool_boxes, (features, boxes), fast_mode=True)
    PreciseRoiPool(2, 3).pool_boxes(features, boxes).square().sum().backward()
    assert (boxes.grad[0] != 0).all()


@pytest.mark.parametrize("name", POOLERS)
def test_each_curve_is_pooled_from_its_own_map(name):
    features, curves, owners = torch.randn(3, 2, 13, 19), curves_around(BOXES), torch.tensor([2, 0, 2, 0, 0])
    pooler = POOLERS[name](3, 5)
    alone = [pooler(features[owner][None], curve[None]) for owner, curve in zip(owners, curves, strict=True)]
    np.testing.assert_allclose(pooler(features, curves, owners), torch.cat(alone), atol=1e-5)


@pytest.mark.parametrize("stride", [1, 2])
@torch.no_grad()
def test_deformable_convolution_matches_the_onnx_reference(stride):
    conv, x = DeformableConv(2, 3, stride), torch.randn(2, 2, 5, 7)
    plain = F.conv2d(x, conv.weight, stride=stride, padding=1)
    np.testing.assert_allclose(conv(x), plain, atol=1e-5)
    offsets, mask = 2 * torch.randn(2, 18, *plain.shape[2:]), torch.rand(2, 9, *plain.shape[2:])
    tensors = {"x": x, "w": conv.weight.detach(), "offset": offsets, "b": torch.zeros(3), "mask": mask}
    inputs = {name: tensor.numpy() for name, tensor in tensors.items()}
    model = one_operator("DeformConv", inputs, 19, kernel_shape=[3, 3], pads=[1] * 4, strides=[stride] * 2)
    (expected,) = ReferenceEvaluator(model).run(None, inputs)
    np.testing.assert_allclose(conv.deformed(x, offsets, mask), expected, atol=1e-4)


@pytest.mark.parametrize("name", ["deformable", "roi_align", "roi_pool", "precise_roi_pool"])
@torch.no_grad()
def test_exports_run_at_other_sizes_on_both_engines(name, tmp_path):
    axes = {"features": ("", "", "height", "width"), "curves": ("instances",)}
    example, inputs = (
        (torch.zeros(1, 4, 12, 20), torch.zeros(3, 8, 2)),
        (torch.randn(1, 4, 13, 19), curves_around(BOXES)),
    )
    if name == "deformable":
        module, example, inputs = DeformableConv(4, 4, 2).eval(), example[:1], inputs[:1]
        torch.nn.init.normal_(module.steer.weight, std=0.3)
        del axes["curves"]
    else:
        module = POOLERS[name](4, 8).eval()
    export_stages(lambda: {"net": (module, example)}, {"net": Stage(axes, ("y",))}, tmp_path)
    for engine in (OpenVinoEngine(1, 1, exact=True), TorchEngine("cpu", 1, exact=True)):
        (result,) = engine.load(tmp_path / "net.onnx")(*(x.numpy() for x in inputs))
        np.testing.assert_allclose(result, module(*inputs), atol=1e-4)
