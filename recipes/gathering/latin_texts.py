"""Writes Latin texts and their alphabet: python recipes/gathering/latin_texts.py STORE MATERIAL

STORE keeps the downloads. It needs wordfreq from pip.
"""

import random
import re
import sys
import sysconfig
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

import wordfreq
from packages import debian
from patterns import PATTERNS, filled
from translations import sentences
from word_lists import everyday_sentences, frequencies

from ocrcli.training.synthetic.prose import PUNCTUATION
from ocrcli.weights.description import ASCII

LETTERS = "àáâãäåāăąæçćĉċčďđðèéêëēėęěĝğġģĥħìíîïīįıĵķĺļľłñńņňŋòóôõöøōőœŕřśŝşšșßţťțþùúûüūŭůűųŵýÿŷźżž"
SIGNS = "‚‹›¿¡§¶†‡®™¢¥₹₺µ±÷≤≥≠≈√∞←→½⅓⅔¼¾⅛⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻₀₁₂₃₄₅₆₇₈₉ªº☐☑✓"
ALPHABET = ASCII + PUNCTUATION + LETTERS + LETTERS.upper() + SIGNS
READ = frozenset(unicodedata.normalize("NFD", ALPHABET))

#: How many thousand characters each language gets from each of its sources.
SIZES = {"en": 900, "de": 400, "fr": 400, "es": 200, "it": 200, "pt": 150, "pl": 200, "cs": 200, "tr": 150}
#: Languages that share a file have much the same letters, so the same fonts can write them.
POOLS = {
    "northern": ("nl", "sv", "da", "nb", "fi", "is"),
    "central": ("sk", "sl", "hr", "hu", "ro"),
    "baltic": ("et", "lv", "lt"),
    "western": ("ca", "gl", "eu", "ga", "cy"),
}
POOLED_SIZE = 60
FORTUNES = {"en": "fortunes", "pt": "fortunes-br"} | {
    code: f"fortunes-{code}" for code in ("de", "es", "it", "pl", "cs")
}
#: Their lines are to be read as nothing, which leaves them to the reader of scripts.
UNREAD = ("ru", "el", "ar", "he", "hi", "bn", "ta", "ko", "zh")
MADE_UP_LINES = 20_000


def sayings(code: str, store: Path) -> list[str]:
    files = debian(FORTUNES[code], store).glob("usr/share/games/fortunes/**/*") if code in FORTUNES else ()
    found = [
        " ".join(saying.split())
        for path in sorted(files)
        if path.is_file() and not path.is_symlink() and not re.search(r"\.dat$|/off/|art$", str(path))
        for saying in path.read_text("utf-8", "replace").split("%\n")
    ]
    return [saying for saying in found if sum(map(str.isalpha, saying)) > 0.7 * len(saying)]


def typeset(line: str, code: str) -> str:
    """With a printer's quotes and dashes in place of a typist's."""
    quotes = {"de": "„“", "cs": "„“", "pl": "„”", "fr": "«»", "es": "«»"}.get(code, "“”")
    line = re.sub(r'"([^"]*)"', rf"{quotes[0]}\1{quotes[1]}", line)
    return re.sub(r"(?<!\w)'(?=\w)", "‘", line).replace("'", "’").replace("--", "—").replace(" - ", " – ")


def readable(lines: Iterable[str], size: int) -> Iterator[str]:
    """About `size` characters, without the words that the alphabet lacks."""
    for line in lines:
        words = unicodedata.normalize("NFC", line).split()
        yield " ".join(word for word in words if READ.issuperset(unicodedata.normalize("NFD", word)))
        if (size := size - len(line)) < 0:
            return


def text_of(code: str, store: Path) -> str:
    rng, size = random.Random(code), 1000 * SIZES.get(code, POOLED_SIZE)
    said, translated = sayings(code, store), sentences(code, store)
    lines = [
        *readable(rng.sample(said, len(said)), 2 * size),
        *readable(rng.sample(translated, len(translated)), size // 2 if said else size),
        *readable(everyday_sentences(code, frequencies(code), rng), size),
    ]
    if code == "tr":  # drawn capitals follow English rules, and so would never have a dotted I
        lines += [line.replace("i", "İ").upper() for line in lines[::2]]
    rng.shuffle(lines)
    return "\n".join(typeset(line, code) if rng.random() < 0.5 else line for line in lines)


def with_rare_letters(words: list[str], rng: random.Random) -> str:
    """Languages with no text at hand, such as Maltese and Esperanto, have letters that no other shows."""
    chosen = rng.choices(words, k=MADE_UP_LINES)
    return " ".join(
        "".join(rng.choice(LETTERS + "İïîëÿæœœ" * 4) if rng.random() < 0.2 else c for c in w) for w in chosen
    )


def words_with_rare_accents(rng: random.Random) -> str:
    """Running text has too few of these to outweigh their plain look-alikes."""
    turkish = [word.replace("i", "İ").upper() for word in wordfreq.top_n_list("tr", 3000) if "i" in word]
    french = [word for word in wordfreq.top_n_list("fr", 300_000) if set(word) & set("œæïîûëÿ")]
    return " ".join(readable(rng.sample(turkish + french, len(turkish + french)), 100_000))


def python_source(rng: random.Random) -> str:
    """Lines of the standard library."""
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    lines = [line.strip() for path in files for line in path.read_text("utf-8").splitlines()]
    code = [line for line in lines if line.isascii() and re.search(r"[_=\[(]", line)]
    return "\n".join(rng.sample(code, MADE_UP_LINES))


def main(store: Path, material: Path) -> None:
    (folder := material / "texts").mkdir(parents=True, exist_ok=True)
    store.mkdir(exist_ok=True)
    rng, words = random.Random(0), [w for w in wordfreq.top_n_list("en", 12_000) if re.fullmatch("[a-z]+", w)]
    texts = {code: text_of(code, store) for code in SIZES}
    texts |= {name: "\n".join(text_of(c, store) for c in codes) for name, codes in POOLS.items()}
    texts["letters"] = with_rare_letters(words, rng)
    texts["accents"] = words_with_rare_accents(rng)
    for name, patterns in PATTERNS.items():
        texts[name] = "\n".join(filled(each, words, rng) for each in rng.choices(patterns, k=MADE_UP_LINES))
    texts["python"] = python_source(rng)
    for code in UNREAD:
        texts[code] = " ".join(w for w in wordfreq.top_n_list(code, 1500) if READ.isdisjoint(w))
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")
    (material / "alphabet.txt").write_text(ALPHABET, "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
