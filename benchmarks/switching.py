"""pytesseract and OCRmyPDF, with us and with Tesseract: python benchmarks/switching.py SET

SET has images/ and truth.jsonl, with each image's source and whole text. OCR_MODEL chooses our model.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median
from unittest.mock import patch

import img2pdf
import pytesseract
from measure import OCR, hardware, measure, serving
from ocrmypdf.pdfa import file_claims_pdfa
from pdfs import INCHES
from PIL import Image, ImageDraw, ImageFont

ENGINES = f"{OCR}-tesseract", "tesseract"
PLUGIN = ["--plugin", "ocrcli.adapters.ocrmypdf"]


def words_of(text: str) -> Counter[str]:
    """Case counts, and punctuation does not. Broken words are joined, as pdftotext joins them."""
    joined = re.sub(r"(?<=\w)-\n+(?=\w)", "", text)
    return Counter("".join(each if each.isalnum() else " " for each in joined).split())


def call_seconds(engine: str, picture: Path, calls: int) -> float:
    """Take the median, after one call that fills the caches."""
    pytesseract.pytesseract.tesseract_cmd = engine
    seconds = []
    for _ in range(calls + 1):
        start = time.perf_counter()
        if not pytesseract.image_to_string(str(picture)).strip():
            sys.exit(f"{engine} read nothing in {picture}.")
        seconds.append(time.perf_counter() - start)
    return median(seconds[1:])


def compare_calls(page: Path, work: Path, calls: int) -> None:
    """Tesseract is often quicker on one thread, so the ratio is to the better of its two times."""
    line = Image.new("L", (420, 80), "white")
    ImageDraw.Draw(line).text((20, 20), "Invoice 4711 of 3 March", "black", ImageFont.load_default(32))
    line.save(work / "line.png")
    print("| image_to_string, seconds | ocr | With OCR_SERVER | Tesseract | Tesseract, one thread | Ratios |")
    print("|---|---|---|---|---|---|")
    for name, picture in (("One line", work / "line.png"), (f"A page, {page.name}", page)):
        ours, theirs = (call_seconds(engine, picture, calls) for engine in ENGINES)
        with patch.dict(os.environ, OMP_THREAD_LIMIT="1"):
            alone = call_seconds("tesseract", picture, calls)
        with serving() as (url, _), patch.dict(os.environ, OCR_SERVER=url):
            served = call_seconds(ENGINES[0], picture, calls)
        ratios = ", ".join(f"{each / min(theirs, alone):.2f}" for each in (ours, served))
        print(f"| {name} | {ours:.2f} | {served:.2f} | {theirs:.2f} | {alone:.2f} | {ratios} |")


def compare_pdfs(folder: Path, rows: list[dict[str, str]], work: Path, options: list[str], lang: str) -> None:
    """The columns of the sources count the labelled words that pdftotext finds on their pages."""
    layout = img2pdf.get_layout_fun((None, img2pdf.in_to_pt(INCHES)))
    (work / "in.pdf").write_bytes(
        img2pdf.convert([str(folder / row["image"]) for row in rows], layout_fun=layout)
    )
    labelled = Counter[str]()
    for row in rows:
        labelled.update(dict.fromkeys(("All", row["source"]), words_of(row["text"]).total()))
    heads = [f"{source}, of {count} |" for source, count in labelled.items()]
    print(f"\n| OCRmyPDF, {len(rows)} pages | Seconds | PDF/A | Words |", *heads)
    print("|---" * (4 + len(heads)) + "|")
    for name, engine in (("ocr", PLUGIN), (f"Tesseract -l {lang}", ["-l", lang])):
        command = [sys.executable, "-m", "ocrmypdf", "--output-type", "pdfa", *options, *engine]
        seconds = measure([*command, work / "in.pdf", work / "out.pdf"]).seconds
        text = subprocess.check_output(["pdftotext", work / "out.pdf", "-"]).decode()
        found, right = list(map(words_of, text.split("\f")[:-1])), Counter[str]()
        for row, words in zip(rows, found, strict=True):
            right.update(dict.fromkeys(("All", row["source"]), (words & words_of(row["text"])).total()))
        check = "passes" if file_claims_pdfa(work / "out.pdf")["pass"] else "fails"
        counts = (f"{right[source]} |" for source in labelled)
        print(f"| {name} | {seconds:.1f} | {check} | {sum(map(Counter.total, found))} |", *counts)


def main(work: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--calls", type=int, default=7, help="timed calls of pytesseract; 0 for none")
    parser.add_argument("--every", type=int, default=1, help="take every Nth page")
    parser.add_argument("--lang", default="eng", help="for Tesseract under OCRmyPDF")
    parser.add_argument("--no-pdfs", action="store_true", help="leave out OCRmyPDF")
    arguments, options = parser.parse_known_args()  # The others go to OCRmyPDF.
    lines = (arguments.set / "truth.jsonl").read_text("utf-8").split("\n")
    rows = [json.loads(line) for line in lines if line][:: arguments.every]
    print(f"{hardware()}; model {os.environ.get('OCR_MODEL', 'default')}")
    if arguments.calls:
        compare_calls(arguments.set / rows[0]["image"], work, arguments.calls)
    if not arguments.no_pdfs:
        compare_pdfs(arguments.set, rows, work, options, arguments.lang)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
