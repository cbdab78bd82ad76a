"""Pages whose layout, and PDFs whose text, easily come out wrong."""

import json
import re
import subprocess
import unicodedata

import pytest

import ocrcli
from support import ROOT, ocr

FOLDER = ROOT / "tests/data/cases"
GROUPS = json.loads((FOLDER / "cases.json").read_text("utf-8"))
CASES = GROUPS["layout"] | GROUPS["pdf"] | GROUPS["faithful"]
WITH_CHECKBOXES = ("checkboxes.png", "dialog.png")  # which only our own reader has learned


@pytest.mark.parametrize("name", CASES)
def test_each_case(reader, name, tmp_path):
    case = CASES[name]
    options = dict([case["options"]]) if "options" in case else {}
    options |= {"-m": "dbnet:mini"} if name in WITH_CHECKBOXES else {}
    reader = ocrcli.load(options["-m"], device="cpu") if "-m" in options else reader
    if case.get("refused"):
        with pytest.raises(ocrcli.InputError, match=name):
            reader.spot(FOLDER / name)
        return
    document = reader.spot(FOLDER / name, password=options.get("--password"))
    raw = document.markdown if case.get("output") == "markdown" else document.text
    if case.get("output") == "pdf":
        document.save(copy := tmp_path / "out.pdf")
        raw, tags = (
            subprocess.run(command, capture_output=True, text=True, check=not options).stdout
            for command in (["pdftotext", copy, "-"], ["pdfinfo", "-struct-text", copy])
        )
        assert [each for each in case.get("tagged", ()) if each not in tags] == []
        assert copy.read_bytes().startswith(b"%PDF-")
        assert (
            "growth" not in case
            or copy.stat().st_size < case["growth"] * (FOLDER / name).stat().st_size + 5000
        )
    space = "" if case.get("tight") else " "
    rest = text = space.join(unicodedata.normalize("NFC", raw).split())
    for wanted in case.get("has", ()):
        _, found, rest = rest.partition(space.join(wanted.split()))
        assert found, (wanted, raw)
    assert [each for each in case.get("once", ()) if text.count(each) != 1] == []
    assert [each for each in case.get("lacks", ()) if each in text] == []
    assert all(re.search(each, text) for each in case.get("matches", ()))
    assert len(text) <= case.get("at_most", len(text))
    assert all(f"\n{' ' * depth}{start}" in f"\n{raw}" for start, depth in case.get("indents", {}).items())


def test_a_voided_signature_is_mentioned(tmp_path):
    assert (
        "signature is void" in ocr(FOLDER / "pdf_signed.pdf", "-o", tmp_path / "a.pdf", "-m", "shade").stderr
    )
