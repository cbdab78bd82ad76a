"""Memory, processor use and resuming in folder jobs, on pages that it draws: python benchmarks/folders.py"""

import io
import os
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pikepdf
from measure import OCR, hardware, measure
from PIL import Image, ImageDraw, ImageFont

from ocrcli.batch.finding import Finder, Input, name_roots
from ocrcli.batch.folder import Folder
from ocrcli.batch.provenance import Provenance
from ocrcli.inputs.options import ReadOptions
from ocrcli.models.choice import ModelChoice
from ocrcli.outputs import Format
from ocrcli.outputs.delivery import Delivery
from ocrcli.plugin import Task

WORDS = ("invoice", "garden", "total", "north", "48.20", "copper", "Monday", "parcel", "7719", "signed")
LONG_SIDES = (300, 500, 800, 1280, 1920, 3508, 4032)  # from a crop to a phone's photo


def pages(count: int, size: tuple[int, int] | None = None) -> Iterator[Image.Image]:
    """Unless a size is given, hardly two have the same."""
    chance = random.Random(0)
    for _ in range(count):
        side = chance.choice(LONG_SIDES) * chance.uniform(0.85, 1)
        width, height = size or chance.sample([round(side), round(side * chance.uniform(0.5, 1))], 2)
        page, font = (
            Image.new("RGB", (width, height), "#f4f1ea"),
            ImageFont.load_default(max(width // 40, 14)),
        )
        for row in range(1, 5):
            text = " ".join(chance.choices(WORDS, k=chance.randint(1, 5)))
            ImageDraw.Draw(page).text((width / 20, height * row / 6), text, "black", font)
        yield page


def report(name: str, source: Path, out: Path, *options: str) -> None:
    run = measure([OCR, "spot", source, "-o", out, "--device", "cpu", *options])
    print(f"| {name} | {run.seconds:.1f} | {run.megabytes:.0f} | {run.busy:.0f}% |", flush=True)


def scan(count: int, path: Path) -> Path:
    with pikepdf.new() as book:
        for page in pages(count, (2480, 3508)):
            page.convert("L").save(single := io.BytesIO(), "PDF", resolution=300)
            with pikepdf.open(single) as sheet:
                book.pages.extend(sheet.pages)
        book.save(path)
    return path


def finished_job(inputs: Path, out: Path, count: int) -> None:
    """Stores results as a run does, but without reading the files, which would take hours."""
    for number in range(count):
        (inputs / str(number // 1000)).mkdir(parents=True, exist_ok=True)
        (inputs / f"{number // 1000}/{number}.png").write_text(str(number))
    model = ModelChoice("dbnet:small", Task.SPOT, device="cpu").resolve(print, print)
    provenance, finder = Provenance.of(model, ReadOptions()), Finder(name_roots([str(inputs)]))
    folder = Folder(os.path.realpath(out), {Format.JSON: ".json"}, provenance, finder)
    with folder.opened():
        for item in finder:
            assert isinstance(item, Input)
            with folder.receiving(item, Delivery()) as receive:
                receive(Format.JSON, b"{}", "")


def main(work: Path) -> None:
    print(hardware())
    print("| Job | Seconds | Peak MB | Cores busy |\n|---|---|---|---|")
    for number, page in enumerate(pages(2000)):
        (folder := work / "images" / ("first" if number < 200 else "rest")).mkdir(parents=True, exist_ok=True)
        page.save(folder / f"{number}.jpg")
    report("200 images", work / "images/first", work / "few")
    report("2,000 images", work / "images", work / "many")
    for count in (100, 1000):
        book = scan(count, work / f"{count}.pdf")
        report(
            f"A scan of {count:,} pages, A4 at 300 dpi, to a searchable PDF",
            book,
            work / "books",
            "-f",
            "pdf",
        )
    finished_job(work / "done", work / "results", 100_000)
    report("A rerun over 100,000 finished files", work / "done", work / "results")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
