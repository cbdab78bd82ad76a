import io
import sys

import pytest

from ocrcli.batch.finding import Input
from ocrcli.cli import progress
from support import wait_for

pytestmark = pytest.mark.fast

SHOW_CURSOR = "\x1b[?25h"


@pytest.mark.parametrize(
    ("done", "seconds", "status"),
    [(0, 50, "page 1/4"), (1, 50, "page 2/4, 50.0 s a page"), (4, 1, "page 4/4, 4.0 pages/s")],
)
def test_it_names_the_page_in_work_and_a_rate_that_is_not_zero(done, seconds, status, monkeypatch):
    monkeypatch.setattr(progress.time, "monotonic", iter([0, seconds]).__next__)
    shown = progress.Progress()
    shown.on_page(Input("a.pdf", "/a.pdf", "a.pdf"), done, 4)
    line = shown._status()
    monkeypatch.undo()
    assert line == f"0/? files, {status}"


@pytest.mark.parametrize("is_long", [False, True])
def test_only_a_long_job_shows_a_bar_and_the_cursor_comes_back(is_long, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(progress, "BAR_SECONDS", 0 if is_long else 3600)
    with progress.Progress().shown([Input("a.png", "/a.png", "a.png")], bar=True):
        wait_for(lambda: not is_long or "0/1 files" in terminal.getvalue())
    assert sys.stderr is terminal
    assert SHOW_CURSOR in terminal.getvalue() if is_long else not terminal.getvalue()
