import ast
import json
import re
import shutil
import subprocess
import sys
import zipfile
from fnmatch import fnmatch

import pytest

from support import EXPECTED, INPUTS, ROOT, SIGN, ocr


def pip_install(source, target):
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", target]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)


def test_a_broken_plugin_is_reported_and_the_others_are_listed():
    run = ocr("models", "--json")
    assert {"dbnet:small", "abcnetv2:rects", "shade:a"} <= {model["name"] for model in json.loads(run.stdout)}
    assert "'broken' is broken: No module named 'no_such_module'" in run.stderr
    assert "'impostor' is broken" in run.stderr


def test_only_the_named_plugin_is_loaded():
    assert not ocr("spot", SIGN, env={"OCR_MODEL": "shade"}).stderr
    assert "fake-plugins" in ocr("spot", SIGN, "-m", "broken", code=3).stderr


def test_the_example_plugin_installs_and_runs(weights_dir, tmp_path):
    pip_install(ROOT / "examples/ocrcli-boxes", tmp_path / "site")
    # Own copies are used as they are, so the small detector can take the tiny one's place.
    shutil.copytree(
        weights_dir / "PaddlePaddle/PP-OCRv6_small_det_onnx", tmp_path / "PaddlePaddle/PP-OCRv6_tiny_det_onnx"
    )
    env = {"PYTHONPATH": tmp_path / "site", "OCR_WEIGHTS_DIR": tmp_path}
    document = json.loads(ocr("detect", INPUTS / "plain.png", "-m", "boxes", env=env).stdout)
    assert document["model"] == "boxes:tiny"
    assert [region["line"] for region in document["pages"][0]["regions"]] == [0, 1, 2]
    assert "can't spot" in ocr("spot", SIGN, "-m", "boxes", env=env, code=2).stderr


def test_a_plugin_that_only_reads_gets_our_detector(weights_dir):
    arguments = INPUTS / "plain.png", "-m", "ruler"
    document = json.loads(ocr("spot", *arguments, "--weights-dir", weights_dir).stdout)
    assert document["model"] == "ruler:a+dbnet:small"
    assert [region["text"] for region in document["pages"][0]["regions"]] == ["length 6"] * 2 + ["length 5"]
    document = json.loads(ocr("detect", *arguments).stdout)
    assert (document["model"], len(document["pages"][0]["regions"])) == ("ruler:a+dbnet:mini", 3)


def install_from_manual(name, folder):
    manual = (ROOT / "docs/plugins.md").read_text("utf-8")
    code = re.search(rf"`ocrcli_{name}.py`.*?```python\n(.*?)```", manual, re.DOTALL)[1]
    (folder / f"ocrcli_{name}.py").write_text(code)
    (info := folder / f"ocrcli_{name}-1.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: ocrcli-{name}\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[ocrcli.models]\n{name} = ocrcli_{name}:plugin\n")


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
def test_the_manuals_plugin_that_only_reads_works(tmp_path):
    install_from_manual("tess", tmp_path)
    run = ocr("spot", INPUTS / "plain.png", "-m", "tess", "-f", "text", env={"PYTHONPATH": tmp_path})
    assert run.stdout.splitlines()[0] == EXPECTED["plain.png"]["pages"][0][0]


def test_the_plugin_in_the_manual_works(tmp_path):
    install_from_manual("rows", tmp_path)
    run = ocr("detect", INPUTS / "plain.png", "-m", "rows", env={"PYTHONPATH": tmp_path})
    assert [region["line"] for region in json.loads(run.stdout)["pages"][0]["regions"]] == [0, 1, 2]


def test_our_plugins_import_only_what_the_manual_lists():
    section = (ROOT / "docs/plugins.md").read_text("utf-8").partition("## What a plugin may import")[2]
    allowed = re.findall(r"`(ocrcli\.[\w.*]+)`", section.partition("\n## ")[0])
    files = [*ROOT.glob("plugins/*/*.py"), *ROOT.glob("examples/*/*/*.py")]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_bytes()))]
    used = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    used |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    ours = {name for name in used if name.partition(".")[0] == "ocrcli"}
    assert "ocrcli.plugin" in ours
    assert not {
        name for name in ours if not any(name in (each, each[:-2]) or fnmatch(name, each) for each in allowed)
    }


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source distribution, so both are tested."""
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_is_pure_python_and_runs_outside_the_checkout(wheel, weights_dir, tmp_path):
    assert wheel.name.endswith("py3-none-any.whl")
    assert zipfile.ZipFile(wheel).read("ocrcli/weights.toml") == (ROOT / "weights.toml").read_bytes()
    pip_install(wheel, tmp_path / "site")
    check = (
        f"import ocrcli_dbnet as a, ocrcli as b; assert all({str(tmp_path)!r} in m.__file__ for m in (a, b))"
    )
    env = {"PYTHONPATH": tmp_path / "site", "OCR_WEIGHTS_DIR": weights_dir}
    assert "Bakery" in ocr("spot", SIGN, "-f", "text", env=env, before=check, cwd=tmp_path).stdout
    assert "Bakery" in ocr("spot", SIGN, "-m", "dbnet:mini", env=env, before=check, cwd=tmp_path).stdout
    assert wheel.stat().st_size < 60e6


def test_a_plugin_may_be_made_of_others_and_knows_its_device():
    document = json.loads(ocr("spot", INPUTS / "plain.png", "-m", "composed", "--device", "cpu").stdout)
    assert [region["text"] for region in document["pages"][0]["regions"]] == ["shade 255 on cpu"]
