import warnings
from collections import Counter

import numpy as np
import onnx
import pytest
import torch
from onnx import helper, numpy_helper
from onnx.backend.test.case.node import collect_testcases
from PIL import Image

from ocrcli.engines import Normalisation, Stage
from ocrcli.engines.devices import usable_cores
from ocrcli.engines.onnx_module import OPERATORS, OnnxModule
from ocrcli.engines.openvino_engine import OpenVinoEngine
from ocrcli.engines.torch_engine import TorchEngine
from ocrcli.errors import InputError, WeightsError
from support import INPUTS, ROOT

PIXELS = Normalisation((120, 125, 130), (60, 70, 80), bgr=True)
TYPES = {"float32", "float64", "int64", "int32", "bool"}


def engines():
    return OpenVinoEngine(2, 1, exact=True), TorchEngine("cpu", 2, exact=True)


def one_node(node, opset=14):
    values = [[helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None])] for name in "xy"]
    return helper.make_model(
        helper.make_graph([node], "g", *values), opset_imports=[helper.make_opsetid("", opset)]
    )


def test_both_engines_agree_on_the_real_detector(weights_dir):
    image = np.asarray(Image.open(INPUTS / "seal_chinese.png").convert("RGB").resize((352, 256)))[None]
    path = weights_dir / "PaddlePaddle/PP-OCRv6_small_det_onnx/inference.onnx"
    ours, theirs = (engine.load(path, pixels=PIXELS)(image)[0] for engine in engines())
    assert ours.max() > 0.9
    np.testing.assert_allclose(ours, theirs, atol=2e-3)


def test_a_large_network_follows_changing_shapes(weights_dir):
    path, engine = weights_dir / "PaddlePaddle/PP-OCRv6_small_det_onnx/inference.onnx", engines()[0]
    shaped, dynamic = engine.load(path, pixels=PIXELS, large=True), engine.load(path, pixels=PIXELS)
    for size in ((320, 96), (256, 128), (320, 96)):
        image = np.asarray(Image.open(INPUTS / "plain.png").convert("RGB").resize(size))[None]
        np.testing.assert_allclose(shaped(image)[0], dynamic(image)[0], atol=2e-3)


def test_both_engines_agree_on_the_real_recogniser(weights_dir):
    page = np.asarray(Image.open(INPUTS / "plain.png").convert("RGB"))
    strips = np.stack([page[40:88, :400], page[90:138, :400]])
    path = weights_dir / "PaddlePaddle/PP-OCRv6_small_rec_onnx/inference.onnx"
    results = [engine.load(path, pixels=PIXELS, best_class=True)(strips) for engine in engines()]
    assert np.count_nonzero(results[0][0]) > 30
    for ours, theirs in zip(*results, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3)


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


@pytest.mark.parametrize("content", [b"", b"version https://git-lfs.github.com/spec/v1"])
def test_a_file_that_is_no_model(content, tmp_path):
    (tmp_path / "a.onnx").write_bytes(content)
    for engine in engines():
        with pytest.raises(WeightsError, match=r"a\.onnx is not a usable"):
            engine.load(tmp_path / "a.onnx")


def test_running_out_of_device_memory_is_one_files_fault():
    class Greedy(torch.nn.Module):
        def forward(self, x):
            raise torch.OutOfMemoryError

    networks = engines()[1].load_modules("", lambda: {"a": (Greedy(), ())}, {"a": Stage({}, ())}, ["a"])
    with pytest.raises(InputError, match="does not fit"):
        networks["a"](np.zeros(1))


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000"}, 8),
        ({"cpu.max": "250000 100000"}, 3),
        ({"job/cpu.max": "200000 100000", "job/step/cpu.max": "max 100000"}, 2),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
    ],
)
def test_threads_respect_affinity_and_container_limits(files, cores, tmp_path, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)
    for name, text in (files | {"own": "0::/job/step"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert usable_cores(tmp_path, tmp_path / "own") == cores


def test_a_damaged_conversion_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("OCR_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))

    def doubled():
        stages = {"twice": Stage({"x": ("rows",)}, ("y",))}
        network = engines()[0].load_modules("key", build_doubler, stages, stages)["twice"]
        return network(np.ones((3, 1), np.float32))[0].tolist()

    assert doubled() == [[2]] * 3
    path = tmp_path / "exports/key/twice.onnx"
    path.write_bytes(path.read_bytes().replace(np.float32(2).tobytes(), np.float32(5).tobytes()))
    assert doubled() == [[2]] * 3


def build_doubler():
    module = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.constant_(module.weight, 2)
    return {"twice": (module.eval(), (torch.ones(2, 1),))}
