"""The weights inside the package. No test here has a network or anything in its caches."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import ocrcli
from ocrcli.engines.torch_engine import TorchEngine
from ocrcli.errors import UsageError, WeightsError
from ocrcli.models import zoo
from ocrcli.plugin import Task, Weights
from ocrcli.training.labelled import pixels_of
from ocrcli.weights.store import cached_path, gather
from support import EXPECTED, INPUTS, ROOT, SIGN, SIGN_LINES, executor_of, model_of, ocr, texts, written

pytestmark = pytest.mark.fast

NO_TORCH = "import sys; sys.modules['torch'] = None"
MINIS = ["dbnet:mini", "abcnetv2:mini"]


def test_dbnet_reads_plain_print_without_torch():
    run = ocr("spot", INPUTS / "plain.png", "-m", "dbnet:mini", "-f", "text", before=NO_TORCH)
    assert run.stdout.splitlines() == EXPECTED["plain.png"]["pages"][0]
    assert not run.stderr


@pytest.mark.parametrize("model", MINIS)
def test_the_curved_sign(model):
    run = ocr("spot", SIGN, "-m", model, "-f", "text", before=NO_TORCH)
    assert list(filter(None, run.stdout.splitlines())) == SIGN_LINES


@pytest.mark.parametrize("model", MINIS)
def test_the_state_and_its_export_are_one_model_on_either_engine(model):
    reader, image = ocrcli.load(model, device="cpu", precision="f32"), pixels_of(SIGN)
    state = Weights(
        {k: v for k, v in executor_of(reader).chosen.weights.files.items() if not k.endswith(".onnx")}, {}, {}
    )
    expected = sorted(model_of(reader).spot(image), key=lambda region: region.text or "")
    for weights in (state, executor_of(reader).chosen.weights):
        found = zoo.find(model).plugin.load(weights, Task.SPOT, TorchEngine("cpu", 2, exact=True)).spot(image)
        found = sorted(found, key=lambda region: region.text or "")
        assert [region.text for region in found] == [region.text for region in expected]
        np.testing.assert_allclose([r.score for r in found], [r.score for r in expected], atol=0.01)


@pytest.mark.parametrize("model", MINIS)
def test_detection_alone_and_a_blank_page(model):
    reader = ocrcli.load(model, device="cpu")
    assert len(reader.detect(SIGN).pages[0].regions) >= 4
    assert not reader.spot(np.full((300, 400), 255, np.uint8)).pages[0].regions


@pytest.mark.parametrize("model", MINIS)
@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_page(model, degrees):
    image = Image.open(INPUTS / "plain.png").rotate(degrees, expand=True)
    (page,) = ocrcli.load(model, device="cpu").spot(image).pages
    assert " ".join(texts(page)).startswith("The gardener sorted 60 brass hinges The painter")


@pytest.mark.parametrize("model", MINIS)
@pytest.mark.parametrize("degrees", [90, 270])
def test_a_sideways_page_is_detected_as_an_upright_one_is(model, degrees):
    reader, image = ocrcli.load(model, device="cpu"), Image.open(INPUTS / "plain.png")
    upright, sideways = (reader.detect(image.rotate(each, expand=True)).pages[0] for each in (0, degrees))
    assert len(sideways.regions) == pytest.approx(len(upright.regions), rel=0.15)
    assert sideways.rotation % 180 == pytest.approx(90, abs=3)


def test_they_are_listed_as_built_in_and_are_no_default():
    listed = {model["name"]: model for model in json.loads(ocr("models", "--json").stdout)}
    assert all(listed[name]["downloaded"] and not listed[name]["default"] for name in MINIS)
    assert ocr("models", env={"PYTHONPATH": None}).stdout.count("built in") == 4


def test_another_script_is_refused():
    with pytest.raises(UsageError, match="can't read the language 'zh'"):
        zoo.find("dbnet:mini", "zh")


def test_a_damaged_file_is_reported_and_not_deleted():
    variant = zoo.find("dbnet:mini").variant
    file = replace(variant.files["detector.onnx"], sha256="0" * 64)
    with pytest.raises(WeightsError, match="Reinstall"):
        gather(replace(variant, files={"detector.onnx": file}), Task.SPOT, None, None, print)
    assert cached_path(file).is_file()


def test_one_file_of_a_run_never_mixes_with_the_built_in_ones(tmp_path):
    for name in ("model.safetensors", "dbnet.json"):
        shutil.copy(ROOT / "plugins/ocrcli_dbnet/mini" / name, tmp_path)
    reader = ocrcli.load("dbnet:mini", weights=tmp_path / "model.safetensors")
    assert {path.parent for path in executor_of(reader).chosen.weights.files.values()} == {tmp_path}
    with pytest.raises(WeightsError, match="is one file"):
        ocrcli.load("dbnet:mini", weights=tmp_path / "dbnet.json")
    assert "name its plugin" in ocr("spot", SIGN, "-m", "abcnetv2", "--weights", tmp_path, code=3).stderr


def test_abcnet_reads_an_upside_down_word_on_an_upright_page():
    image = written(["FRESH BREAD", "EVERY MORNING", "SINCE TODAY"], 48, canvas=(640, 420))
    image.paste(written(["BAKERY"], 48).rotate(180), (200, 280))
    (page,) = ocrcli.load("abcnetv2:mini", device="cpu").spot(image).pages
    assert set(texts(page)) == {"FRESH", "BREAD", "EVERY", "MORNING", "SINCE", "TODAY", "BAKERY"}
    assert page.rotation == pytest.approx(0, abs=3)
