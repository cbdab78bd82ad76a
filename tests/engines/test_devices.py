"""The choice of device and threads, with stand-ins for GPUs."""

import pytest
import torch

from ocrcli.engines import devices
from ocrcli.engines.devices import usable_cores
from ocrcli.errors import DeviceError


@pytest.fixture
def useless_gpu(monkeypatch):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available")

    monkeypatch.setattr(devices, "_NVIDIA_DRIVERS", (__file__,))
    monkeypatch.setattr(devices, "_torch_has_cuda", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", no_kernel)


@pytest.mark.fast
def test_a_gpu_that_runs_no_kernel(useless_gpu):
    said = []
    assert devices.choose_device("auto", None, "auto", said.append).name == "cpu"
    assert "Using the CPU" in said[0]
    assert "no kernel image" in said[0]
    with pytest.raises(DeviceError, match="no kernel image"):
        devices.choose_device("cuda", None, "auto", said.append)


@pytest.mark.fast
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
