"""Threads that load a model at the same moment."""

import shutil
import subprocess
import sys

from support import SIGN, environment, ocr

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
