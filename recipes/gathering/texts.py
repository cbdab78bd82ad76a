"""Writes a file of text for each language, and the alphabet: python recipes/gathering/texts.py STORE MATERIAL

STORE keeps the downloads. It needs wordfreq and pythainlp from pip, for their lists of words.
"""

import argparse
import gettext
import html
import random
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import distribution
from itertools import accumulate
from pathlib import Path

import wordfreq
from packages import debian

from ocrcli.training.synthetic.prose import PUNCTUATION
from ocrcli.weights.description import ASCII
from ocrcli.writing.scripts import COMMON, clusters, main_script, script_of


def span(first: int, last: int) -> str:
    return "".join(c for c in map(chr, range(first, last + 1)) if unicodedata.category(c) != "Cn")


CYRILLIC = span(0x430, 0x45F) + "ґәғқңөұүһҳҷҗ"
LETTERS = CYRILLIC + span(0x3B1, 0x3C9) + "àáâãäåāăąçčőżơạảșßæøœđłıðþ"
HARAKAT, NIQQUD = span(0x64B, 0x652), span(0x5B4, 0x5B9) + "\u05b0\u05b1\u05b2\u05bb\u05bc\u05c1\u05c2"
ALPHABET = "".join(
    (
        *(ASCII, PUNCTUATION, LETTERS, LETTERS.upper(), "§®±₹₪₩₽₴฿₫¿¡→「」『』"),
        *(span(0x1100, 0x1112), span(0x1161, 0x1175), span(0x11A8, 0x11C2)),  # Hangul's letters
        *(span(0x621, 0x63A), span(0x641, 0x64A), HARAKAT, "،؛؟٪۔\u0670\u200c", "پچژکگیٹڈڑںھہۂۃےۓۀ"),
        *(span(0x660, 0x669), span(0x6F0, 0x6F9), span(0x5D0, 0x5EA), NIQQUD, "־"),
        *(span(0x901, 0x903), span(0x905, 0x939), span(0x93C, 0x94D), "ॐ।॥॰ॲ", span(0x966, 0x96F)),
        *(span(0x981, 0x9D7), span(0x9E6, 0x9F1), "৳", span(0xB83, 0xBCD), "\u0bd7"),
        *(span(0xE01, 0xE39), span(0xE40, 0xE4D), span(0xE50, 0xE59)),
    )
)
READ = frozenset(unicodedata.normalize("NFD", ALPHABET))
# Many Korean fonts have only the 2,350 syllables of KS X 1001.
RARE_HANGUL = re.compile(
    f"[\u1100-\u11ff{''.join(c for c in span(0xAC00, 0xD7A3) if len(c.encode('euc-kr')) > 2)}]"
)

# How many thousand characters each language gets from its sentences, and as many from its list of words.
SIZES = {"en": 400, "ru": 500, "el": 350, "vi": 350, "ko": 300, "ar": 500, "he": 500, "hi": 450, "th": 450}
SIZES |= {"bn": 400, "ta": 450, "uk": 200, "fa": 200, "ur": 120, "mr": 300, "ne": 100, "bg": 100}
SIZES |= dict.fromkeys(("sr", "mk", "be", "kk", "mn", "de", "fr", "es", "pl", "cs", "tr", "ro"), 40)
NAMED_ONLY = ("zh", "ja", "ka", "am", "km", "hy", "my", "gu", "pa", "kn", "ml", "or", "te", "si", "dz")
#: Scripts with no text at hand get made-up words. The first is named; the others stand for all the rest.
MADE_UP = {"lo": (0xE81, 0xEB9), "syriac": (0x710, 0x72C), "thaana": (0x780, 0x7B0), "nko": (0x7CA, 0x7EA)}
MADE_UP |= {"cherokee": (0x13A0, 0x13F4), "canadian": (0x1401, 0x15A6), "tifinagh": (0x2D30, 0x2D65)}
MADE_UP |= {"javanese": (0xA984, 0xA9BC), "olchiki": (0x1C5A, 0x1C77), "mongolian": (0x1820, 0x1842)}
#: Languages that share a file, so that they don't crowd out their script's main one.
POOLS = {
    "cyrillic": ("bg", "sr", "mk", "be", "kk", "mn"),
    "latin": ("de", "fr", "es", "pl", "cs", "tr", "ro"),
}

OFFICE = {"en": "en-gb", "zh": "zh-cn", "pa": "pa-in"}
NOT_IN_OFFICE = ("ur", "hy", "my")
FIREFOX = {"hi": "hi-in", "ne": "ne-np", "hy": "hy-am"}
FIREFOX |= {
    code: code for code in ("uk", "el", "vi", "ko", "ar", "fa", "ur", "he", "mr", "th", "bn", "ta", "my")
}
HANDBOOK = {"en": "en-US", "ru": "ru-RU", "ar": "ar-MA", "fa": "fa-IR", "vi": "vi-VN", "el": "el-GR"}
HELP = ("el", "vi", "ko", "hi")
#: Punctuation and digits that lists of words lack.
STOPS = {"ar": "،،،،..؛؟:", "fa": "،،..؛؟:", "ur": "،،۔۔؟", "hi": ",,,।।।?॥", "bn": ",,।।।?", "th": "  ๆฯ"}
EXTRA = {"ar": "٠ ٥٪", "fa": "۰", "ur": "۰", "hi": "० ₹५ ॐ", "mr": "०", "ne": "०", "bn": "০ ৳৫", "th": "๐ ฿5"}
EXTRA |= {
    "he": "₪5 ו־ב",
    "ko": "₩5 「가」 『나』 가·나",
    "ru": "5₽ 5₴",
    "en": "§5 ±5 ® → ¿a ¡a å æ ø œ ð þ ā ő",
}


def raw_sentences(code: str, store: Path) -> Iterator[str]:
    if code not in NOT_IN_OFFICE:
        for path in sorted(debian(f"libreoffice-l10n-{OFFICE.get(code, code)}", store).rglob("*.mo")):
            with path.open("rb") as file:
                yield from vars(gettext.GNUTranslations(file))["_catalog"].values()
    if code in FIREFOX:
        with zipfile.ZipFile(next(debian(f"firefox-esr-l10n-{FIREFOX[code]}", store).rglob("*.xpi"))) as pack:
            for name in (name for name in pack.namelist() if name.endswith((".ftl", ".properties"))):
                yield from re.findall(r"(?m)^[^#=\n]*= *(.+)", pack.read(name).decode())
    pages = sorted(debian(f"libreoffice-help-{code}", store).rglob("*.html")) if code in HELP else []
    if code in HANDBOOK:
        pages += sorted(debian("debian-handbook", store).rglob(f"{HANDBOOK[code]}/*.html"))
    for page in pages:
        blocks = re.sub(r"</?(?:span|a|code|em|strong)\b[^>]*>", "", page.read_text("utf-8"))
        yield from map(html.unescape, re.split(r"<[^>]*>", blocks))
    if code == "ru":
        for path in sorted(debian("fortunes-ru", store).glob("usr/share/games/fortunes/ru/*.u8")):
            yield from path.read_text("utf-8").split("%\n")


def sentences(code: str, store: Path) -> list[str]:
    """Those that were translated, without their markup."""
    markup = re.compile(
        r"\([~_&]\w\)|[~_&\u0640\u200b\u200d-\u200f\u202a-\u202e]|%[A-Z0-9$]+|\{.*?\}|<.*?>|\\n"
    )
    found = sorted({" ".join(markup.sub("", text).split()) for text in raw_sentences(code, store)})
    scripts = Counter(main_script(text) for text in found if not text.isascii() or code == "en")
    script = max(scripts.keys() - {COMMON}, key=scripts.__getitem__)
    untranslated = set() if code == "en" else {text for text in found if text.isascii()}
    return [t for t in found if len(t) > 14 and t not in untranslated and main_script(t) in (script, "Hira")]


def frequencies(code: str) -> dict[str, float]:
    if code == "th":
        table = Path(str(distribution("pythainlp").locate_file("pythainlp/corpus/tnc_freq.txt")))
        return {w: float(n) for w, n in (line.split("\t") for line in table.read_text("utf-8").splitlines())}
    if code not in wordfreq.available_languages("small") or code in NAMED_ONLY:
        return {}
    # The lists fold case, which takes Greek's final sigma.
    return {re.sub("σ$", "ς", w): share for w, share in wordfreq.get_frequency_dict(code, "small").items()}


def everyday_sentences(code: str, rng: random.Random) -> Iterator[str]:
    """Words in no order, since manuals lack those of daily life. Rare ones come a little oftener."""
    shares = {word: share for word, share in frequencies(code).items() if main_script(word) != COMMON}
    words, weights = list(shares), list(accumulate(share**0.8 for share in shares.values()))
    while words:
        line = ("" if code == "th" else " ").join(
            rng.choices(words, cum_weights=weights, k=rng.randint(2, 11))
        )
        line = line[0].upper() + line[1:] if rng.random() < 0.6 else line
        if code in ("ar", "he") and rng.random() < 0.07:
            marks, share = HARAKAT if code == "ar" else NIQQUD[:-2], rng.choice((0.1, 0.7))
            line = "".join(c + rng.choice(marks) * (c.isalpha() and rng.random() < share) for c in line)
        yield line + " " * (rng.random() < 0.15) + rng.choice(STOPS.get(code, ",,,,,....;:?!-"))


def text_of(code: str, store: Path) -> str:
    rng, size = random.Random(code), 1000 * SIZES.get(code, 80 if code == "zh" else 25)
    real = sentences(code, store)
    lines = []
    for source in (iter(rng.sample(real, len(real))), everyday_sentences(code, rng)):
        left = size
        while left > 0 and (line := next(source, None)):
            line = unicodedata.normalize("NFC", line).replace("״", '"').replace("׳", "'")
            if code not in NAMED_ONLY:
                line = " ".join(w for w in line.split() if READ.issuperset(unicodedata.normalize("NFD", w)))
                line = RARE_HANGUL.sub("", line)
                line = re.sub("(?<![\u0600-\u06ff])\u200c|\u200c(?![\u0600-\u06ff])", "", line)
            lines.append(line)
            left -= len(line)
    lines += EXTRA.get(code, "").split() * 20
    rng.shuffle(lines)
    text = "\n".join(lines)
    if code in ("zh", "ja"):  # rare characters would need whole fonts
        usual = {character for character, _ in Counter(text).most_common(1000)}
        text = "".join(character for character in text if character in usual)
    return text


def made_up(first: int, last: int) -> str:
    rng, characters = random.Random(first), span(first, last)
    letters = [c for c in clusters(" ".join(characters)) if c.isalpha() and script_of(c) != COMMON]
    marks = [c for c in characters if unicodedata.category(c)[0] == "M"] + [""] * 8
    words = ([rng.choice(letters) + rng.choice(marks) for _ in range(rng.randint(2, 7))] for _ in range(2000))
    return " ".join(map("".join, words))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("material", type=Path)
    arguments = parser.parse_args()
    (folder := arguments.material / "texts").mkdir(parents=True, exist_ok=True)
    arguments.store.mkdir(exist_ok=True)
    texts = {code: text_of(code, arguments.store) for code in (*SIZES, *NAMED_ONLY)}
    texts |= {name: "\n".join(map(texts.pop, codes)) for name, codes in POOLS.items()}
    texts |= {name: made_up(*block) for name, block in MADE_UP.items()}
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")
    (arguments.material / "alphabet.txt").write_text(ALPHABET, "utf-8")


if __name__ == "__main__":
    main()
