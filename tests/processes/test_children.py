"""A job always ends, and leaves no process and no temporary file."""

import os
import signal
import sys

import psutil
import pytest

from support import INPUTS, ROOT, SIGN, is_alive, start, wait_for

SLOW_PDF = ROOT / "tests/data/slow_to_render.pdf"


def busy_child(run):
    wait_for(lambda: any(child.cpu_times().user > 0.8 for child in psutil.Process(run.pid).children()))
    return psutil.Process(run.pid).children()[0]


@pytest.mark.parametrize(
    ("number", "code"),
    [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGHUP, 129), (signal.SIGKILL, -9)],
)
def test_a_busy_decoder_ends_with_the_command(number, code):
    run = start("spot", SLOW_PDF, "-m", "shade")
    child = busy_child(run)
    run.send_signal(number)
    assert "Traceback" not in run.communicate()[1]
    assert run.returncode == code
    wait_for(lambda: not is_alive(child), 20)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a child must run to notice")
def test_a_frozen_decoder_ends_with_the_command():
    run = start("spot", SLOW_PDF, "-m", "shade")
    (child := busy_child(run)).suspend()
    run.kill()
    run.communicate()
    wait_for(lambda: not is_alive(child), 20)


@pytest.mark.parametrize(
    "arguments",
    [
        ["-", "-o", "pages.jpg"],  # a spooled input, and pictures that a worker thread has staged
        ["-", "-o", "out/", "-f", "image"],
        ["-", SIGN, "-o", "all.txt"],
    ],
)
def test_sigterm_leaves_no_temporary_file(arguments, tmp_path):
    (work := tmp_path / "work").mkdir()
    env = {"TMPDIR": work, "SHADE_SECONDS": 1, "SHADE_LOADS": tmp_path / "loads"}

    def files():
        return [name for *_, names in os.walk(work) for name in names if not name.endswith(".lock")]

    with (INPUTS / "g4_three_pages.tif").open("rb") as source:
        run = start("spot", *arguments, "-m", "shade", "--threads", 1, env=env, stdin=source, cwd=work)
    wait_for(lambda: (tmp_path / "loads").exists() and len(files()) > 1)
    run.terminate()
    run.communicate()
    assert (run.returncode, files()) == (143, [])
    assert not list(work.rglob("*.part*"))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_conversion_ends_with_the_command(number, tmp_path):
    run = start("spot", SIGN, "--weights", ROOT / "tests/data/released/run", env={"OCR_CACHE_DIR": tmp_path})

    def converters():
        return [p for p in psutil.Process(run.pid).children() if "onnx_export" in "".join(p.cmdline())]

    wait_for(converters)
    (child,) = converters()
    run.send_signal(number)
    run.communicate()
    wait_for(lambda: not is_alive(child), 20)
    assert not list(tmp_path.rglob("*.onnx"))
    assert number == signal.SIGKILL or not list(tmp_path.rglob("*.part*"))
