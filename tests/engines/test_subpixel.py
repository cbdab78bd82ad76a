import numpy as np
import openvino as ov
import openvino.opset13 as op
import pytest

from ocrcli.engines.openvino_engine import CORE
from ocrcli.engines.subpixel import enlarge_last

pytestmark = pytest.mark.fast


def head(kernels, stride=None, shift=(1, -1, 1, 1)):
    """As DBNet's: transposed convolutions, with a bias and a batch norm between them."""
    random = np.random.default_rng(0)

    def constant(*shape):
        return op.constant(random.uniform(0.1, 1, shape).astype(np.float32) - 0.5 * (len(shape) == 4))

    value = features = op.parameter([1, 3, -1, -1], np.float32)
    for kernel in kernels:
        value = op.convolution_backprop_data(value, constant(3, 3, kernel, kernel), [stride or kernel] * 2)
        value = op.add(value, op.reshape(constant(3), shift, False))
        value = op.relu(op.batch_norm_inference(value, *(constant(3) for _ in range(4)), 1e-5))
    value = op.convolution_backprop_data(value, constant(3, 1, 2, 2), [2, 2])
    return ov.Model(op.sigmoid(op.add(value, constant(1))), [features])


def answer(model):
    features = np.random.default_rng(1).normal(size=(1, 3, 1, 7)).astype(np.float32)
    return CORE.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(features)[0]


@pytest.mark.parametrize(
    ("arguments", "left"),
    [(([],), 0), (([2],), 0), (([3, 2],), 0), (([3], 2), 1), (([3], 3, (1, 1, -1, 1)), 1)],
    ids=["one", "two", "three", "overlapping kernels", "a bias for each row"],
)
def test_enlarging_last_gives_the_same_map(arguments, left):
    model = head(*arguments)
    before = answer(model)
    enlarge_last(model)
    assert [node.get_type_name() for node in model.get_ops()].count("ConvolutionBackpropData") == left
    assert before.std() > 1e-3
    np.testing.assert_allclose(answer(model), before, atol=1e-5)
