"""A job always ends, and leaves no process and no temporary file."""

import os
import shutil
import signal
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from ocrcli.inputs.decode import decode
from ocrcli.inputs.options import ReadOptions
from support import INPUTS, ROOT, SIGN, environment, is_alive, ocr, shade, start, wait_for

SLOW_PDF = ROOT / "tests/data/slow_to_render.pdf"

# OpenVINO imports NumPy from a C++ static initialiser. Pausing there lets a second thread run into it.
WIDEN_THE_RACE = """
import builtins, sys, time
real_import = builtins.__import__
def pausing(name, *arguments, **options):
    if name == "numpy" and "data_dispatcher" in sys._getframe(1).f_code.co_filename:
        time.sleep(0.5)
    return real_import(name, *arguments, **options)
builtins.__import__ = pausing
"""


def test_a_job_whose_threads_start_together(tmp_path):
    for name in "abc":
        shutil.copy(SIGN, tmp_path / f"{name}.jpg")
    run = ocr("spot", tmp_path, "-m", "dbnet:mini", "--threads", 3, before=WIDEN_THE_RACE, timeout=60)
    assert run.stdout.count("Bakery") == 9  # as a line, a word and a block


def test_threads_that_make_a_readers_first_call_together():
    code = f"""{WIDEN_THE_RACE}
import ocrcli, concurrent.futures
readers = [ocrcli.load("dbnet:mini") for _ in range(2)] * 2
pool = concurrent.futures.ThreadPoolExecutor(4)
print(*pool.map(lambda reader: len(reader.spot({str(SIGN)!r}).pages[0].regions), readers))
"""
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=environment(), timeout=60) == b"4 4 4 4\n"
    )


def test_decoding_on_many_threads_leaves_the_warning_filters_alone():
    def pages(_):
        return len(list(decode(INPUTS / "g4_three_pages.tif", ReadOptions())))

    pages(0)
    before = list(warnings.filters)
    assert set(ThreadPoolExecutor(8).map(pages, range(24))) == {3}
    assert warnings.filters == before


def test_a_decoder_that_stalls_costs_one_file(tmp_path):
    shutil.copy(SLOW_PDF, tmp_path / "a.pdf")
    for value in range(4):
        shade(tmp_path / f"b{value}.png", value)
    impatient = "import ocrcli.inputs.isolated as module; module.PAGE_SECONDS = 5"
    run = ocr("spot", tmp_path, "-m", "shade", "--threads", 1, before=impatient, code=1)
    assert "a.pdf: A page was still not decoded after 5 seconds" in run.stderr
    assert "4 done, 0 skipped, 1 failed" in run.stderr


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
