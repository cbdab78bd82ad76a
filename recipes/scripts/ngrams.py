"""Counts the n-grams of the texts into a run's folder: python recipes/scripts/ngrams.py MATERIAL RUN"""

import argparse
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from ocrcli.weights.description import read_description
from ocrcli.writing.bidi import as_seen, is_right_to_left
from ocrcli.writing.ngrams import write_ngrams
from ocrcli.writing.scripts import clusters
from ocrcli_scripts.loading import DESCRIPTION, NGRAMS, classes_of
from ocrcli_scripts.settings import Settings

CAPITALS = 10  # one line in so many is counted in capitals too
LEAST_COUNTS = (1, 1, 3, 6, 10)  # by length; they keep the table small


def lines_of(material: Path, alphabet: set[str]) -> Iterator[str]:
    for path in sorted(material.glob("texts/*.txt")):
        for number, line in enumerate(path.read_text("utf-8").split("\n")):
            for typed in {line, line if number % CAPITALS else line.upper()}:
                seen = "".join(cluster for _, cluster in as_seen(clusters(typed), is_right_to_left(typed)))
                if alphabet.issuperset(letters := unicodedata.normalize("NFD", seen)):
                    yield letters


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("material", type=Path)
    parser.add_argument("run", type=Path)
    arguments = parser.parse_args()
    _, alphabet = read_description(arguments.run / DESCRIPTION, Settings)
    lines = lines_of(arguments.material, set(alphabet))
    write_ngrams(arguments.run / NGRAMS, lines, classes_of(alphabet), LEAST_COUNTS)


if __name__ == "__main__":
    main()
