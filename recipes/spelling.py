"""Counts how words are spelled, for `abcnetv2`: python recipes/spelling.py MATERIAL

It needs wordfreq from pip, and the English text of gathering/texts.py, which has figures and punctuation.
"""

import random
import sys
from pathlib import Path

import wordfreq

from ocrcli.writing.ngrams import write_ngrams
from ocrcli_abcnetv2.spelling import SYMBOLS, TABLE, plain

SHARES = {"en": 1, "de": 0.1, "es": 0.1, "fr": 0.1, "it": 0.1}
CORPUS = 1.2e7  # words


def main(material: Path) -> None:
    words = (material / "texts/en.txt").read_text("utf-8").split()
    for language, share in SHARES.items():
        for word, frequency in wordfreq.get_frequency_dict(language, "small").items():
            # By the square root, since signs have far more names and nouns than prose has.
            words += [word] * round(share * (frequency * CORPUS) ** 0.5)
    random.Random(0).shuffle(words)
    write_ngrams(TABLE, filter(set(SYMBOLS).issuperset, map(plain, words)), SYMBOLS)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
