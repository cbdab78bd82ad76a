"""pytesseract and OCRmyPDF, with us and with Tesseract: python benchmarks/switching.py SET

SET has images/ and truth.jsonl, with each image's whole text. OCR_MODEL chooses our model.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

import img2pdf
import pytesseract
from measure import OCR, hardware, measure
from ocrmypdf.pdfa import file_claims_pdfa
from PIL import Image, ImageDraw, ImageFont
from pdfs import INCHES

ENGINES = {"ocr": f"{OCR}-tesseract", "Tesseract": "tesseract"}
PLUGINS = {"ocr": ["--plugin", "ocrcli.adapters.ocrmypdf"], "Tesseract": []}


def words_of(text: str) -> Counter[str]:
    """Case counts, and punctuation does not."""
    return Counter("".join(each if each.isalnum() else " " for each in text).split())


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
    line = Image.new("L", (420, 80), "white")
    ImageDraw.Draw(line).text((20, 20), "Invoice 4711 of 3 March", "black", ImageFont.load_default(32))
    line.save(work / "line.png")
    print("| image_to_string, seconds | ocr | Tesseract | Ratio |\n|---|---|---|---|")
    for name, picture in (("One line", work / "line.png"), (f"A page, {page.name}", page)):
        ours, theirs = (call_seconds(engine, picture, calls) for engine in ENGINES.values())
        print(f"| {name} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} |", flush=True)


def compare_pdfs(pages: list[Path], truth: list[str], work: Path, options: list[str], lang: str) -> None:
    layout = img2pdf.get_layout_fun((None, img2pdf.in_to_pt(INCHES)))
    (work / "in.pdf").write_bytes(img2pdf.convert(list(map(str, pages)), layout_fun=layout))
    wanted = list(map(words_of, truth))
    print(f"\n| OCRmyPDF, {len(pages)} pages | Seconds | Words | Right, of {sum(map(Counter.total, wanted))} | PDF/A |")
    print("|---|---|---|---|---|")
    for name, plugin in PLUGINS.items():
        command = [sys.executable, "-m", "ocrmypdf", "--output-type", "pdfa", *options]
        seconds = measure([*command, *(plugin or ["-l", lang]), work / "in.pdf", work / "out.pdf"]).seconds
        text = subprocess.check_output(["pdftotext", work / "out.pdf", "-"]).decode()
        found = list(map(words_of, text.split("\f")[:-1]))
        right = sum((words & true).total() for words, true in zip(found, wanted, strict=True))
        check = "passes" if file_claims_pdfa(work / "out.pdf")["pass"] else "fails"
        print(f"| {name} | {seconds:.1f} | {sum(map(Counter.total, found))} | {right} | {check} |", flush=True)


def main(work: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--calls", type=int, default=7, help="timed calls of pytesseract; 0 for none")
    parser.add_argument("--every", type=int, default=1, help="take every Nth page")
    parser.add_argument("--lang", default="eng", help="for Tesseract under OCRmyPDF")
    arguments, options = parser.parse_known_args()  # The others go to OCRmyPDF.
    lines = (arguments.set / "truth.jsonl").read_text("utf-8").split("\n")
    rows = [json.loads(line) for line in lines if line][:: arguments.every]
    pages = [arguments.set / row["image"] for row in rows]
    print(f"{hardware()}; model {os.environ.get('OCR_MODEL', 'default')}")
    if arguments.calls:
        compare_calls(pages[0], work, arguments.calls)
    compare_pdfs(pages, [row["text"] for row in rows], work, options, arguments.lang)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
