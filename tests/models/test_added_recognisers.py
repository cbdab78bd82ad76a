"""Models that --recogniser names."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import ocrcli
from ocrcli.batch.provenance import Provenance
from ocrcli.errors import FetchError, PluginError, UsageError, WeightsError
from ocrcli.inputs.options import DEFAULTS
from ocrcli.models.choice import ModelChoice
from ocrcli.plugin import Task
from support import ROOT, SIGN, ocr, typed_pdf, written


@pytest.fixture(autouse=True)
def fakes(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tests/fakes")


def choice(*recognisers, model="auto:mini", task=Task.SPOT):
    return ModelChoice(model, task, device="cpu", recognisers=tuple(map(Path, recognisers)))


def chosen(*recognisers, **options):
    return choice(*recognisers, **options).resolve(print, print, fall_back=True)


def test_formulas_reach_markdown_and_json_and_are_offered_until_then(tmp_path):
    prose = b"(The sides of such a triangle are bound together by a simple rule) Tj"
    text = (b" 120 -30 Td (y = 2x + 7) Tj -120 -30 Td ").join([prose] * 3)
    page = typed_pdf(tmp_path / "a.pdf", b"BT /F 11 Tf 30 250 Td %b ET" % text)
    assert "add --recogniser formulas" in ocr("spot", page, "-m", "auto:mini").stderr
    options = (
        "-m",
        "auto:mini",
        "--recogniser",
        "sums",
        "-f",
        "json",
        "-f",
        "markdown",
        "-o",
        tmp_path / "out",
    )
    assert "--recogniser" not in ocr("spot", page, *options).stderr
    assert (tmp_path / "out/a.pdf.md").read_text().count("\n$$y=2x+7$$\n") == 2
    document = json.loads((tmp_path / "out/a.pdf.json").read_text())
    assert document["model"] == "auto:mini+sums:a"
    assert [block.get("latex") for block in document["pages"][0]["blocks"]][:2] == [None, "y=2x+7"]


def test_the_default_model_hands_its_doubtful_lines_on(monkeypatch):
    monkeypatch.setattr("ocrcli.lines.whole_lines.LEAST_SURE", 2)  # Every line is then in doubt.
    reader = ocrcli.load("auto:mini", device="cpu", recognisers=["ruler"])
    assert reader.spot(written(["lengthy 1", "Something else"], canvas=(600, 400))).text.split()[:2] == [
        "length",
        "1",
    ]


def test_a_job_is_redone_with_another_recogniser_and_a_stand_in_names_it():
    plain, added = (
        Provenance.of(chosen(*names, model="auto"), DEFAULTS) for names in ((), ["ruler", "sums"])
    )
    assert plain.digest != added.digest
    assert (added.model, added.stands_in_for) == ("auto:mini+ruler:a+sums:a", "auto:full+ruler:a+sums:a")


def test_a_name_is_no_path_unless_a_trained_folder_has_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "formulas").mkdir()
    assert choice("formulas", "trocr:printed").absolute() == choice("formulas", "trocr:printed")
    (tmp_path / "formulas/scripts.json").touch()
    assert choice("formulas").absolute() == choice(tmp_path / "formulas")


@pytest.mark.parametrize(
    ("names", "error", "message"),
    [
        (["trocr:cursive"], UsageError, "Choose from: handwritten, printed"),
        (["dbnet"], UsageError, "Give it as -m dbnet:small"),
        (["trocr:printed", "trocr:handwritten"], UsageError, "both read lines"),
        (["trcor"], WeightsError, "or a model from `ocr models`"),
        (["formulas"], FetchError, "CodeFormulaV2"),
    ],
)
def test_a_recogniser_that_can_not_be_had_is_an_error(names, error, message):
    with pytest.raises(error, match=message):
        chosen(*names)


def test_formulas_is_no_model_for_pages():
    with pytest.raises(UsageError, match="Give --recogniser formulas"):
        chosen(model="formulas")


def test_a_model_without_lines_refuses_a_line_reader():
    assert "doubtful lines" in ocr("spot", SIGN, "-m", "shade", "--recogniser", "ruler", code=2).stderr


def test_detection_fetches_no_recogniser():
    assert not chosen("trocr", "formulas", task=Task.DETECT).added


@pytest.mark.parametrize("wanted", [choice("formulas"), replace(choice(), model="trocr")])
def test_a_missing_extra_is_reported_before_any_download(wanted, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(PluginError, match=r'pip install "\.\[transformers\]"') as raised:
        wanted.resolve(pytest.fail, pytest.fail)
    assert raised.value.exit_code == 3
