"""Jobs whose pages are read in several processes."""

import signal
import subprocess

import pytest

from support import children_of, is_alive, ocr, start, wait_for, written

MODEL = ("-m", "dbnet:mini", "--device", "cpu")


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    for number in range(30):
        written([f"Parcel {number} left the depot"] * 6).save(folder / f"{number}.png")
    return folder


def test_many_cores_give_what_one_gives(pages):
    alone = ocr("spot", pages, *MODEL, "--threads", 1).stdout
    assert "Parcel 29 left the depot" in alone
    assert ocr("spot", pages, *MODEL, "--threads", 9).stdout == alone


def test_a_reader_that_dies_costs_only_its_pages(pages, tmp_path):
    arguments = ("spot", pages, *MODEL, "--threads", 8, "-o", tmp_path)
    with start(*arguments) as run:
        wait_for(lambda: children_of(run.pid, "ocrcli.reading.pool_child"))
        child = children_of(run.pid, "ocrcli.reading.pool_child")[0]
        # A second thread shows that it has started up, and by then it has been sent a page.
        wait_for(lambda: child.num_threads() > 1)
        child.kill()
        log = run.communicate(timeout=200)[1]
    assert 1 <= (lost := log.count("The process that was reading it ended")) <= 5
    assert len(list(tmp_path.glob("*.json"))) == 30 - lost
    assert f"{lost} done, {30 - lost} skipped" in ocr(*arguments).stderr


def test_readers_end_with_the_command(pages):
    with start("spot", pages, *MODEL, "--threads", 8, stdout=subprocess.DEVNULL) as run:
        wait_for(lambda: children_of(run.pid, "ocrcli.reading.pool_child"))
        (child,) = children_of(run.pid, "ocrcli.reading.pool_child")
        run.send_signal(signal.SIGKILL)
    wait_for(lambda: not is_alive(child))
