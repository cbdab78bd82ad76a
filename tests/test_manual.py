"""The manual's examples of curl and Python run as they are written."""

import re
import shutil
import subprocess
import sys

import pytest

from support import ROOT, environment, serving


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_each_curl_example(weights_dir):
    lines = [
        line for block in blocks("server.md", "sh") for line in block.splitlines() if line.startswith("curl")
    ]
    with serving("--weights-dir", weights_dir) as (url, _):
        commands = (line.replace("http://127.0.0.1:8000/", url) for line in lines)
        answers = [subprocess.check_output(each, shell=True, cwd=ROOT, text=True) for each in commands]
    for answer, wanted in zip(
        answers, ["Bakery", "| January | 84 | 1,976 |  |", '"polygon"', '"ok"'], strict=True
    ):
        assert wanted in answer


@pytest.mark.parametrize("code", blocks("usage.md", "python"), ids=["spot", "spot_many"])
def test_each_python_example(code, weights_dir, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    env = environment({"OCR_WEIGHTS_DIR": weights_dir})
    assert "Winter crossings" in subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=env, text=True
    )
