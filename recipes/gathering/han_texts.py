"""Writes Chinese and Japanese texts and their alphabet: python recipes/gathering/han_texts.py STORE MATERIAL

STORE keeps the downloads. It needs wordfreq from pip.
"""

import gzip
import random
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from itertools import chain
from pathlib import Path

import msgpack
import wordfreq
from alphabets import BESIDE_HAN
from codes import with_code
from texts import HELD_OUT_LINES, taken, text_of, write_texts
from translations import sentences
from word_lists import everyday_sentences

from ocrcli.writing.scripts import HAN_AND_KANA, main_script, script_of

#: Each language's list of words, the national encoding that its fonts cover, and how many characters it gets.
LANGUAGES = {"zh-cn": ("zh", "gb2312", 4300), "zh-tw": ("zh", "big5", 4300), "ja": ("ja", "shift_jis", 2700)}
SIZE = 500_000  # characters from each source
RARE_LINES = 12_000


def is_encodable(text: str, encoding: str) -> bool:
    return text.encode(encoding, "ignore").decode(encoding) == text


def traditional(shares: dict[str, float], running: str) -> dict[str, float]:
    """The list is of simplified words. Where a character has several older forms, `running` text chooses."""
    table = files("wordfreq").joinpath("data/_chinese_mapping.msgpack.gz").read_bytes()
    counts = Counter(running)
    simpler = msgpack.loads(gzip.decompress(table), strict_map_key=False)
    older = sorted((chr(old) for old in simpler if is_encodable(chr(old), "big5")), key=counts.__getitem__)
    pairs = ((simpler[ord(old)], old) for old in older)
    forms = {new: old for new, old in pairs if counts[old] > counts[new] or not is_encodable(new, "big5")}
    translation = str.maketrans(forms)
    return {word.translate(translation): share for word, share in shares.items()}


def commonest(shares: dict[str, float], count: int) -> list[str]:
    totals: dict[str, float] = {}
    for word, share in shares.items():
        for character in word:
            totals[character] = totals.get(character, 0) + share
    return sorted((c for c in totals if script_of(c) == "Hani"), key=lambda c: -totals[c])[:count]


def rare_lines(characters: list[str], rng: random.Random) -> Iterator[str]:
    """Running text would show most characters only a few times in a whole training."""
    for _ in range(RARE_LINES):
        yield "".join(rng.choices(characters, k=rng.randint(8, 40)))


def han_text(code: str, store: Path) -> tuple[str, str, list[str]]:
    """What to learn from, what to test on, and its Han characters."""
    (listing, encoding, count), rng = LANGUAGES[code], random.Random(code)
    real = sentences(code, store)
    shares = wordfreq.get_frequency_dict(listing, "large")
    shares = traditional(shares, "".join(real)) if code == "zh-tw" else shares
    shares = {w: s for w, s in shares.items() if is_encodable(w, encoding) and main_script(w) in HAN_AND_KANA}
    characters = commonest(shares, count)
    known = {"\n", *characters, *BESIDE_HAN}
    rng.shuffle(real)
    lines = chain(
        taken(real[HELD_OUT_LINES:], SIZE),
        taken(everyday_sentences(listing, shares, rng), 2 * SIZE),
        rare_lines(characters, rng),
    )
    learned = [with_code(line, code, rng) for line in lines]
    rng.shuffle(learned)
    text = "".join(filter(known.__contains__, unicodedata.normalize("NFC", "\n".join(learned))))
    return text, "\n".join(real[:HELD_OUT_LINES]), characters


def main(store: Path, material: Path) -> None:
    store.mkdir(exist_ok=True)
    parts = {code: han_text(code, store) for code in LANGUAGES}
    texts = {code: text for code, (text, _, _) in parts.items()}
    english = "".join(filter(str.isascii, text_of("en", store)[0]))
    write_texts(material / "texts", texts | {"en": english})
    write_texts(material / "held_out", {code: held for code, (_, held, _) in parts.items()})
    characters = sorted({character for *_, own in parts.values() for character in own})
    (material / "alphabet.txt").write_text(BESIDE_HAN + "".join(characters), "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
