"""The command on Windows, and beside libraries that print."""

import json

import pytest

from support import SIGN, ocr, shade

pytestmark = pytest.mark.fast


def test_on_windows_only_inputs_are_expanded(tmp_path):
    for name in ("a.jpg", "b[1].jpg", "b1.jpg", "in/c.jpg", "in/d.png"):
        shade(tmp_path / name, 1)
    windows = """
import os, sys, types, typer.core, ocrcli.cli.options
typer.core.os = types.SimpleNamespace(**vars(os) | {"name": "nt"})
ocrcli.cli.options.sys = types.SimpleNamespace(platform="win32")
"""
    arguments = "spot", "a*.jpg", "b[1].jpg", "in", "--include", "*.jpg", "--dry-run"
    assert ocr(*arguments, before=windows, cwd=tmp_path).stdout.split() == ["a.jpg", "b[1].jpg", "in/c.jpg"]


def test_only_results_reach_standard_output():
    chatty = """
import os, fake_plugins
def spot(self, image):
    print("a notice")
    os.system("echo from a child")
    return []
fake_plugins.Shade.spot = spot
"""
    run = ocr("spot", SIGN, "-m", "shade", before=chatty)
    assert json.loads(run.stdout)["model"] == "shade:a"
    assert run.stderr == f"a notice\nfrom a child\n{SIGN}: No text was found.\n"
