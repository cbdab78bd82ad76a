"""Counts how words are spelled, for `dbnet`: python recipes/latin_spelling.py SETS MATERIAL

SETS holds the training sets, whose labels count too. MATERIAL comes from gathering/latin_texts.py.
"""

import sys
import unicodedata
from functools import cache
from pathlib import Path

from ocrcli.evaluation.sets import read_set
from ocrcli.training.crops import read_crops
from ocrcli.writing.ngrams import write_ngrams
from ocrcli_dbnet.spelling import SYMBOLS, TABLE, symbol_of

TEXTS = ("en", "de", "fr", "es", "it", "pt", "pl", "cs", "tr", "northern", "central", "baltic", "western")
RARE_WORDS = "accents"
CROPS = ("real/print-train", "real/handwriting-train")
LEAST_COUNTS = (1, 1, 3, 5, 7)  # by length; they keep the table small


def main(sets: Path, material: Path) -> None:
    words = " ".join(
        (material / f"texts/{name}.txt").read_text("utf-8") for name in (*TEXTS, RARE_WORDS)
    ).split()
    for samples in (read_set(sets / "sroie-train"), *(read_crops(sets / name) for name in CROPS)):
        words += [word for sample in samples for label in sample.labels for word in label.text.split()]
    folded = "".join(map(cache(symbol_of), unicodedata.normalize("NFD", " ".join(words))))
    write_ngrams(TABLE, [folded], SYMBOLS, LEAST_COUNTS)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
