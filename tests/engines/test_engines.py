"""The OpenVINO engine and the PyTorch engine."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openvino as ov
import pytest
import torch
from PIL import Image

from ocrcli.engines import Normalisation, Stage
from ocrcli.engines.openvino_engine import OpenVinoEngine
from ocrcli.engines.torch_engine import TorchEngine
from ocrcli.errors import InputError, WeightsError
from support import INPUTS

PIXELS = Normalisation((120, 125, 130), (60, 70, 80), bgr=True)


def engines():
    return OpenVinoEngine(2, 1, exact=True), TorchEngine("cpu", 2, exact=True)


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


@pytest.mark.fast
def test_pytorch_runs_one_pass_at_a_time():
    running, most = [], []

    class Slow(torch.nn.Module):
        def forward(self, x):
            running.append(1)
            time.sleep(0.01)
            most.append(len(running))
            running.pop()
            return x

    stages = {name: Stage({}, ()) for name in "ab"}
    networks = TorchEngine("cpu", 2, False).load_modules(
        "", lambda: dict.fromkeys("ab", (Slow(), ())), stages, "ab"
    )
    list(ThreadPoolExecutor(8).map(lambda name: networks[name](np.zeros(1)), "ab" * 8))
    assert most == [1] * 16


@pytest.mark.fast
@pytest.mark.parametrize(
    ("default", "exact", "used"),
    [
        (ov.Type.bf16, False, "bf16"),
        (ov.Type.bf16, True, "f32"),
        (ov.Type.f32, False, "f32"),
        (ov.Type.f16, False, "f32"),
    ],
)
def test_bfloat16_only_where_openvino_would_choose_it(default, exact, used, monkeypatch):
    properties = {"INFERENCE_PRECISION_HINT": default, "OPTIMIZATION_CAPABILITIES": ["BF16"]}
    monkeypatch.setattr(ov.Core, "get_property", lambda self, device, name: properties[name])
    assert OpenVinoEngine(1, 1, exact)._config["INFERENCE_PRECISION_HINT"] == used


def test_signals_are_handled_after_another_thread_has_freed_an_engine():
    code = """
import signal, threading, ocrcli
from ocrcli.engines.openvino_engine import OpenVinoEngine
engines = [OpenVinoEngine(1, 1, exact=False)]
(freeing := threading.Thread(target=engines.clear)).start()
freeing.join()
signal.signal(signal.SIGTERM, lambda *_: print("handled"))
signal.raise_signal(signal.SIGTERM)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "handled\n"
