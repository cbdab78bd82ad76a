"""Trains the network on the rows of the pages from printing.py: python recipes/paragraphs/train.py OUT"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from unittest import mock

import cv2
import numpy as np
import pypdfium2 as pdfium
import safetensors.numpy
from fitting import Columns, Labelled, fitted

import ocrcli
from ocrcli.arrays import Pixels
from ocrcli.layout import document
from ocrcli.layout.paragraphs import WEIGHTS
from ocrcli.layout.parts import Part
from ocrcli.layout.text_rows import Row
from ocrcli.results import Kind

TYPED_SHARE = 0.15  # of the pages, which are taken from their text layer
ONLY_TYPED = (".zh-CN", ".ja-JP", ".ru-RU")


def labelled(columns: Sequence[Sequence[Row]], key: Pixels, scale: float) -> Columns:
    """`scale` leads from the page's pixels to its key's. A row outside all blocks is left out."""

    def on_key(rows: Sequence[Row]) -> Iterator[Labelled]:
        for row in rows:
            run = max(row.runs, key=lambda each: each.width)
            place = np.array([run.middle, (run.left + run.right) / 2]) * scale
            red, green, blue = key[*place.astype(int).clip(0, np.array(key.shape[:2]) - 1)].tolist()
            if blue in (0, 128):
                yield Labelled(row, red + 256 * green, bool(blue))

    return [own for rows in columns if (own := list(on_key(rows)))]


def undivided(columns: Sequence[Sequence[Row]]) -> list[list[Part]]:
    """Stands in for the network, whose weights may be out of date."""
    return [[Part(Kind.PARAGRAPH, rows)] for rows in columns]


def scanned(page: pdfium.PdfPage, random: Random) -> Pixels:
    grey = page.render(random.uniform(110, 200) / 72, grayscale=True).to_numpy().squeeze()
    blurred = cv2.GaussianBlur(grey, (0, 0), random.uniform(0.2, 0.9))
    coded = cv2.imencode(".jpg", blurred, [cv2.IMWRITE_JPEG_QUALITY, random.randint(40, 95)])[1]
    return np.asarray(cv2.imdecode(coded, cv2.IMREAD_GRAYSCALE))


def pages_in(folder: Path) -> Iterator[Columns]:
    reader = ocrcli.load("dbnet:mini", threads=1)
    for seed, path in enumerate(sorted(folder.glob("*.pdf"))):
        sheets, random = pdfium.PdfDocument(path), Random(seed)
        for index in range(0, len(sheets), 2):
            # The rows are taken as layout hands them to the network, with all their faults.
            with mock.patch.object(document, "paragraphs_of", side_effect=undivided) as given:
                is_typed = path.stem.endswith(ONLY_TYPED) or random.random() < TYPED_SHARE
                read = (
                    reader.spot(path, pages=str(index + 1))
                    if is_typed
                    else reader.spot(scanned(sheets[index], random))
                )
            key = sheets[index + 1].render(1, rev_byteorder=True, no_smoothpath=True).to_numpy()[..., :3]
            if given.called and (
                page := labelled(given.call_args[0][0], key, len(key) / read.pages[0].height)
            ):
                yield page


if __name__ == "__main__":
    safetensors.numpy.save_file(fitted(list(pages_in(Path(sys.argv[1])))), WEIGHTS)
