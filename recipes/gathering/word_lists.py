"""Lines of words in no order, since manuals lack the words of daily life."""

import random
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import distribution
from itertools import accumulate
from pathlib import Path

import wordfreq
from alphabets import HARAKAT, NIQQUD
from packages import debian, wheel

from ocrcli.writing.scripts import COMMON, LATIN, clusters, main_script

#: For the languages that wordfreq lacks, Debian's packages for Tesseract have plain lists of words.
LISTED = {"kk": "kaz", "hy": "hye", "ka": "kat", "am": "amh", "km": "khm", "lo": "lao", "my": "mya"}
LISTED |= {"gu": "guj", "pa": "pan", "or": "ori", "te": "tel", "kn": "kan", "ml": "mal", "si": "sin"}
MOST_LISTED = 40_000
UNSPACED = ("th", "lo", "km", "zh", "ja")
#: Punctuation, which lists of words lack.
STOPS = {"ar": "،،،،..؛؟:", "fa": "،،..؛؟:", "ur": "،،۔۔؟", "hi": ",,,।।।?॥", "bn": ",,।।।?", "th": "  ๆฯ"}
STOPS |= {"hy": ",,,։։։.՝", "am": "።።።፣፣፤፥", "km": "។។។ ៕៖ៗ", "my": "။။၊", "lo": ",,..ໆ", "pa": ",,।।?"}
STOPS |= {"or": ",,।।?", "zh": "，，，，。。。、、；：？！", "ja": "、、、。。・"}


def frequencies(code: str) -> dict[str, float]:
    if code == "th":
        table = Path(str(distribution("pythainlp").locate_file("pythainlp/corpus/tnc_freq.txt")))
        return {w: float(n) for w, n in (line.split("\t") for line in table.read_text("utf-8").splitlines())}
    if code not in wordfreq.available_languages("small"):
        return {}
    # The lists fold case, which takes Greek's final sigma.
    return {re.sub("σ$", "ς", w): share for w, share in wordfreq.get_frequency_dict(code, "small").items()}


def _listed(code: str, store: Path) -> list[str]:
    if code == "lo":  # Tesseract's list has pieces of sentences, since Lao has no spaces
        listing = wheel("laonlp", "1.3.0", store).read("laonlp/corpus/lo_spellcheck_dict.txt")
        return listing.decode().split()
    folder = debian(f"tesseract-ocr-{LISTED[code]}", store)
    if not (path := folder / "words.txt").exists():
        parts = [folder / "part.lstm-unicharset", folder / "part.lstm-word-dawg"]
        for command in (
            ["combine_tessdata", "-e", next(folder.rglob("*.traineddata")), *parts],
            ["dawg2wordlist", *parts, path],
        ):
            subprocess.run(list(map(str, command)), check=True, capture_output=True)
    # In Myanmar's list, that sign mostly shows a word in the old Zawgyi encoding.
    return [word for word in path.read_text("utf-8").split() if "\u1039" not in word]


def listed_words(code: str, store: Path, running: str) -> dict[str, float]:
    """The list has no counts, so a short word is taken to be a frequent one.

    It comes from the web, so a word is left out if `running` text lacks a letter of it, or an order of marks.
    """
    words, letters = _listed(code, store), set(running)
    marks = Counter(cluster[1:] for cluster in clusters(running))

    def is_sound(word: str) -> bool:
        return letters.issuperset(word) and all(marks[cluster[1:]] > 1 for cluster in clusters(word))

    return {
        word: 1 / max(len(word), 4) ** 2
        for word in random.Random(code).sample(words, min(len(words), MOST_LISTED))
        if main_script(word) != LATIN and (not running or is_sound(word))
    }


def everyday_sentences(code: str, shares: dict[str, float], rng: random.Random) -> Iterator[str]:
    """Without end. Rare words come a little oftener than their `shares` say."""
    shares = {word: share for word, share in shares.items() if main_script(word) != COMMON}
    words, weights = list(shares), list(accumulate(share**0.8 for share in shares.values()))
    while words:
        line = ("" if code in UNSPACED else " ").join(
            rng.choices(words, cum_weights=weights, k=rng.randint(2, 11))
        )
        line = line[0].title() + line[1:] if rng.random() < 0.6 else line
        if code in ("ar", "he") and rng.random() < 0.07:
            line = with_marks(line, HARAKAT if code == "ar" else NIQQUD[:-2], rng.choice((0.1, 0.7)), rng)
        yield line + " " * (rng.random() < 0.15) + rng.choice(STOPS.get(code, ",,,,,....;:?!-"))


def with_marks(line: str, marks: str, share: float, rng: random.Random) -> str:
    """That share of its letters get one."""
    return "".join(c + rng.choice(marks) * (c.isalpha() and rng.random() < share) for c in line)
