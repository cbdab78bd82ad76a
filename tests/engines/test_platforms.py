"""Devices and operating systems that this machine may not have, played by stand-ins."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openvino as ov
import pytest
import torch

from ocrcli.engines import Stage, devices
from ocrcli.engines.onnx_layers import grid_sample
from ocrcli.engines.openvino_engine import OpenVinoEngine
from ocrcli.engines.torch_engine import TorchEngine
from ocrcli.errors import DeviceError
from ocrcli.nn.poolers.base import sample
from support import SIGN, ocr, shade

pytestmark = pytest.mark.fast


@pytest.fixture
def useless_gpu(monkeypatch):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available")

    monkeypatch.setattr(devices, "_NVIDIA_DRIVERS", (__file__,))
    monkeypatch.setattr(devices, "_torch_has_cuda", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", no_kernel)


def test_a_gpu_that_runs_no_kernel(useless_gpu):
    said = []
    assert devices.choose_device("auto", None, "auto", said.append).name == "cpu"
    assert "Using the CPU" in said[0]
    assert "no kernel image" in said[0]
    with pytest.raises(DeviceError, match="no kernel image"):
        devices.choose_device("cuda", None, "auto", said.append)


@pytest.mark.parametrize(
    ("versions", "asked"), [("cuda = hip = None", []), ("cuda = '13.0'", ["cuda"]), ("hip = '7.0'", ["cuda"])]
)
def test_a_driver_means_nothing_to_a_cpu_build_of_pytorch(versions, asked, tmp_path, monkeypatch):
    (tmp_path / "version.py").write_text(versions)
    monkeypatch.setattr(torch.__spec__, "origin", str(tmp_path / "__init__.py"))
    monkeypatch.setattr(devices, "_NVIDIA_DRIVERS", (__file__,))
    monkeypatch.setattr(devices, "fault_of", (tried := []).append)
    assert devices.choose_device("auto", None, "auto", pytest.fail).name == (asked or ["cpu"])[0]
    assert tried == asked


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


def test_on_windows_only_inputs_are_expanded(tmp_path):
    for name in ("a.jpg", "b[1].jpg", "b1.jpg", "in/c.jpg", "in/d.png"):
        shade(tmp_path / name, 1)
    windows = """
import os, sys, types, typer.core, ocrcli.cli.options
typer.core.os = types.SimpleNamespace(**vars(os) | {"name": "nt"})
ocrcli.cli.options.sys = types.SimpleNamespace(platform="win32")
"""
    arguments = "spot", "a*.jpg", "b[1].jpg", "in", "--include", "*.jpg", "--dry-run"
    assert ocr(*arguments, before=windows, cwd=tmp_path).stdout.split() == ["a.jpg", "b[1].jpg", "in/c.jpg"]


def test_only_results_reach_standard_output():
    chatty = """
import os, fake_plugins
def spot(self, image):
    print("a notice")
    os.system("echo from a child")
    return []
fake_plugins.Shade.spot = spot
"""
    run = ocr("spot", SIGN, "-m", "shade", before=chatty)
    assert json.loads(run.stdout)["model"] == "shade:a"
    assert run.stderr == f"a notice\nfrom a child\n{SIGN}: No text was found.\n"
