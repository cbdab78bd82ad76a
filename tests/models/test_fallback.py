"""The built-in variant answers where the default can't be fetched."""

import json
import shutil

import pytest

import ocrcli
from hub_server import serving
from ocrcli.models import zoo
from ocrcli.models.choice import ModelChoice
from ocrcli.plugin import Task
from ocrcli.weights.description import ASCII, alphabet_in
from ocrcli.weights.store import cached_path
from ocrcli.writing.languages import missing_letters
from support import INPUTS, ROOT, SIGN, SIGN_LINES, ocr, texts

MINI_FOLDER = ROOT / "plugins/ocrcli_dbnet/mini"


@pytest.mark.parametrize(
    ("arguments", "used", "wanted"),
    [
        (["detect"], "auto:mini", "auto:full"),
        (["spot", "--lang", "en-GB"], "auto:mini", "auto:full"),
        (["spot", "-m", "dbnet"], "dbnet:mini", "dbnet:small"),
        (["spot", "--model", "abcnetv2"], "abcnetv2:mini", "abcnetv2:totaltext"),
    ],
)
def test_one_short_line_names_it_and_says_how_to_get_the_better_one(arguments, used, wanted):
    with serving({}) as hub:
        hub.status, hub.files = 403, {"inference.onnx": b""}
        run = ocr(*arguments, SIGN, "-q", env={"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": None})
    (line,) = run.stderr.splitlines()
    assert all(part in line for part in (used, f"ocr models pull {wanted}"))
    assert len(line) < 120
    assert json.loads(run.stdout)["model"] == used


@pytest.mark.parametrize(
    "arguments",
    [
        ["spot", SIGN, "-m", "dbnet:small"],
        ["spot", SIGN, "--lang", "zh"],
        ["spot", SIGN, "--weights", SIGN],
        ["eval", INPUTS.parent / "released/job"],
        ["export", "-o", "x"],
        ["models", "pull", "dbnet"],
    ],
)
def test_these_never_fall_back(arguments, tmp_path):
    run = ocr(*arguments, code=3, cwd=tmp_path)
    assert "Can't fetch" in run.stderr
    assert not run.stdout


def test_a_language_in_latin_script_is_read_and_the_missing_letters_are_named():
    run = ocr(SIGN, "-l", "deu+fra+pl+ces")
    assert run.stdout.splitlines()[0] == SIGN_LINES[0]
    alphabet = alphabet_in(cached_path(zoo.find("dbnet:mini").variant.files["dbnet.json"]))
    named = run.stderr.partition("lacks these letters of 'deu+fra+pl+ces':")[2].split()
    assert named == missing_letters("de+fr+pl+cs", alphabet)


@pytest.mark.parametrize(
    ("alphabet", "notices"),
    [("äöüÄÖÜß", []), ("\u0308ß", []), ("äöüÄ", ["dbnet:trained lacks these letters of 'deu': ß Ö Ü"])],
)
def test_the_missing_letters_come_from_the_models_own_alphabet(alphabet, notices, tmp_path):
    (tmp_path / "dbnet.json").write_text(json.dumps({"alphabet": ASCII + alphabet}))
    said = []
    ModelChoice("dbnet:mini", Task.SPOT, "deu", "cpu", weights=tmp_path).resolve(print, said.append)
    assert said == notices


def test_each_language_of_the_default_model_but_chinese_and_japanese_has_a_stand_in():
    default, built_in = (zoo.find(name).variant for name in ("dbnet", "dbnet:mini"))
    assert set(default.languages) - built_in.accepted_languages == {"ja", "zh"}


def test_a_wrong_hash_is_an_error(tmp_path):
    with serving({"inference.onnx": b"something else"}) as hub:
        env = {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": None, "HF_HOME": tmp_path}
        assert "SHA-256 differs" in ocr("detect", SIGN, env=env, code=3).stderr
    next(tmp_path.rglob("snapshots/*")).joinpath("inference.onnx").write_text("damaged")
    assert "SHA-256 differs" in ocr("detect", SIGN, env={"HF_HOME": tmp_path}, code=3).stderr


def test_better_weights_redo_the_files_and_a_stand_in_does_not(weights_dir, tmp_path):
    (tmp_path / "in").mkdir()
    shutil.copy(INPUTS / "plain.png", tmp_path / "in")

    def job(*options):
        summary = ocr("spot", "in", "-o", "out", *options, cwd=tmp_path).stderr.splitlines()[-1]
        return summary[:6], json.loads((tmp_path / "out/plain.png.json").read_text())["model"]

    assert job() == ("1 done", "auto:mini")
    assert job() == ("0 done", "auto:mini")
    assert job("--weights-dir", weights_dir) == ("1 done", "auto:full")
    assert job() == ("0 done", "auto:full")
    assert job("-m", "auto:mini") == ("1 done", "auto:mini")


def test_python_gets_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.warns(ocrcli.FallbackWarning, match="auto:mini") as caught:
        document = ocrcli.load().spot(SIGN.read_bytes())
    assert caught[0].filename == __file__
    assert (document.model, texts(document.pages[0])) == ("auto:mini", SIGN_LINES)
    with pytest.raises(ocrcli.WeightsError):
        ocrcli.load("dbnet:small")


def test_rays_workers_use_the_same_model_and_a_gpu_only_if_it_works():
    env = {"RAY_OVERRIDE_RESOURCES": '{"CPU": 2, "GPU": 1}', "CUDA_VISIBLE_DEVICES": "99"}
    run = ocr("spot", SIGN, INPUTS / "plain.png", "--ray", "local", "-l", "pl", env=env)
    assert [json.loads(line)["model"] for line in run.stdout.splitlines()] == ["auto:mini"] * 2
    assert (run.stderr.count("Using the built-in"), run.stderr.count("Using the CPU")) == (1, 0)
    run = ocr("spot", SIGN, INPUTS / "plain.png", "--ray", "local", "--weights", MINI_FOLDER, env=env)
    assert run.stderr.count("Using the CPU") == 1
    assert "A worker says" not in run.stderr
