"""Puts numbers and Latin codes into lines of other scripts, where spelling is no help in reading them."""

import random
import re
import string

from patterns import PATTERNS, filled

SHARE = 0.12  # of the lines get one
_NUMBERS = [
    "~d",
    "~d",
    "~n000",
    "~n00",
    "~n~r",
    "~4/~9~9/0~9",
    "~n/~n",
    "0~9~9~4~4",
    "~9~9:~9~9",
    "~n0~9",
    "~4",
]
_CODES = ["~A~A~9~A-~A~A~9~A-~A~A~9~A", "~A~A~9~9~A~A~9~9", "~A~A~A~9~9", "~A~4", "~=~=~4", "~U~A~AXXX"]
_CODES += ["<***|****|******|********>~4", "~4<**|****|******>~4"]  # the numbers of cards
_WORDS = ["ref", "inv", "top", "order", "code", "id", "box", "max"]
#: The zero of each language's own digits.
ZEROS = {"ar": "٠", "fa": "۰", "ur": "۰", "hi": "०", "mr": "०", "ne": "०", "sa": "०", "bn": "০", "th": "๐"}
ZEROS |= {"gu": "૦", "pa": "੦", "or": "୦", "te": "౦", "kn": "೦", "lo": "໐", "my": "၀", "km": "០"}


def with_code(line: str, language: str, rng: random.Random) -> str:
    if rng.random() > SHARE:
        return line
    is_number = rng.random() < (0.75 if language in ZEROS else 0.4)
    patterns = rng.choice((_NUMBERS, PATTERNS["digits"]) if is_number else (_CODES, PATTERNS["codes"]))
    code = filled(rng.choice(patterns), _WORDS, rng)
    if language in ZEROS and not re.search("[A-Za-z]", code) and rng.random() < 0.8:
        own = "".join(chr(ord(ZEROS[language]) + value) for value in range(10))
        code = code.translate(str.maketrans(string.digits, own))
    words = line.split()
    words.insert(rng.randint(0, len(words)), code)
    return " ".join(words)
