"""Fills in the patterns of patterns.toml: lines of forms, receipts, codes, source code and formulas."""

import random
import re
import string
import tomllib
from pathlib import Path

PATTERNS: dict[str, list[str]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_ONE_OF = {
    "9": string.digits,
    "A": string.ascii_uppercase,
    "a": string.ascii_lowercase,
    "c": "$$$$$$€€££¥₹₺",
    "^": "¹²³¹²³⁰⁴⁵⁶⁷⁸⁹",
    "_": "₂₂₃₄₀₁₂₅₆₇₈₉",
    "(": "<",
    ")": ">",
    "|": "|",
    "~": "~",
}
_SHORTHANDS = {
    "4": "<~9~9~9~9|~9~9~9~9|0000|00~9~9|~9000>",
    "m": "<~n.~9~9|~n.~9~9|~n.00|~n.~90|~n,~9~9|0.00|~9,~9~9~9.~9~9>",
    "d": "<~9/~9~9/~9~9|<0|1|2>~9/<0|1>~9/<19|20>~9~9|20~9~9-0~9-<0|1|2>~9|<0|1|2>~9.0~9.<19|20>~9~9>",
    "t": "<0|1|2|>~9:~9~9<:~9~9|>< AM| PM||>",
    "h": "<~9|a|b|c|d|e|f><~9|~9|a|c|e|f>",
}


def filled(pattern: str, words: list[str], rng: random.Random) -> str:
    """`words` are in falling order of frequency."""

    def slot(match: re.Match[str]) -> str:
        name, word = match[1], words[int(len(words) * rng.random() ** 2)]
        if name in _ONE_OF:
            return rng.choice(_ONE_OF[name])
        if name in _SHORTHANDS:
            return filled(_SHORTHANDS[name], words, rng)
        return {
            "w": word,
            "W": word.capitalize(),
            "U": word.upper(),
            "n": str(int(10 ** rng.uniform(0, 3.2))),
            "r": rng.choice("00000111" + string.digits) * rng.randint(2, 9),
            "l": rng.choice(string.ascii_lowercase) * rng.randint(2, 5),
            "=": rng.choice("*=-#") * rng.randint(1, 3),
            ".": "." * rng.randint(3, 12),
        }[name]

    while choice := re.search("<([^<>]*)>", pattern):
        pattern = pattern[: choice.start()] + rng.choice(choice[1].split("|")) + pattern[choice.end() :]
    return re.sub("~(.)", slot, pattern)
