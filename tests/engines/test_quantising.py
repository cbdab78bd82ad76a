"""Networks in int8."""

import numpy as np
import onnx
import openvino as ov
import openvino.opset13 as op
import pytest

import ocrcli
from ocrcli.engines import Samples
from ocrcli.engines.openvino_engine import CORE
from ocrcli.engines.quantising import quantised
from support import ocr, written

pytestmark = pytest.mark.fast

LINES = [f"Parcel {7 * n + 103} left the depot with {n + 2} crates" for n in range(20)]
RNG = np.random.default_rng(0)
WEIGHTS = RNG.normal(0, 1, (64, 64, 1, 1)).astype(np.float32)
# Channels of very different ranges, some of them far from zero.
INPUTS = RNG.normal(RNG.normal(0, 3, (64, 1, 1)), RNG.uniform(0.1, 2, (64, 1, 1)), (16, 64, 8, 32)).astype(
    "f4"
)


def classifier():
    pixels = op.parameter([-1, 64, 8, -1], np.float32)
    logits = op.convolution(pixels, op.constant(WEIGHTS), [1, 1], [0, 0], [0, 0], [1, 1])
    return ov.Model(op.softmax(op.transpose(logits, op.constant(np.array([0, 2, 3, 1]))), 3), [pixels])


def is_int8(model):
    return any(node.get_type_name() == "FakeQuantize" for node in model.get_ops())


def answers(model):
    return CORE.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(INPUTS)[0].copy()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("OCR_CACHE_DIR", str(tmp_path))
    return tmp_path


def test_it_answers_nearly_as_float32_does(cache):
    model = quantised(CORE, classifier(), Samples("a", lambda: INPUTS))
    assert is_int8(model)
    assert (answers(model).argmax(-1) == answers(classifier()).argmax(-1)).mean() > 0.97


def test_a_detector_with_padded_inputs_of_both_signs_keeps_its_map_up_to_the_edges(cache):
    kernel = np.random.default_rng(1).normal(0, 0.03, (1, 64, 3, 3)).astype(np.float32)

    def detector():
        pixels = op.parameter([-1, 64, 8, -1], np.float32)
        logits = op.convolution(pixels, op.constant(kernel), [1, 1], [1, 1], [1, 1], [1, 1])
        return ov.Model(op.sigmoid(logits), [pixels])

    model = quantised(CORE, detector(), Samples("a", lambda: INPUTS, throughout=True))
    assert is_int8(model)
    np.testing.assert_allclose(answers(model)[::2], answers(detector())[::2], atol=0.05)


def test_a_network_that_disagrees_stays_as_it_is(cache):
    unlike = INPUTS.copy()
    unlike[::2] /= 20  # those that it is measured on
    for make in (lambda: unlike, None):  # the verdict is kept
        assert not is_int8(quantised(CORE, classifier(), Samples("a", make)))


def test_a_kept_a_damaged_and_a_missing_cache_give_the_same_network(cache, monkeypatch):
    def run(make):
        return answers(quantised(CORE, classifier(), Samples("a", make)))

    first = run(lambda: INPUTS)
    np.testing.assert_array_equal(run(None), first)
    (kept,) = cache.rglob("*.bin")
    kept.write_bytes(b"cut")
    np.testing.assert_array_equal(run(lambda: INPUTS), first)
    monkeypatch.setenv("OCR_CACHE_DIR", str(kept))  # no folder can be made there
    np.testing.assert_array_equal(run(lambda: INPUTS), first)


@pytest.mark.parametrize(
    ("precision", "count", "fitted"),
    [("auto", 20, True), ("auto", 3, False), ("f32", 20, False), ("int8", 3, True)],
)
def test_which_pages_are_read_in_int8(precision, count, fitted, cache, weights_dir, monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    reader = ocrcli.load("dbnet", weights_dir=weights_dir, device="cpu", precision=precision)
    assert list(filter(None, reader.spot(written(LINES[:count])).text.splitlines())) == LINES[:count]
    assert [file.stat().st_size > 0 for file in cache.rglob("*.bin")] == [True] * fitted


@pytest.mark.parametrize("arguments", [["spot", "a.png", "--device", "cuda"], ["train", ".", "-o", "run"]])
def test_it_is_refused_where_it_cannot_run(arguments, tmp_path):
    written(LINES[:1]).save(tmp_path / "a.png")
    assert "int8" in ocr(*arguments, "--precision", "int8", code=2, cwd=tmp_path).stderr


def test_an_int8_export_is_smaller_standard_onnx_that_reads_the_same(tmp_path, weights_dir):
    ocr("export", "--weights-dir", weights_dir, "--precision", "int8", "-o", tmp_path / "out")
    onnx.checker.check_model(exported := tmp_path / "out/recogniser.onnx", full_check=True)
    (original,) = weights_dir.glob("*/*_rec_*/inference.onnx")
    assert exported.stat().st_size < 0.7 * original.stat().st_size
    text = ocrcli.load(weights=tmp_path / "out", device="cpu").spot(written(LINES)).text
    assert list(filter(None, text.splitlines())) == LINES


@pytest.mark.parametrize("model", ["dbnet:mini", "abcnetv2:mini"])
def test_a_model_with_no_int8_form_exports_nothing(model, tmp_path):
    assert "int8" in ocr("export", "-m", model, "--precision", "int8", "-o", tmp_path, code=2).stderr
    assert not list(tmp_path.iterdir())
