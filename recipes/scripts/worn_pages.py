"""Draws worn test pages in the fonts and texts that training never saw: worn_pages.py MATERIAL SETS

Each language becomes a folder of SETS, with images/ and each page's text in truth.jsonl.
"""

import json
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from ocrcli.arrays import Array
from ocrcli.training.synthetic.capture import sensed, speckled, warped
from ocrcli.training.synthetic.prose import Text
from ocrcli.training.synthetic.scribe import EM
from ocrcli.writing.fonts import fonts_in
from ocrcli.writing.scripts import clusters
from ocrcli.writing.shaping import Typeface, shaped, typeface

PAGES, LINES = 8, 12
WIDTH, LEADING, MARGIN = 30, 2.1, 2  # ems
SCANNED_EMS = (22, 34)  # pixels; 10-point type has these at 160 to 245 dpi


def lines_in(face: Typeface, sentences: Sequence[str], rng: Generator) -> Iterator[tuple[str, Array]]:
    """The sentences that the font has, each cut at a space to fit the page, with their ink."""
    for words in (sentences[index].split() for index in rng.permutation(len(sentences))):
        while words and face.characters.issuperset(" ".join(words).replace("\u200d", "")):
            typed = clusters(" ".join(words))
            if (line := shaped(typed, [face] * len(typed), False)).width < WIDTH:
                yield " ".join(words), line.ink(EM)[0]
                break
            words.pop()


def worn_page(inks: Sequence[Array], rng: Generator) -> Array:
    sheet = np.zeros((round(EM * (LEADING * LINES + 2 * MARGIN)), EM * (WIDTH + 2 * MARGIN)), np.uint8)
    for row, ink in enumerate(inks):
        sheet[round(EM * (MARGIN + LEADING * row)) :, EM * MARGIN :][: len(ink), : ink.shape[1]] |= ink
    height, width = sheet.shape
    tilt = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-1, 1), 1)
    ink = speckled(rng, warped(rng, cv2.warpAffine(sheet, tilt, (width, height)), False), 40)
    return sensed(rng, cv2.addWeighted(ink, -0.8, ink, 0, 235), rng.uniform(*SCANNED_EMS), EM)


def main(material: Path, sets: Path) -> None:
    faces = list(map(typeface, fonts_in(material / "held_out")))
    for path in sorted(material.glob("held_out/*.txt")):
        rng, text = np.random.default_rng(0), path.read_text("utf-8")
        letters = Text.of(text).letters
        able = [face for face in faces if len(letters - face.characters) < len(letters) / 20]
        (folder := sets / path.stem / "images").mkdir(parents=True, exist_ok=True)
        with (folder.parent / "truth.jsonl").open("w", encoding="utf-8") as truth:
            for number in range(PAGES):
                face = able[number * len(able) // PAGES]
                lines, inks = zip(*islice(lines_in(face, text.split("\n"), rng), LINES), strict=True)
                cv2.imwrite(str(folder / f"{number}.png"), worn_page(inks, rng))
                row = {"image": f"images/{number}.png", "text": "\n".join(lines), "source": "drawn"}
                print(json.dumps(row, ensure_ascii=False), file=truth)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
