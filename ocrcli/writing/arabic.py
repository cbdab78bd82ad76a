"""Letters and digits that Arabic prints as Persian and Urdu do, but that have other code points there."""

from collections.abc import Sequence
from itertools import groupby

from ocrcli.writing.scripts import script_of

ARABIC_DIGITS, PERSIAN_DIGITS = "٠١٢٣٤٥٦٧٨٩", "۰۱۲۳۴۵۶۷۸۹"
_UNLIKE_DIGITS = frozenset(ARABIC_DIGITS[4:7] + PERSIAN_DIGITS[4:7])
#: What tells the languages apart anywhere, and what does so only at the end of a word.
_ONLY_PERSIAN, _ONLY_ARABIC = frozenset("پچژگٹڈڑںہےۓۀ۴۵۶"), frozenset("ةإأ٤٥٦")
_PERSIAN_ENDS, _ARABIC_ENDS = frozenset("ک"), frozenset("كي")
#: By whether the language is Persian or Urdu. At a word's end, Persian's yeh has no dots, as alef maksura.
_JOINED = {True: str.maketrans("يك", "یک"), False: str.maketrans("یک", "يك")}
_FINAL = {True: str.maketrans("ى", "ی"), False: str.maketrans("ی", "ى")}
_DIGITS = {
    True: str.maketrans(ARABIC_DIGITS, PERSIAN_DIGITS),
    False: str.maketrans(PERSIAN_DIGITS, ARABIC_DIGITS),
}
PLAIN = 2  # the leaning from which a line goes by itself, and not by its page


def leaning(seen: Sequence[str]) -> float:
    """Above 0 for Persian or Urdu, and below for Arabic. `seen` are clusters from left to right."""
    total = 0.0
    for index, cluster in enumerate(seen):
        letter = cluster[0]
        total += (letter in _ONLY_PERSIAN or "\u200c" in cluster) - (letter in _ONLY_ARABIC)
        if letter in "یکيك" and _is_joined(seen, index):  # the reader chose by spelling alone
            total += 0.5 if letter in "یک" else -0.5
        else:
            total += (letter in _PERSIAN_ENDS) - (letter in _ARABIC_ENDS) + 0.5 * (letter == "ی")
    return total


def in_one_language(seen: Sequence[str], page_leaning: float) -> list[str]:
    """Only a character that would look the same is changed."""
    own = leaning(seen)
    side = own if abs(own) >= PLAIN else page_leaning or own
    if not side:
        return list(seen)
    written = [
        cluster.translate((_JOINED if _is_joined(seen, index) else _FINAL)[side > 0])
        for index, cluster in enumerate(seen)
    ]
    words = (list(run) for _, run in groupby(written, str.isspace))
    return [
        cluster.translate(_DIGITS[side > 0]) if _UNLIKE_DIGITS.isdisjoint(word) else cluster
        for word in words
        for cluster in word
    ]


def _is_joined(seen: Sequence[str], index: int) -> bool:
    """To the letter after it, which stands on its left."""
    following = seen[index - 1][0] if index and "\u200c" not in seen[index] else " "
    return following.isalpha() and following != "ء" and script_of(following) == "Arab"
