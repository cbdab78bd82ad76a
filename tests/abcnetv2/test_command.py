"""The original's final results, through the command line and through exports."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
from PIL import Image

from ocrcli_abcnetv2.loading import stages_of
from ocrcli_abcnetv2.model import AbcNet
from support import ocr

WITHOUT_OPENVINO = "import sys; sys.modules['openvino'] = None"
WITHOUT_TORCH = "import sys; sys.modules['torch'] = None"


def check(regions, case, read=True):
    golden, end = case.golden, case.settings.classes - 1
    wanted = np.flatnonzero(golden["scores"].astype(float).round(3) >= case.settings.min_score)
    curves = np.reshape([region["bezier"] for region in regions], (-1, 16))
    assert len(regions) == len(wanted) > 10
    compared = 0
    for index in wanted:
        distances = np.abs(curves - golden["beziers"][index].ravel()).max(axis=1)
        region = regions[distances.argmin()]
        assert distances.min() < 0.025  # the tolerance, and JSON's rounding
        assert region["score"] == pytest.approx(golden["scores"][index], abs=2.5e-4)
        ids = golden["ids"][index].tolist()
        length = ids.index(end) if end in ids else len(ids)
        if read and golden["id_margins"][index, : length + 1].min() >= 0.01:
            assert region["text"] == "".join((case.alphabet + "\ufffd")[i] for i in ids[:length])
            assert bool(region.get("truncated")) == (end not in ids)
            probabilities = np.exp(golden["id_log_probs"][index, : max(length, 1)])
            assert region["text_score"] == pytest.approx(probabilities.mean(), abs=1e-2)
            compared += 1
    assert compared > len(wanted) / 3 if read else not any("text" in region for region in regions)


def regions_of(run):
    return json.loads(run.stdout)["pages"][0]["regions"]


@pytest.mark.parametrize("engine", [WITHOUT_TORCH, WITHOUT_OPENVINO], ids=["openvino", "pytorch"])
@pytest.mark.parametrize("variant", ["totaltext", "ctw1500", "icdar2015", "rects"])
def test_final_results(seeded, golden_data, variant, engine):
    case = seeded(variant)
    options = "-m", f"golden:{variant}", "--weights", case.checkpoint, "--precision", "f32", "--device", "cpu"
    check(
        regions_of(ocr("spot", golden_data / "golden/input.png", *options, env=case.env, before=engine)), case
    )


def test_detect_reads_nothing_and_a_thin_image_is_no_trouble(seeded, golden_data, tmp_path):
    case = seeded("totaltext")
    options = "-m", "golden", "--weights", case.checkpoint, "--precision", "f32"
    check(
        regions_of(ocr("detect", golden_data / "golden/input.png", *options, env=case.env)), case, read=False
    )
    Image.open(golden_data / "golden/input.png").resize((900, 64)).save(tmp_path / "thin.png")
    assert (
        json.loads(ocr("spot", tmp_path / "thin.png", *options, env=case.env).stdout)["pages"][0]["height"]
        == 64
    )


@pytest.fixture(scope="module")
def export(seeded, tmp_path_factory):
    case, folder = seeded("totaltext"), tmp_path_factory.mktemp("export")
    ocr("export", "-m", "golden", "--weights", case.checkpoint, "-o", folder, env=case.env)
    return folder


@pytest.mark.parametrize("engine", [WITHOUT_TORCH, WITHOUT_OPENVINO], ids=["openvino", "pytorch"])
def test_an_export_runs_through_weights(export, seeded, golden_data, engine):
    options = "-m", "abcnetv2", "--weights", export, "--precision", "f32"
    check(
        regions_of(ocr("spot", golden_data / "golden/input.png", *options, before=engine)),
        seeded("totaltext"),
    )


def test_an_export_is_standard_onnx_that_onnx_runtime_runs(export, seeded, golden_data):
    def network(name):
        model = onnx.load(export / f"{name}.onnx")
        onnx.checker.check_model(model)
        assert {node.domain for node in model.graph.node} == {""}
        session = onnxruntime.InferenceSession(export / f"{name}.onnx")
        return lambda *inputs: session.run(
            None, dict(zip(stages_of(case.settings)[name].inputs, inputs, strict=True))
        )

    case = seeded("totaltext")
    model = AbcNet({name: network(name) for name in stages_of(case.settings)}, case.settings, case.alphabet)
    regions = model.spot(np.asarray(Image.open(golden_data / "golden/input.png").convert("RGB")))
    fields = "bezier", "score", "text", "text_score", "truncated"
    check([{field: getattr(region, field) for field in fields} for region in regions], case)


def test_a_wrong_checkpoint_is_named_with_its_first_mismatch(seeded, golden_data):
    run = ocr(
        "spot",
        golden_data / "golden/input.png",
        "-m",
        "abcnetv2",
        "--weights",
        seeded("rects").checkpoint,
        code=3,
    )
    assert "attention.embedding.weight has the shape (5463, 256), not (97, 256)" in run.stderr


def test_the_terms_are_shown_in_the_list_and_before_a_download():
    assert "non-commercial" in ocr("models").stdout
    assert "non-commercial use only" in ocr("models", "pull", "abcnetv2", code=3).stderr
