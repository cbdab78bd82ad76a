"""Chooses the device, and the engine that serves it."""

import importlib.util
import math
import os
import platform
import re
import runpy
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

from ocrcli.engines.base import Engine, Int8
from ocrcli.errors import DeviceError, Notify, UsageError, describe

FEEDERS = 4  # processes that may share a GPU, since much of a page's work is done on the CPU
_X86 = ("x86_64", "amd64")
_NVIDIA_DRIVERS = ("/dev/nvidiactl", "/dev/dxg", "C:/Windows/System32/nvcuda.dll")  # Linux, WSL, Windows


@dataclass(frozen=True, slots=True)
class Device:
    name: str  # cpu, cuda, cuda:N or mps
    threads: int
    exact: bool  # float32 throughout
    int8: Int8 = "never"

    def start(self, streams: int) -> Engine:
        """An engine for `streams` calls at once."""
        if self.name == "cpu" and importlib.util.find_spec("openvino"):
            from ocrcli.engines.openvino_engine import OpenVinoEngine

            return OpenVinoEngine(self.threads, streams, self.exact, self.int8)
        from ocrcli.engines.torch_engine import TorchEngine

        return TorchEngine(self.name, self.threads, self.exact)


def choose_device(name: str, threads: int | None, precision: str, warn: Notify) -> Device:
    if precision not in ("auto", "f32", "int8"):
        raise UsageError(f"There is no precision '{precision}'.", "Choose auto, f32 or int8.")
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?|mps", name):
        raise UsageError(f"There is no device '{name}'.", "Choose auto, cpu, cuda, cuda:N or mps.")
    if threads is not None and threads < 1:
        raise UsageError("There must be at least one thread.")
    if precision == "int8":
        if name not in ("auto", "cpu") or not importlib.util.find_spec("openvino"):
            raise UsageError("int8 runs only on a CPU, with OpenVINO.", "Use --precision auto.")
        name = "cpu"
    if name == "auto":
        name = _likely_gpu() or "cpu"
        if name != "cpu" and (fault := fault_of(name)):
            warn(f"Using the CPU, since {fault}. --device cpu skips this check.")
            name = "cpu"
    elif name != "cpu" and (fault := fault_of(name)):
        raise DeviceError(
            f"{fault}.", "Check the driver and that this PyTorch build supports it, or use --device cpu."
        )
    usual: Int8 = "documents" if precision == "auto" and platform.machine().lower() in _X86 else "never"
    int8: Int8 = "always" if precision == "int8" else usual
    return Device(name, threads or usable_cores(), precision == "f32", int8)


def usable_cores(cgroups: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> int:
    """The cores that affinity and any container's CPU quota leave to this process."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    own = re.search(r"^0::/(.*)", membership.read_text(), re.MULTILINE) if membership.exists() else None
    group = Path(own[1] if own else "")
    limits = [[cgroups / level / "cpu.max"] for level in (group, *group.parents)]  # version 2
    limits.append([cgroups / "cpu/cpu.cfs_quota_us", cgroups / "cpu/cpu.cfs_period_us"])  # version 1
    for files in limits:
        if files[0].exists():
            quota, period = " ".join(file.read_text() for file in files).split()
            if quota.isdigit():
                cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


def fault_of(gpu: str) -> str | None:
    """Why a GPU can't be used. A card that PyTorch counts may still lack a driver or kernels."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):  # the warnings only repeat the error
            if gpu == "mps":
                present = torch.backends.mps.is_available()
            else:
                present = int(gpu.partition(":")[2] or 0) < torch.cuda.device_count()
            if not present:
                return f"PyTorch finds no device {gpu} on this machine"
            ones = torch.ones(1, 1, 4, 4, device=gpu)
            torch.conv2d(ones, ones).item()
    except Exception as error:  # the type depends on the build and the driver
        return f"PyTorch can't run on {gpu}: {describe(error)[:200]}"
    return None


def _likely_gpu() -> str | None:
    """Importing torch takes seconds, so it is asked only where a GPU is likely to repay that."""
    if any(map(os.path.exists, _NVIDIA_DRIVERS)) and _torch_has_cuda():
        return "cuda"
    return "mps" if sys.platform == "darwin" and not importlib.util.find_spec("openvino") else None


def _torch_has_cuda() -> bool:
    """Reads torch's version.py without importing torch. ROCm builds use the device name `cuda` too."""
    spec = importlib.util.find_spec("torch")
    if not (spec and spec.origin):
        return False
    versions = runpy.run_path(str(Path(spec.origin).with_name("version.py")))
    return bool(versions.get("cuda") or versions.get("hip"))
