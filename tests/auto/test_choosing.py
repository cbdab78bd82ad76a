"""Which of the default's parts reads a page."""

import numpy as np
import pytest
from PIL import Image

import ocrcli
from ocrcli.engines.openvino_engine import OpenVinoEngine
from support import SIGN, SIGN_LINES, in_noto, texts, written

LETTER = ["Dear Ms Varga,", "The parcel left on Monday."]


@pytest.fixture
def loaded(monkeypatch):
    """The paths of the networks that have been compiled."""
    paths, load = [], OpenVinoEngine.load

    def spy(engine, path, **options):
        paths.append(path.as_posix())
        return load(engine, path, **options)

    monkeypatch.setattr(OpenVinoEngine, "load", spy)
    return paths


def test_clean_print_loads_neither_the_spotter_nor_the_heavy_model(weights_dir, loaded):
    document = ocrcli.load(weights_dir=weights_dir).spot(written(LETTER))
    assert (document.model, texts(document.pages[0])) == ("auto:full", LETTER)
    assert loaded and not [path for path in loaded if "Paddle" in path or "abcnet" in path]


def test_chinese_is_read_on_its_own_page_and_within_a_latin_one(reader):
    assert texts(reader.spot(in_noto(["今天的会议改到下午三点"])).pages[0]) == ["今天的会议改到下午三点"]
    mixed = [*LETTER * 5, "请在下午三点以前回复", *LETTER * 2]
    assert texts(reader.spot(in_noto(mixed)).pages[0]) == mixed


@pytest.mark.parametrize("turns", [0, 1])
def test_without_the_hub_a_photo_of_a_sign_gives_lines(turns):
    picture = np.rot90(np.array(Image.open(SIGN).convert("RGB")), turns).copy()
    assert texts(ocrcli.load("auto:mini").spot(picture).pages[0]) == SIGN_LINES


def test_a_page_reads_the_same_whatever_came_before(weights_dir, reader):
    reader.spot(SIGN)
    assert (
        reader.spot(written(LETTER)).pages == ocrcli.load(weights_dir=weights_dir).spot(written(LETTER)).pages
    )


def test_a_photo_with_chinese_keeps_it_and_has_its_latin_words_spotted(weights_dir, loaded):
    picture = Image.open(SIGN).convert("RGB")
    board = in_noto(chinese := ["欢迎光临本店", "请勿在此停车", "营业时间九点开始"])
    picture.paste(board := board.crop(board.point(lambda value: 255 - value).getbbox()), (10, 10))
    found = texts(ocrcli.load(weights_dir=weights_dir).spot(picture).pages[0])
    assert set(chinese + SIGN_LINES) <= set(found)
    assert all(any(name in path for path in loaded) for name in ("small_det", "abcnet"))
