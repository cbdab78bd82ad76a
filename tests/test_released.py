"""What version 0.1.0 stored still opens."""

import json
import shutil

import numpy as np
import pytest
import safetensors.torch
import torch

import ocrcli
from ocrcli.engines.openvino_engine import OpenVinoEngine
from ocrcli.geometry.band import Band
from ocrcli.training.labelled import pixels_of
from ocrcli.weights.description import read_description
from ocrcli_dbnet.loading import _build
from ocrcli_dbnet.settings import Settings
from support import ROOT, SIGN, executor_of, model_of, ocr

RELEASED = ROOT / "tests/data/released"
FORMATS = ("-f", "json", "-f", "text", "-f", "pdf")


@pytest.fixture
def job(tmp_path):
    return shutil.copytree(RELEASED / "job", tmp_path / "job")


def test_its_results_are_scored(job):
    report = json.loads(ocr("eval", job, "--results", job / "results.jsonl", "--json").stdout)
    assert report["read"]["hmean"] == 100


def test_its_folder_is_redone_but_for_what_the_user_changed(job):
    (job / "out/a.png.txt").write_text("corrected")
    arguments = "spot", "in", "-m", "dbnet:mini", "-o", "out", *FORMATS
    assert "1 done, 0 skipped, 1 failed" in ocr(*arguments, cwd=job, code=1).stderr
    assert [(job / f"out/{name}.png.txt").read_text() for name in "ab"] == ["corrected", "Fresh bread\n"]
    assert "0 done, 1 skipped, 1 failed" in ocr(*arguments, cwd=job, code=1).stderr


def test_a_stand_in_does_not_replace_results_of_an_unknown_model(job):
    before = (job / "out/a.png.json").read_bytes()
    assert "may come from a better model" in ocr("detect", "in", "-o", "out", cwd=job, code=1).stderr
    assert (job / "out/a.png.json").read_bytes() == before


def test_its_training_run_goes_on(job, tmp_path):
    run = shutil.copytree(RELEASED / "run", tmp_path / "run")
    settings = "channels=4", "reader_channels=8", "crop=96", "heights=[16,30]"
    changes = [part for setting in settings for part in ("--set", setting)]
    ocr(
        "train", job / "labels.jsonl", "-o", run, "--recipe", "mini", "--steps", 3, "--synthetic", 0, *changes
    )
    history = (run / "history.jsonl").read_text()
    assert history.startswith((RELEASED / "run/history.jsonl").read_text())
    assert json.loads(history.splitlines()[-1])["step"] == 3
    old, new = (safetensors.torch.load_file(each / "model.safetensors") for each in (RELEASED / "run", run))
    assert old.keys() == new.keys()


def test_its_crnn_reads_as_it_did():
    image = pixels_of(RELEASED / "job/in/b.png")
    recogniser = model_of(ocrcli.load(weights=RELEASED / "export", precision="f32")).recogniser
    (reading,) = recogniser.read(image, [Band.over(image).grown(0, -len(image) / 4)])
    assert reading.text == "]Ve"  # it had two steps of training
    assert reading.scores == pytest.approx((0.01430, 0.01434, 0.01372), abs=2e-5)
    assert reading.positions == pytest.approx((-0.0363, 0.5179, 1.0542), abs=1e-4)


def test_its_export_is_its_run_and_is_not_named_after_the_default():
    assert json.loads(ocr("spot", SIGN, "--weights", RELEASED / "export").stdout)["model"] == "dbnet:trained"
    weights = executor_of(ocrcli.load(weights=RELEASED / "run")).chosen.weights
    modules = _build(weights, *read_description(weights.file("dbnet.json"), Settings))
    pixels = np.random.default_rng(0).integers(0, 256, (1, 96, 96, 3), np.uint8)
    for name, batch in (("detector", pixels), ("recogniser", pixels[:, :48])):
        (exported,) = OpenVinoEngine(1, 1, exact=True).load(RELEASED / f"export/{name}.onnx")(batch)
        with torch.no_grad():
            np.testing.assert_allclose(exported, modules[name][0](torch.tensor(batch)), atol=1e-4)
