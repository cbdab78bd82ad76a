"""Which script a text is in. Scripts go by their ISO 15924 codes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache

from fontTools import unicodedata as scripts_data

LATIN = "Latn"
COMMON = "Zyyy"  # digits and punctuation
UNKNOWN = "Zzzz"
HAN_AND_KANA = frozenset({"Hani", "Hira", "Kana"})
#: Latin script, but its stacked marks need a recogniser that knows them. The code is one for private use.
VIETNAMESE = "Qaav"

_CJK = re.compile("[\u3001-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]")
_VIETNAMESE = re.compile("[ơưƠƯĩũĨŨ\u1ea0-\u1ef9]")
# A Hangul syllable's vowel and final consonant follow its first letter as marks do.
_JAMO = range(0x1160, 0x1200)


@cache
def script_of(character: str) -> str:
    """Marks that any script may take, and ASCII's digits, count as common."""
    script: str = scripts_data.script(character)
    written = unicodedata.category(character)[0] in "LM" or character.isdecimal()
    return script if written and script != "Zinh" else COMMON


def main_script(text: str) -> str:
    """The script of most of its letters."""
    counts = Counter(map(script_of, text))
    return max(counts.keys() - {COMMON}, key=lambda script: (counts[script], script), default=COMMON)


def scripts_in(alphabet: Iterable[str]) -> frozenset[str]:
    """The scripts that this alphabet can write. Greek letters without accents count only as symbols."""
    letters = set("".join(alphabet))

    def has(sample: str) -> bool:
        return any(letters.issuperset(unicodedata.normalize(form, sample)) for form in ("NFC", "NFD"))

    scripts = set(map(script_of, letters)) | ({VIETNAMESE} if has("ạảấầơư") else set())
    return frozenset(scripts - {COMMON} - ({"Grek"} if has("α") and not has("ά") else set()))


def script_name(script: str) -> str:
    names = {VIETNAMESE: "Vietnamese", UNKNOWN: "an unknown script"}
    return names.get(script) or str(scripts_data.script_name(script))


def is_vietnamese(text: str) -> bool:
    return bool(_VIETNAMESE.search(unicodedata.normalize("NFC", text)))


def has_vietnamese_letters(text: str) -> bool:
    """Unlike `is_vietnamese`, this also counts the letters that other languages share."""
    return is_vietnamese(text) or not set("àáâãăđèéêìíòóôõùúý").isdisjoint(text.lower())


def is_latin(text: str) -> bool:
    """Whether it has no letter of another script."""
    return text.isascii() or set(map(script_of, text)) <= {LATIN, COMMON}


def is_cjk(text: str) -> bool:
    return 2 * len(_CJK.findall(text)) > len(text)


def narrowed(character: str) -> str:
    """The usual form of a full-width letter or sign."""
    is_wide = unicodedata.east_asian_width(character[0]) == "F"
    return unicodedata.normalize("NFKC", character) if is_wide else character


@cache
def is_attached(character: str) -> bool:
    """Whether it belongs to the character before it."""
    return unicodedata.category(character)[0] == "M" or ord(character) in _JAMO or character in "\u200c\u200d"


def clusters(text: str) -> list[str]:
    """Each letter together with its marks."""
    found: list[str] = []
    for character in text:
        if found and is_attached(character) and not found[-1].isspace():
            found[-1] += character
        else:
            found.append(character)
    return found
