import dataclasses
import io
import json
import pickle

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

import ocrcli
from support import INPUTS, ROOT, ocr, texts, written

LINES = ["The porter sorted the jars", "Seven were left by the door"]
PAGES = INPUTS / "g4_three_pages.tif"


@pytest.fixture
def picture(tmp_path):
    written(LINES).save(tmp_path / "a.png")
    return tmp_path / "a.png"


def test_bytes_and_open_files_are_read(reader, picture):
    data = picture.read_bytes()
    with picture.open("rb") as file:
        sources = data, bytearray(data), memoryview(data), io.BytesIO(data), file, Image.open(picture)
        assert {reader.spot(source).text for source in sources} == {"\n".join(LINES) + "\n"}
    with picture.open() as file, pytest.raises(ocrcli.InputError, match="mode 'rb'"):
        reader.spot(file)


@pytest.mark.parametrize(("pages", "indices"), [([3, 1], [0, 2]), (2, [1]), (range(2, 4), [1, 2])])
def test_pages_may_be_numbers(reader, pages, indices):
    assert [page.index for page in reader.detect(PAGES, pages=pages).pages] == indices


@pytest.mark.parametrize("options", [{"pages": [0]}, {"pages": [-1]}, {"pages": []}, {"crop": (1, 2, 3)}])
def test_wrong_options_are_refused(reader, options):
    with pytest.raises(ocrcli.UsageError):
        reader.spot(PAGES, **options)


def test_many_come_in_order_past_a_bad_one(reader):
    sources = [written([f"Crate number {n}"]) for n in range(10, 22)]
    results = list(reader.spot_many([*sources[:3], b"no picture", *sources[3:]]))
    assert isinstance(results.pop(3), ocrcli.InputError)
    assert [result.text for result in results] == [f"Crate number {n}\n" for n in range(10, 22)]


@pytest.mark.parametrize("suffix", ["json", "jsonl", "txt", "md", "csv", "tsv", "hocr", "pdf", "png"])
def test_save_writes_what_the_command_does(reader, weights_dir, suffix, tmp_path):
    source = ROOT / "tests/data/cases/turned_headers.png"
    reader.spot(source).save(tmp_path / f"api.{suffix}")
    ocr("spot", source, "-o", tmp_path / f"command.{suffix}", "--weights-dir", weights_dir, "--device", "cpu")
    assert (tmp_path / f"api.{suffix}").read_bytes() == (tmp_path / f"command.{suffix}").read_bytes()


def test_every_format_comes_in_memory(reader, picture, tmp_path):
    document = reader.spot(picture)
    for name in ("json", "jsonl", "txt", "md", "tsv", "hocr", "jpg", "png"):
        document.save(tmp_path / f"saved.{name}")
        assert document.to_bytes(name) == (tmp_path / f"saved.{name}").read_bytes()
    assert document.to_bytes("text").decode() == document.text
    with pytest.warns(ocrcli.NoticeWarning, match="no table"):
        assert document.to_bytes("csv") == b""
    assert Image.open(io.BytesIO(document.to_bytes("image"))).format == "JPEG"
    assert (
        PdfReader(io.BytesIO(document.to_bytes("pdf"))).pages[0].extract_text().split()
        == document.text.split()
    )
    for result, name in ((document, "word"), (several := reader.detect(PAGES), "png"), (several, "text")):
        with pytest.raises(ocrcli.UsageError):
            result.to_bytes(name)


def test_a_words_box_crops_it(reader, picture):
    words = reader.spot(picture).pages[0].words
    assert [word.text for word in words] == " ".join(LINES).split()
    assert (words[1].line, words[-1].line) == (0, 1)
    assert reader.spot(Image.open(picture).crop(words[1].box)).text == "porter\n"


def test_save_never_overwrites_its_input_or_uses_a_changed_one(reader, picture):
    document = reader.spot(picture)
    with pytest.raises(ocrcli.UsageError, match="overwrite"):
        document.save(picture)
    written(["Another page"]).save(picture)
    with pytest.raises(ocrcli.InputError, match="has changed"):
        document.save(picture.with_suffix(".pdf"))


def test_a_result_is_plain_data_that_a_notebook_can_show(reader):
    document = reader.spot(np.asarray(written(LINES)))
    assert Image.open(io.BytesIO(document._repr_jpeg_())).format == "JPEG"
    assert list(json.loads(json.dumps(dataclasses.asdict(document)))) == ["source", "model", "pages"]
    copy = pickle.loads(pickle.dumps(document))
    assert (copy, copy.markdown, copy._repr_jpeg_()) == (document, document.markdown, None)
    with pytest.raises(dataclasses.FrozenInstanceError):
        document.pages[0].width = 1


def test_a_reader_shows_only_what_is_documented(reader):
    assert {name for name in dir(reader) if name[0] != "_"} == {"detect", "prepare", "spot", "spot_many"}


def test_a_crop_keeps_the_pages_coordinates(reader, picture):
    whole, part = (reader.spot(picture, crop=crop).pages[0] for crop in (None, (10, 70, 900, 60)))
    assert (texts(part), part.width) == (LINES[1:], whole.width)
    np.testing.assert_allclose(part.regions[0].polygon, whole.regions[1].polygon, atol=5)
    with pytest.raises(ocrcli.InputError, match="outside"):
        reader.spot(picture, crop=(5000, 0, 10, 10))
