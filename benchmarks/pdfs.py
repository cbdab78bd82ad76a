"""Searchable PDFs beside OCRmyPDF's: python benchmarks/pdfs.py TYPED.pdf SET..."""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import pikepdf
from measure import OCR, hardware, measure
from PIL import Image

SCANNED, TYPED = 10, 20  # pages of each set, and of the typed file
INCHES = 11  # the height that a scan is given
# Without --skip-text it refuses typed files. A plain PDF is what we write, and is quicker than PDF/A.
OCRMYPDF = ["ocrmypdf", "--skip-text", "--rotate-pages", "--output-type", "pdf"]


def words_in(pdf: Path) -> Counter[str]:
    run = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, check=True)
    return Counter(run.stdout.decode().casefold().split())


def write_scan(labelled: Path, path: Path) -> Counter[str]:
    """Of a set's first images, the last one sideways. Returns their labelled words."""
    words: Counter[str] = Counter()
    for number, line in enumerate((labelled / "labels.jsonl").read_text("utf-8").splitlines()[:SCANNED]):
        label = json.loads(line)
        page = Image.open(labelled / label["image"])
        turned = page.rotate(90 * (number == SCANNED - 1), expand=True)
        turned.save(path, append=number > 0, resolution=page.height / INCHES, quality=85)
        words.update(word for region in label["regions"] for word in region["text"].casefold().split())
    return words


def main(work: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("typed", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    arguments = parser.parse_args()
    for name in ("in", "ocr", "OCRmyPDF"):
        (work / name).mkdir()
    truth = {f"{each.name}.pdf": write_scan(each, work / f"in/{each.name}.pdf") for each in arguments.sets}
    with pikepdf.open(arguments.typed) as typed:
        del typed.pages[TYPED:]
        typed.save(work / "in/typed.pdf")
    truth["typed.pdf"] = words_in(work / "in/typed.pdf")
    seconds = {
        "in": 0,
        "ocr": measure([OCR, "spot", work / "in", "-o", work / "ocr", "-f", "pdf"]).seconds,
        "OCRmyPDF": sum(measure([*OCRMYPDF, work / "in" / n, work / "OCRmyPDF" / n]).seconds for n in truth),
    }
    print(hardware())
    print("| | Seconds | MB |", *(f"{name}, of {words.total()} words |" for name, words in truth.items()))
    for tool, taken in seconds.items():
        files = {name: next((work / tool).glob(f"{Path(name).stem}*.pdf")) for name in truth}
        for file in files.values():
            measure(["qpdf", "--check", file])
        size = sum(file.stat().st_size for file in files.values()) / 1e6
        found = ((words_in(files[name]) & words).total() for name, words in truth.items())
        print(f"| {tool} | {taken:.1f} | {size:.2f} |", *(f"{count} |" for count in found))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
