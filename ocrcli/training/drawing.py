"""Sets up the synthetic text of a model that finds text and reads it."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ocrcli.training.contract import Trainer
from ocrcli.training.synthetic.fonts import fonts_for
from ocrcli.training.synthetic.painter import Painter
from ocrcli.training.synthetic.prose import Prose
from ocrcli.training.synthetic.scribe import Scribe
from ocrcli.training.synthetic.words import Words
from ocrcli.writing.scripts import is_attached

SYSTEM_WORDS = Path("/usr/share/dict/words")
ACCENTED_LATIN = "".join(map(chr, range(0xC0, 0x180)))


def painter_for(
    trainer: Trainer, fonts: Sequence[Path], word_lists: Sequence[str], labels: str, by_line: bool
) -> Painter:
    plan, alphabet = trainer.plan, trainer.alphabet
    if trainer.has_line_reader(trainer.settings):
        # Then it paints for the detector alone. It can't place marks, and most fonts lack the rarer signs.
        alphabet = "".join(c for c in alphabet if c.isascii() or c.isalpha())
    words = Words([*(word_lists or _dictionary()), labels], alphabet)
    return Painter(fonts_for(fonts, alphabet), words, by_line, plan.heights, plan.documents, plan.curved)


def scribe_for(trainer: Trainer, fonts: Sequence[Path], word_lists: Sequence[str], labels: str) -> Scribe:
    """Without word lists, made-up words keep the reader from forgetting the characters that labels lack."""
    texts, alphabet = list(word_lists), trainer.alphabet
    if not texts:
        accented = (c for c in ACCENTED_LATIN if set(unicodedata.normalize("NFD", c)) <= set(alphabet))
        whole = "".join(c for c in dict.fromkeys([*alphabet, *accented]) if not is_attached(c))
        plain = "".join(filter(str.isascii, alphabet))  # any font can write these
        rng = np.random.default_rng(trainer.plan.seed)
        texts = [Words(_dictionary(), each).text(rng) for each in (plain, whole) if each.strip()]
    texts += [labels] * bool(labels.strip())
    return Scribe(Prose(texts, alphabet), fonts, required=len(word_lists))


def _dictionary() -> list[str]:
    return [SYSTEM_WORDS.read_text("utf-8", "ignore")] if SYSTEM_WORDS.is_file() else []
