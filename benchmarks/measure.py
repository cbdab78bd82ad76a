"""Time, memory and processor use of a command with all its children."""

import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from ocrcli.engines.devices import usable_cores

OCR = str(Path(sys.executable).with_name("ocr"))


@dataclass(frozen=True)
class Measurement:
    seconds: float
    megabytes: float  # peak of the processes' resident memory added up
    busy: float  # share of the machine's cores, in per cent
    output: bytes


def measure(
    command: Sequence[str | Path], environment: Mapping[str, str] | None = None, codes: Container[int] = (0,)
) -> Measurement:
    """An exit code that is not in `codes` ends the benchmark."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        psutil.cpu_percent()
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen(command, stdout=output, stderr=errors, env=environment)
        while process.returncode is None:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                peak = max(
                    peak, sum(each.memory_info().rss for each in (parent, *parent.children(recursive=True)))
                )
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.02 if time.perf_counter() - start < 3 else 0.2)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if process.returncode not in codes or b"Traceback" in errors.read():
            errors.seek(0)
            sys.exit(f"{command[0]} failed:\n{errors.read().decode()}")
        return Measurement(seconds, peak / 1e6, psutil.cpu_percent(), output.read())


@contextmanager
def serving() -> Iterator[tuple[str, int]]:
    """Run `ocr serve`, and yield its address and its process's id."""
    with subprocess.Popen([OCR, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        try:
            yield next(line for line in server.stderr if line.startswith("Serving")).split()[-1], server.pid
        finally:
            server.terminate()


def hardware() -> str:
    facts = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    name = re.search(r"model name\s*: (.*)", facts)
    flags = ("avx2", "avx512f", "avx512_vnni", "avx512_bf16", "amx_bf16")
    features = [flag for flag in flags if f" {flag}" in facts]
    return f"{name[1] if name else platform.processor()}, {usable_cores()} cores, {' '.join(features)}"
