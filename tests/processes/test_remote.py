"""Calls of a function in a child process."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from ocrcli.errors import InputError, WeightsError
from ocrcli.processes.remote import Program, Remote
from support import ROOT, children_of

pytestmark = pytest.mark.fast

EVAL = Program("evaluating_child", 600, InputError("It stalled."), InputError("It ended."))


@pytest.fixture
def evaluate(monkeypatch):
    """Runs `eval` in a child."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests/fakes"))
    yield Remote(EVAL, threads=2)
    for child in children_of(os.getpid(), EVAL.module):
        child.kill()


def test_each_thread_gets_its_own_answer(evaluate):
    arrays = [np.full(300_000, number) for number in range(12)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda array: evaluate("x.mean()", {"x": array}), arrays)) == list(range(12))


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


@pytest.mark.usefixtures("evaluate")
def test_a_child_that_stalls_is_given_up_even_while_it_is_sent_a_page():
    impatient = Remote(replace(EVAL, call_seconds=5), threads=2)
    assert impatient("1", {}) == 1
    (child,) = children_of(os.getpid(), EVAL.module)
    child.suspend()
    with pytest.raises(InputError, match="stalled"):
        impatient("x.size", {"x": np.zeros(1_000_000)})
    assert impatient("7", {}) == 7


def test_a_dead_child_fails_every_later_call_at_once(evaluate):
    (child := evaluate.child()).kill()
    with pytest.raises(InputError, match="ended"):
        child.submit("7", {}).result(timeout=5)


def test_a_childs_standard_input_is_not_the_pipe_that_it_waits_on(evaluate):
    assert os.path.samestat(evaluate("__import__('os').fstat(0)", {}), os.stat(os.devnull))


@pytest.mark.parametrize("shape", [(0, 3), (5, 3), (1500, 1000, 3)])
def test_an_array_comes_back_whole_and_can_be_changed(evaluate, shape):
    array = np.random.default_rng(0).integers(0, 255, shape, np.uint8)
    returned, turned = evaluate("x, x.T", {"x": array})
    returned += 1
    np.testing.assert_array_equal(returned, array + 1)
    np.testing.assert_array_equal(turned, array.T)
