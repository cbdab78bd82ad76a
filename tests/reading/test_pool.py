"""Jobs whose pages are read in several processes."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import numpy as np
import psutil
import pytest

from ocrcli.errors import InputError, WeightsError
from ocrcli.inputs.isolated import Decoders
from ocrcli.inputs.options import ReadOptions
from ocrcli.processes.remote import Remote
from support import INPUTS, is_alive, ocr, start, wait_for, written

MODEL = ("-m", "dbnet:mini", "--device", "cpu")


def children_of(pid, module):
    found = []
    for child in psutil.Process(pid).children():
        with suppress(psutil.Error):
            found += [child] * (module in child.cmdline())
    return found


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    for number in range(30):
        written([f"Parcel {number} left the depot"] * 6).save(folder / f"{number}.png")
    return folder


@pytest.fixture
def evaluate():
    """`eval`, in a child."""
    yield Remote(partial(eval, "eval"), threads=2)
    for child in children_of(os.getpid(), "ocrcli.processes.remote"):
        child.kill()


def test_many_cores_give_what_one_gives(pages):
    alone = ocr("spot", pages, *MODEL, "--threads", 1).stdout
    assert "Parcel 29 left the depot" in alone
    assert ocr("spot", pages, *MODEL, "--threads", 9).stdout == alone


def test_a_reader_that_dies_costs_only_its_pages(pages, tmp_path):
    arguments = ("spot", pages, *MODEL, "--threads", 8, "-o", tmp_path)
    with start(*arguments) as run:
        wait_for(lambda: children_of(run.pid, "ocrcli.processes.remote"))
        child = children_of(run.pid, "ocrcli.processes.remote")[0]
        # A second thread shows that it has started up, and by then it has been sent a page.
        wait_for(lambda: child.num_threads() > 1)
        child.kill()
        log = run.communicate(timeout=200)[1]
    assert 1 <= (lost := log.count("The process that was reading it ended")) <= 5
    assert len(list(tmp_path.glob("*.json"))) == 30 - lost
    assert f"{lost} done, {30 - lost} skipped" in ocr(*arguments).stderr


def test_readers_end_with_the_command(pages):
    with start("spot", pages, *MODEL, "--threads", 8, stdout=subprocess.DEVNULL) as run:
        wait_for(lambda: children_of(run.pid, "ocrcli.processes.remote"))
        (child,) = children_of(run.pid, "ocrcli.processes.remote")
        run.send_signal(signal.SIGKILL)
    wait_for(lambda: not is_alive(child))


@pytest.mark.fast
def test_each_thread_gets_its_own_answer(evaluate):
    arrays = [np.full(300_000, number) for number in range(12)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda array: evaluate("x.mean()", {"x": array}), arrays)) == list(range(12))


@pytest.mark.fast
@pytest.mark.parametrize(
    ("code", "error", "message"),
    [
        ("1 / 0", InputError, "ZeroDivisionError"),
        ("exec('raise error')", WeightsError, "Cut off"),
        ("lambda: 'no pickle holds this'", InputError, "ended"),
        ("__import__('os').abort()", InputError, "ended"),
    ],
)
def test_a_fault_fails_one_call(evaluate, code, error, message):
    with pytest.raises(error, match=message):
        evaluate(code, {"error": WeightsError("Cut off.")})
    assert evaluate("print('noise') or 7", {}) == 7


@pytest.mark.fast
def test_a_child_that_stalls_is_given_up_even_while_it_is_sent_a_page(evaluate, monkeypatch):
    assert evaluate("1", {}) == 1
    (child,) = children_of(os.getpid(), "ocrcli.processes.remote")
    child.suspend()
    with monkeypatch.context() as patch, pytest.raises(InputError, match="no answer for 1 seconds"):
        patch.setattr("ocrcli.processes.remote.CALL_SECONDS", 1)
        evaluate("x.size", {"x": np.zeros(1_000_000)})
    assert evaluate("7", {}) == 7


@pytest.mark.fast
def test_a_childs_standard_input_is_not_the_pipe_that_it_waits_on(evaluate):
    assert os.path.samestat(evaluate("__import__('os').fstat(0)", {}), os.stat(os.devnull))


@pytest.mark.fast
def test_only_a_file_of_several_pages_holds_its_decoder():
    def count():
        return len(set(children_of(os.getpid(), "ocrcli.inputs.isolated")) - before)

    before = set(children_of(os.getpid(), "ocrcli.inputs.isolated"))
    decode = Decoders(1)
    files = [
        decode(INPUTS / name, ReadOptions()) for name in ("plain.png", "scan_three_pages.pdf", "plain.png")
    ]
    assert [(next(file).page_count, count()) for file in files] == [(1, 1), (3, 1), (1, 2)]
    for child in set(children_of(os.getpid(), "ocrcli.inputs.isolated")) - before:
        child.kill()
