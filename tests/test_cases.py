"""Pages whose layout, and PDFs whose text, easily come out wrong."""

import json
import subprocess

import pytest

from support import ROOT, ocr

FOLDER = ROOT / "tests/data/cases"
GROUPS = json.loads((FOLDER / "cases.json").read_text("utf-8"))
CASES = GROUPS["layout"] | GROUPS["pdf"]


@pytest.mark.parametrize("name", CASES)
def test_each_case(reader, name, tmp_path):
    case, document = CASES[name], reader.spot(FOLDER / name)
    raw = document.text
    if case.get("output") == "pdf":
        document.save(copy := tmp_path / "out.pdf")
        raw = subprocess.run(["pdftotext", copy, "-"], capture_output=True, text=True, check=True).stdout
        assert copy.read_bytes().startswith(b"%PDF-")
        assert (
            "growth" not in case
            or copy.stat().st_size < case["growth"] * (FOLDER / name).stat().st_size + 5000
        )
    space = "" if case.get("tight") else " "
    rest = text = space.join(raw.split())
    for wanted in case.get("has", ()):
        _, found, rest = rest.partition(space.join(wanted.split()))
        assert found, (wanted, raw)
    assert [each for each in case.get("once", ()) if text.count(each) != 1] == []
    assert all(f"\n{' ' * depth}{start}" in f"\n{raw}" for start, depth in case.get("indents", {}).items())


def test_a_voided_signature_is_mentioned(tmp_path):
    assert (
        "signature is void" in ocr(FOLDER / "pdf_signed.pdf", "-o", tmp_path / "a.pdf", "-m", "shade").stderr
    )
