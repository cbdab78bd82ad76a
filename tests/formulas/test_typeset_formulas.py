"""The real model from the Hub, on thirty formulas that LaTeX sets in six articles."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from PIL import ImageOps

from support import WITH_PROGRESS_BARS, ocr

pytestmark = [pytest.mark.hub, pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")]
FORMULAS = Path(__file__).with_name("thirty.tex").read_text().splitlines()
FORMULA = re.compile(r"\$\$(.*?)(?: \\tag\{\d\})?\$\$")
STYLES = ("11pt", "10pt,twocolumn", "12pt", "10pt", "11pt,twocolumn", "11pt,fleqn")
PROSE = (
    "The argument of this section follows the usual course, and the reader who has met it before may"
    " pass quickly to the end. We start from a relation that holds under mild conditions, namely",
    "Each term has a plain meaning, which we shall discuss once the notation has been settled. It is"
    " worth comparing this with another result that is often quoted in the same breath, and which reads",
    "Nothing more is needed for the applications that we have in mind, although sharper statements are"
    " known. A short calculation, which is left as an exercise for the reader, then leads to",
)


def typeset(path, body, style="11pt"):
    """The first page at 200 dpi. The PDF is left beside `path`."""
    head = rf"\documentclass[{style}]{{article}}\usepackage{{amsmath,amssymb}}"
    path.write_text(rf"{head}\begin{{document}}{body}\end{{document}}")
    command = ["pdflatex", "-interaction=batchmode", "-no-shell-escape", path.name]
    subprocess.run(command, cwd=path.parent, check=True, capture_output=True)
    with pypdfium2.PdfDocument(path.with_suffix(".pdf")) as document:
        return document[0].render(200 / 72, grayscale=True).to_pil()


def ink_of(latex, folder):
    page = ImageOps.invert(typeset(folder / "one.tex", rf"\pagestyle{{empty}}$\displaystyle {latex}$"))
    return np.array(page.crop(page.getbbox()))


def test_the_real_model_is_fetched_and_most_formulas_render_the_same(weights_dir, tmp_path):
    (pages := tmp_path / "pages").mkdir()
    for number, style in enumerate(STYLES):
        body = ""
        for at in range(5 * number, 5 * number + 5):
            kind = "equation" + "*" * (at % 2)
            body += rf"{PROSE[at % 3]}\begin{{{kind}}}{FORMULAS[at]}\end{{{kind}}}"
        typeset(pages / f"{number}.tex", body + PROSE[0], style).save(pages / f"{number}.png")
    inputs = [*pages.glob("*.png"), *pages.glob("*.pdf")]
    options = "--weights-dir", weights_dir, "--recogniser", "formulas", "-f", "markdown", "--threads", 1
    env = {"HF_HUB_OFFLINE": None, "HF_HOME": tmp_path / "hub"} | WITH_PROGRESS_BARS
    run = ocr("spot", *inputs, *options, "-o", tmp_path / "out", env=env, timeout=3600)
    assert re.search(r"model\.safetensors: +\d+%", run.stderr)
    wanted = [ink_of(latex, tmp_path) for latex in FORMULAS]
    for suffix in ("png", "pdf"):
        text = "".join(path.read_text("utf-8") for path in tmp_path.glob(f"out/*.{suffix}.md"))
        found = [ink_of(latex, tmp_path) for latex in FORMULA.findall(text)]
        same = [any(np.array_equal(ink, each) for each in found) for ink in wanted]
        print(suffix, sum(same), "of", len(same), "render the same, and", len(found), "have LaTeX")
        assert sum(same) >= 24, [latex for latex, is_same in zip(FORMULAS, same, strict=True) if not is_same]
