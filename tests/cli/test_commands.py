import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from PIL import Image

import ocrcli
from support import EXPECTED, INPUTS, SIGN, SIGN_LINES, command, environment, ocr, shade, texts

pytestmark = pytest.mark.fast

HEAVY = ("torch", "openvino", "cv2", "numpy", "PIL", "ray", "httpx2")


def forbidding(*modules):
    return f"import sys; sys.modules.update(dict.fromkeys({modules}))"


def test_spot_reads_a_curved_sign_without_torch(weights_dir):
    document = json.loads(
        ocr("spot", SIGN, "--weights-dir", weights_dir, "--device", "cpu", before=forbidding("torch")).stdout
    )
    assert (document["schema"], document["source"], document["model"]) == (1, str(SIGN), "auto:full")
    (page,) = document["pages"]
    assert (page["index"], page["width"], page["height"]) == (0, 900, 700)
    assert texts(page) == SIGN_LINES
    assert [len(region["polygon"]) > 4 for region in page["regions"]] == [True, False, False, True]
    assert [word["text"] for word in page["regions"][0]["words"]] == ["HARBOUR", "STREET"]


def test_detect_needs_only_the_detector_and_gives_no_text(weights_dir, tmp_path):
    shutil.copytree(weights_dir, tmp_path / "w", ignore=shutil.ignore_patterns("*_rec_*"))
    (page,) = json.loads(ocr("detect", SIGN, env={"OCR_WEIGHTS_DIR": tmp_path / "w"}).stdout)["pages"]
    assert [len(region["polygon"]) > 4 for region in page["regions"]] == [True, False, False, True]
    assert not {"text", "text_score", "words"} & page["regions"][0].keys()


def test_pytorch_serves_the_cpu_where_openvino_is_missing(weights_dir):
    run = ocr("spot", SIGN, "-f", "text", "--weights-dir", weights_dir, before=forbidding("openvino"))
    assert list(filter(None, run.stdout.splitlines())) == SIGN_LINES


def test_an_export_runs_through_weights(weights_dir, tmp_path):
    ocr("export", "-o", tmp_path / "x", "--weights-dir", weights_dir)
    run = ocr("spot", INPUTS / "plain.png", "-f", "text", "--weights", tmp_path / "x")
    assert run.stdout.splitlines() == EXPECTED["plain.png"]["pages"][0]
    assert ocrcli.load("dbnet:tiny", weights=tmp_path / "x").detect(SIGN).model == "dbnet:small"
    assert "in use" in ocr("export", "-o", tmp_path / "x", code=2).stderr


@pytest.mark.parametrize("arguments", [["--help"], ["spot", "--help"], ["models"], ["--version"]])
def test_light_commands_import_nothing_heavy(arguments):
    run = ocr(*arguments, before=forbidding(*HEAVY), env={"PYTHONPATH": None})
    assert {"--help": "Examples", "models": "dbnet:small", "--version": ocrcli.__version__}[
        arguments[-1]
    ] in run.stdout
    assert not run.stderr


def test_the_list_of_models_leads_with_the_default_and_what_is_ready():
    env = {"PYTHONPATH": None, "OCR_MODEL": "dbnet:tiny"}
    notice, _, default, *others, _ = ocr("models", env=env).stdout.splitlines()
    assert (notice, default.split()[0]) == (
        "The default is dbnet:tiny. It is fetched on first use.",
        "dbnet:tiny",
    )
    is_ready = [row.split()[-1] in ("in", "yes") for row in others]
    assert is_ready[0]
    assert is_ready == sorted(is_ready, reverse=True)


def test_model_names_complete_in_the_shell():
    run = ocr(
        env={"_OCR_COMPLETE": "complete_bash", "COMP_WORDS": "ocr spot -m abcnetv2:r", "COMP_CWORD": "3"}
    )
    assert run.stdout.split() == ["abcnetv2:rects"]


def test_several_inputs_give_json_lines_in_order_and_a_bad_one_fails_alone(tmp_path):
    paths = [shade(tmp_path / f"{value}.png", value) for value in (30, 10, 20)]
    unlucky = shade(tmp_path / "unlucky.png", 0, (13, 13))
    run = ocr("spot", paths[0], INPUTS / "bad_empty.png", unlucky, *paths[1:], "-m", "shade", code=1)
    documents = [json.loads(line) for line in run.stdout.splitlines()]
    assert [texts(d["pages"][0]) for d in documents if "pages" in d] == [
        ["shade 30"],
        ["shade 10"],
        ["shade 20"],
    ]
    assert documents[1].keys() == {"schema", "source", "error"}
    assert "an unlucky width" in documents[2]["error"]
    assert sum("bad_empty.png: It is empty" in line for line in run.stderr.splitlines()) == 1
    assert "3 done, 0 skipped, 2 failed" in run.stderr


def test_standard_input(tmp_path):
    data = shade(tmp_path / "a.png", 7).read_bytes()
    document = json.loads(ocr("spot", "-", "-m", "shade", input=data, text=False).stdout)
    assert (document["source"], texts(document["pages"][0])) == ("-", ["shade 7"])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_any_file_name_stays_text(tmp_path):
    name = "[red]\x1b[31m\n\udcff é.png"
    shade(tmp_path / name, 5)
    (tmp_path / f"bad {name}").write_bytes(b"")
    run = ocr("spot", tmp_path, "-m", "shade", code=1)
    assert json.loads(run.stdout.splitlines()[0])["source"] == str(tmp_path / name)
    assert "\x1b" not in run.stdout + run.stderr
    assert r"bad [red]\x1b[31m\n\udcff é.png: It is empty" in run.stderr


def test_a_named_file_picks_the_format(tmp_path):
    page = shade(tmp_path / "in/a.png", 9)
    shade(tmp_path / "in/b.png", 8)
    ocr("spot", page, "-m", "shade", "-o", tmp_path / "new/out.PNG")
    assert Image.open(tmp_path / "new/out.PNG").format == "PNG"
    ocr("spot", page.parent, "-m", "shade", "-o", tmp_path / "all.txt")
    assert (tmp_path / "all.txt").read_text() == "shade 9\n\fshade 8\n"
    ocr("spot", INPUTS / "g4_three_pages.tif", "-m", "shade", "--pages", "2-", "-o", tmp_path / "p/out.jpg")
    assert sorted(path.name for path in (tmp_path / "p").iterdir()) == ["out.page2.jpg", "out.page3.jpg"]


def test_a_failure_leaves_an_existing_output_alone(tmp_path):
    (tmp_path / "out.txt").write_text("precious")
    ocr("spot", INPUTS / "bad_truncated.jpg", "-m", "shade", "-o", tmp_path / "out.txt", code=1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_an_output_never_overwrites_its_input(tmp_path):
    page = shade(tmp_path / "a.png", 9)
    before = page.read_bytes()
    (tmp_path / "link.png").symlink_to(page)
    for output in (page, tmp_path / "link.png"):
        assert "overwrite" in ocr("spot", page, "-m", "shade", "-o", output, code=2).stderr
    with page.open("rb") as redirected:
        ocr("spot", "-", "-m", "shade", "-o", page, stdin=redirected, code=2)
    assert page.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["spot", SIGN, "-m", "nothing"], 2, "Installed: abcnetv2"),
        (["spot", SIGN, "-m", "dbnet:huge"], 2, "tiny, small, medium"),
        (["spot", SIGN, "--lang", "bo"], 2, "can't read the language"),
        (["spot", SIGN, "--device", "tpu"], 2, "no device 'tpu'"),
        (["spot", SIGN, "--device", "cuda:99"], 3, "finds no device cuda:99"),
        (["spot", SIGN, "--pages", "3-1"], 2, "not a range"),
        (["spot", SIGN, "-f", "text", "-f", "json"], 2, "Several formats"),
        (["spot", SIGN, "-o", "out.txt", "-f", "pdf"], 2, "asks for text"),
        (["spot", SIGN, "-o", "out.docx"], 2, "no format for .docx"),
        (["spot", INPUTS, "-o", "out.tsv"], 2, "holds one input"),
        (["detect", SIGN, "-f", "text"], 2, "ocr spot"),
        (["spot", SIGN, "--weights", "missing"], 3, "no weights at missing"),
        (["spot", "missing.png", "-m", "shade"], 1, "missing.png: It can't be opened"),
        (["spot", ".", "-m", "shade"], 1, "No image or PDF was found"),
    ],
)
def test_mistakes_get_their_cause_and_exit_code(arguments, code, message, tmp_path):
    run = ocr(*arguments, code=code, cwd=tmp_path)
    assert message in run.stderr
    assert not run.stdout
    assert not any(tmp_path.iterdir())


def test_files_alone_print_their_text(tmp_path):
    shade(tmp_path / "a.png", 7), shade(tmp_path / "scan", 8)
    assert ocr("scan", "a.png", "-m", "shade", "-q", cwd=tmp_path).stdout == "shade 8\n\fshade 7\n"
    assert ocr("-m", "shade", "a.png", "-f", "MD", cwd=tmp_path).stdout == "shade 7\n"
    assert "No such command" in ocr("spto", "a.png", cwd=tmp_path, code=2).stderr


@pytest.mark.parametrize("line", ["{} /dev/stdin < a.png", "cat a.png | {} /dev/stdin", "{} <(cat a.png)"])
def test_descriptors_are_read(line, tmp_path):
    shade(tmp_path / "a.png", 7)
    line = line.format(shlex.join(command("-m", "shade")))
    run = subprocess.run(
        ["bash", "-c", line], cwd=tmp_path, env=environment(), capture_output=True, timeout=120
    )
    assert run.stdout == b"shade 7\n"


@pytest.mark.parametrize(
    "name", ["", "spot", "detect", "serve", "eval", "train", "export", "models", "models pull"]
)
def test_help_names_no_python_type_and_ends_with_examples(name):
    text = ocr(*name.split(), "--help").stdout
    assert not re.search(r"[<{]|None|\.\.\.\W*\.\.\.", text)
    assert all("ocr " in line or "curl" in line for line in text.split("Examples:\n")[1].splitlines())
