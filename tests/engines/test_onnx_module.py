"""ONNX operators on PyTorch."""

import warnings
from collections import Counter

import numpy as np
import onnx
import pytest
import torch
from onnx import helper, numpy_helper
from onnx.backend.test.case.node import collect_testcases

from ocrcli.engines.onnx_layers import grid_sample
from ocrcli.engines.onnx_module import OPERATORS, OnnxModule
from ocrcli.errors import WeightsError
from ocrcli.nn.poolers.base import sample

TYPES = {"float32", "float64", "int64", "int32", "bool"}


def one_node(node, opset=14):
    values = [[helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None])] for name in "xy"]
    return helper.make_model(
        helper.make_graph([node], "g", *values), opset_imports=[helper.make_opsetid("", opset)]
    )


def test_operators_against_onnxs_own_cases():
    """Each case is right or is refused by name, and every operator passes some."""
    with warnings.catch_warnings(action="ignore"):
        cases = collect_testcases(None)
    passed, wrong = Counter(), []
    for case in cases:
        nodes = case.model.graph.node
        if len(nodes) != 1 or nodes[0].op_type not in OPERATORS or nodes[0].domain:
            continue
        if nodes[0].op_type == "LayerNormalization":  # its cases also ask for training's statistics
            del nodes[0].output[1:], case.model.graph.output[1:]
        inputs, expected = (
            [numpy_helper.to_array(x) if isinstance(x, onnx.TensorProto) else x for x in values]
            for values in case.data_sets[0]
        )
        if not all(str(getattr(x, "dtype", "")) in TYPES for x in (*inputs, *expected)):
            continue
        try:
            outputs = OnnxModule(case.model)(*map(torch.tensor, inputs))
            for output, value in zip(outputs, expected[: len(nodes[0].output)], strict=True):
                np.testing.assert_allclose(output.numpy(), value, rtol=1e-3, atol=1e-4, strict=True)
            passed[nodes[0].op_type] += 1
        except WeightsError as error:
            assert nodes[0].op_type in str(error)
        except Exception as error:
            wrong.append(f"{case.name}: {error}"[:200])
    assert not wrong
    assert passed.keys() == OPERATORS.keys()


@pytest.mark.parametrize(
    ("node", "opset", "expected"),
    [
        (helper.make_node("Softmax", ["x"], ["y"], axis=1), 11, np.full((1, 2, 3), 1 / 6)),
        (helper.make_node("Squeeze", ["x"], ["y"], axes=[0]), 11, np.ones((2, 3))),
        (helper.make_node("Unsqueeze", ["x"], ["y"], axes=[-1, 0]), 11, np.ones((1, 1, 2, 3, 1))),
        (helper.make_node("Clip", ["x"], ["y"], max=0.5), 7, np.full((1, 2, 3), 0.5)),
        (helper.make_node("Slice", ["x"], ["y"], starts=[1], ends=[9], axes=[2]), 9, np.ones((1, 2, 2))),
        (helper.make_node("ReduceMean", ["x"], ["y"], axes=[-1]), 11, np.ones((1, 2, 1))),
    ],
)
def test_older_opsets(node, opset, expected):
    (output,) = OnnxModule(one_node(node, opset))(torch.ones(1, 2, 3))
    np.testing.assert_allclose(output.numpy(), expected.astype("f4"), strict=True)


def test_batch_normalisation_as_paddle_exports_it_for_opset_7():
    def run(spatial):
        model = one_node(helper.make_node("BatchNormalization", [*"xabcd"], ["y"], spatial=spatial), 7)
        for name, value in zip("abcd", (6, 1, 3, 4), strict=True):  # scale, bias, mean and variance
            model.graph.initializer.append(numpy_helper.from_array(np.full(2, value, "f4"), name))
        return OnnxModule(model)(torch.ones(1, 2, 3))[0]

    np.testing.assert_allclose(run(spatial=1), np.full((1, 2, 3), -5), rtol=1e-5)
    with pytest.raises(WeightsError, match="BatchNormalization"):
        run(spatial=0)


def test_an_unknown_operator_is_refused_by_name():
    with pytest.raises(WeightsError, match="operator Hardmax"):
        OnnxModule(one_node(helper.make_node("Hardmax", ["x"], ["y"])))


@pytest.mark.fast
@pytest.mark.parametrize("align_corners", [False, True])
@pytest.mark.parametrize("mode", ["bilinear", "nearest"])
def test_sampling_at_the_border_needs_no_padding_mode_that_mps_lacks(mode, align_corners, monkeypatch):
    def on_mps(x, grid, mode="bilinear", padding_mode="zeros", align_corners=False):
        assert padding_mode != "border"
        return torch.grid_sampler(x, grid, int(mode == "nearest"), 0, align_corners)

    random = torch.Generator().manual_seed(0)
    x, grid = torch.rand(1, 2, 5, 7, generator=random), 3 * torch.rand(1, 9, 9, 2, generator=random) - 1.5
    expected = torch.nn.functional.grid_sample(x, grid, mode, "border", align_corners)
    monkeypatch.setattr(torch.nn.functional, "grid_sample", on_mps)
    sampled = grid_sample(x, grid, align_corners=align_corners, mode=mode, padding_mode="border")
    torch.testing.assert_close(sampled, expected)
    torch.testing.assert_close(sample(x, torch.tensor([[[-0.7, 4.6]]]))[:, 0, 0], x[0, :, 4, 0])
