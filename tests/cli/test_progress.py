import pytest

from ocrcli.batch.finding import Input
from ocrcli.cli import progress

pytestmark = pytest.mark.fast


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
