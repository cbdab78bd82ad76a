"""Decoders in child processes."""

import os
import shutil
import signal

import numpy as np
import pytest

from ocrcli.errors import InputError
from ocrcli.inputs.decode import decode
from ocrcli.inputs.isolated import ChildDecoders
from ocrcli.inputs.options import ReadOptions
from support import INPUTS, ROOT, children_of, is_alive, ocr, shade, wait_for

THREE_PAGES = INPUTS / "scan_three_pages.pdf"
SLOW_PDF = ROOT / "tests/data/slow_to_render.pdf"


@pytest.fixture
def new_children():
    """Lists the decoders that the test has started."""

    def listed():
        return set(children_of(os.getpid(), "ocrcli.inputs.isolated")) - before

    before = set(children_of(os.getpid(), "ocrcli.inputs.isolated"))
    yield listed
    for child in listed():
        child.kill()


@pytest.mark.fast
def test_only_a_file_of_several_pages_holds_its_decoder(new_children):
    decoders = ChildDecoders(1)
    files = [
        decoders(path, ReadOptions()) for path in (INPUTS / "plain.png", THREE_PAGES, INPUTS / "plain.png")
    ]
    assert [(next(file).page_count, len(new_children())) for file in files] == [(1, 1), (3, 1), (1, 2)]


@pytest.mark.fast
def test_a_decoder_that_crashes_costs_one_file(new_children):
    decoders = ChildDecoders(1)
    next(crashing := decoders(THREE_PAGES, ReadOptions()))
    (child,) = new_children()
    child.send_signal(signal.SIGSEGV)
    wait_for(lambda: not is_alive(child))
    with pytest.raises(InputError, match="crashed the decoder"):
        list(crashing)
    (page,), (expected,) = (each(INPUTS / "plain.png", ReadOptions()) for each in (decoders, decode))
    np.testing.assert_array_equal(page.pixels, expected.pixels)


@pytest.mark.fast
def test_a_file_that_is_left_unfinished_gives_no_page_to_the_next(new_children):
    decoders = ChildDecoders(1)
    next(unfinished := decoders(THREE_PAGES, ReadOptions()))
    unfinished.close()
    assert [page.index for page in decoders(THREE_PAGES, ReadOptions())] == [0, 1, 2]


def test_spare_decoders_are_released_and_the_next_file_needs_no_new_one(new_children):
    decoders = ChildDecoders(1)
    files = [decoders(THREE_PAGES, ReadOptions()) for _ in range(2)]
    assert [[page.index for page in pages] for pages in zip(*files, strict=True)] == [[0, 0], [1, 1], [2, 2]]
    assert len(new_children()) == 2
    decoders.release_spare()
    wait_for(lambda: len(new_children()) == 1)
    kept = new_children()
    assert (len(list(decoders(THREE_PAGES, ReadOptions()))), new_children()) == (3, kept)


def test_a_decoder_that_stalls_costs_one_file(tmp_path):
    shutil.copy(SLOW_PDF, tmp_path / "a.pdf")
    for value in range(4):
        shade(tmp_path / f"b{value}.png", value)
    impatient = "import ocrcli.inputs.isolated as module; module.PAGE_SECONDS = 5"
    run = ocr("spot", tmp_path, "-m", "shade", "--threads", 1, before=impatient, code=1)
    assert "a.pdf: A page was still not decoded after 5 seconds" in run.stderr
    assert "4 done, 0 skipped, 1 failed" in run.stderr
