"""Writes a file of text for each language, and the alphabet: python recipes/gathering/texts.py STORE MATERIAL

STORE keeps the downloads. It needs wordfreq, pythainlp and indic-transliteration from pip, and Debian's
tesseract-ocr to unpack lists of words.
"""

import random
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from alphabets import ALPHABET, span
from books import BOOKS
from codes import with_code
from old_russian import before_the_reform
from translations import sentences
from word_lists import LISTED, everyday_sentences, frequencies, listed_words

from ocrcli.writing.scripts import COMMON, LATIN, clusters, main_script, script_of

READ = frozenset(unicodedata.normalize("NFD", ALPHABET))
# Many Korean fonts have only the 2,350 syllables of KS X 1001.
RARE_HANGUL = re.compile(
    f"[\u1100-\u11ff{''.join(c for c in span(0xAC00, 0xD7A3) if len(c.encode('euc-kr')) > 2)}]"
)
#: A joiner stays only where it changes how the letters look.
IDLE_JOINERS = re.compile(
    "(?<![\u0600-\u06ff\u0c4d\u0ccd\u0d4d])\u200c|\u200c(?![\u0600-\u06ff\u0c15-\u0d39])"
    "|(?<!\u0dca)\u200d|\u200d(?![\u0d9a-\u0dc6])"
)
#: Malayalam's chillus were once typed with a joiner.
CHILLUS = {f"{letter}\u0d4d\u200d": chillu for letter, chillu in zip("ണനരലള", "ൺൻർൽൾ", strict=True)}
RESPELLED = CHILLUS | {"״": '"', "׳": "'", "፡፡": "።", "\u0ecd\u0eb2": "\u0eb3"}
#: Keyboards mix these up, and each language has only one of a pair.
OWN_LETTERS = {"fa": ("يىك", "ییک"), "ur": ("يىك", "ییک"), "ar": ("یک", "يك"), "hy": (":`", "։՝")}

# How many thousand characters each language gets from each of its sources.
SIZES = {"en": 400, "ru": 500, "el": 350, "vi": 350, "ko": 300, "ar": 500, "he": 500, "hi": 450, "th": 450}
SIZES |= {"bn": 400, "ta": 450, "uk": 200, "fa": 200, "ur": 120, "mr": 300, "ne": 100, "bg": 100}
SIZES |= {"grc": 600, "sa": 900, "ar-old": 500, "fa-old": 300, "ru-old": 120, "sr": 100}
SIZES |= dict.fromkeys(LISTED, 200)
SIZES |= dict.fromkeys(("mk", "be", "mn", "tg", "de", "fr", "es", "pl", "cs", "tr", "ro"), 40)
NAMED_ONLY = {"zh-cn": 50, "zh-tw": 30, "ja": 25, "dz": 25}
#: These have no real set, so some of their lines are kept for the pages of recipes/scripts/worn_pages.py.
TESTED = LISTED.keys() - {"kk"}
HELD_OUT_LINES = 150
#: Made-up words in these stand for all the scripts that the reader can't name.
MADE_UP = {"syriac": (0x710, 0x72C), "thaana": (0x780, 0x7B0), "nko": (0x7CA, 0x7EA)}
MADE_UP |= {"cherokee": (0x13A0, 0x13F4), "canadian": (0x1401, 0x15A6), "tifinagh": (0x2D30, 0x2D65)}
MADE_UP |= {"javanese": (0xA984, 0xA9BC), "olchiki": (0x1C5A, 0x1C77), "mongolian": (0x1820, 0x1842)}
#: Languages that share a file, so that they don't crowd out their script's main one.
POOLS = {"cyrillic": ("bg", "mk", "be", "mn", "tg"), "latin": ("de", "fr", "es", "pl", "cs", "tr", "ro")}
#: Signs that the sources lack.
EXTRA = {"ar": "٥٪", "hi": "₹५ ॐ", "bn": "৳৫", "th": "฿5", "km": "៥៛", "pa": "ੴ", "he": "₪5 ו־ב"}
EXTRA |= {"ko": "₩5 「가」 『나』 가·나", "ru": "5₽ 5₴", "ru-old": "2½ 7¼ 4¾ 13½ 9¾ 61¼"}
EXTRA |= {"en": "§5 ±5 ® → ¿a ¡a å æ ø œ ð þ ā ő ½ 3¼ 1¾"}


def sources_of(code: str, store: Path, rng: random.Random) -> list[Iterator[str]]:
    """Each gives lines in no order. Running text comes first, if there is any."""
    if code == "ru-old":
        return [map(before_the_reform, source) for source in sources_of("ru", store, rng)]
    lines = sorted(set(BOOKS[code](store, rng))) if code in BOOKS else sentences(code, store)
    sources = [iter(rng.sample(lines, len(lines)))] if lines else []
    if code not in BOOKS and code not in NAMED_ONLY:
        shares = listed_words(code, store, " ".join(lines)) if code in LISTED else frequencies(code)
        sources.append(everyday_sentences(code, shares, rng))
    return sources


def taken(lines: Iterable[str], size: int) -> Iterator[str]:
    """About `size` characters."""
    for line in lines:
        yield line
        if (size := size - len(line)) < 0:
            return


def readable(line: str, language: str) -> str:
    """In one spelling, and without the words that the alphabet lacks."""
    for old, new in RESPELLED.items():
        line = line.replace(old, new)
    line = unicodedata.normalize("NFC", line).translate(str.maketrans(*OWN_LETTERS.get(language, ("", ""))))
    words = IDLE_JOINERS.sub("", RARE_HANGUL.sub("", line)).split()
    return " ".join(word for word in words if _is_whole(word))


def _is_whole(word: str) -> bool:
    """A mark with no letter before it would be drawn on a dotted circle."""
    bare = (cluster for cluster in clusters(word) if not cluster[0].isalpha())
    return READ.issuperset(unicodedata.normalize("NFD", word)) and not any(
        unicodedata.category(cluster[-1])[0] == "M" for cluster in bare
    )


def in_one_script(lines: list[str]) -> list[str]:
    """And Latin. One stray digit of another script would have its whole kind drawn in the text's figures."""
    text = "".join(lines)
    scripts = {main_script(text), LATIN, COMMON}
    strays = {character for character in set(text) if script_of(character) not in scripts}
    return list(filter(strays.isdisjoint, lines))


def text_of(code: str, store: Path) -> tuple[str, str]:
    """What to learn from, and what to test on."""
    rng, language = random.Random(code), code.removesuffix("-old")
    sources = sources_of(code, store, rng)
    held_out = [readable(next(sources[0]), language) for _ in range(HELD_OUT_LINES * (code in TESTED))]
    lines = [readable(line, language) for source in sources for line in taken(source, 1000 * SIZES[code])]
    lines = [line for line in in_one_script(lines) if line not in held_out]
    if code not in ("en", *POOLS["latin"]):
        lines = [with_code(line, language, rng) for line in lines]
    lines += EXTRA.get(code, "").split() * 20
    rng.shuffle(lines)
    return "\n".join(lines), "\n".join(held_out)


def named_only(code: str, store: Path) -> str:
    """With the usual characters alone, since rare ones would need whole fonts."""
    text = "\n".join(taken(sources_of(code, store, random.Random(code))[0], 1000 * NAMED_ONLY[code]))
    usual = {character for character, _ in Counter(text).most_common(1000)}
    return "".join(character for character in text if character in usual)


def made_up(first: int, last: int) -> str:
    rng, characters = random.Random(first), span(first, last)
    letters = [c for c in clusters(" ".join(characters)) if c.isalpha() and script_of(c) != COMMON]
    marks = [c for c in characters if unicodedata.category(c)[0] == "M"] + [""] * 8
    words = ([rng.choice(letters) + rng.choice(marks) for _ in range(rng.randint(2, 7))] for _ in range(2000))
    return " ".join(map("".join, words))


def write_texts(folder: Path, texts: dict[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")


def main(store: Path, material: Path) -> None:
    store.mkdir(exist_ok=True)
    parts = {code: text_of(code, store) for code in SIZES}
    texts = {code: learned for code, (learned, _) in parts.items()}
    texts |= {name: "\n".join(map(texts.pop, codes)) for name, codes in POOLS.items()}
    texts |= {code: named_only(code, store) for code in NAMED_ONLY}
    texts |= {name: made_up(*block) for name, block in MADE_UP.items()}
    write_texts(material / "texts", texts)
    write_texts(material / "held_out", {code: held for code, (_, held) in parts.items() if held})
    (material / "alphabet.txt").write_text(ALPHABET, "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
