"""Tells amounts from codes, so that a spreadsheet can add up the first and keeps the second as printed."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from ocrcli.results import Cell

MAX_DIGITS = 15  # a spreadsheet rounds longer numbers
MAX_BARE_DIGITS = 8  # more digits with no separator are an account's or a phone's number
MAX_DISSENT = 0.05  # the share of a document's amounts that may show the other decimal sign, as misread

_CURRENCY = "[$€£¥₹₽₩]"
_FRAME = re.compile(
    rf"(?P<before>[-−–+(]?(?:{_CURRENCY} ?)?[-−–(]?)(?P<digits>[0-9.,'’ \xa0\u202f]*[0-9])"
    rf"(?P<after>\)?(?: ?(?:%|{_CURRENCY}))?\)?)"
)
_DIGITS = {
    sign: re.compile(
        rf"(?P<whole>0|[1-9]\d*|"
        rf"[1-9]\d{{0,2}}(?P<group>[{other}'’ \xa0\u202f])\d{{3}}(?:(?P=group)\d{{3}})*|)"
        rf"(?:[{sign}](?P<fraction>\d+))?"
    )
    for sign, other in (".,", ",.")
}
_CODE = re.compile(r"0\d+")


@dataclass(frozen=True, slots=True)
class Amount:
    value: float
    format: str  # the spreadsheet's number format that shows it as it was printed


def decimal_sign(cells: Iterable[Cell]) -> str | None:
    """The sign that the amounts agree on. First columns have no say, since they hold numbers such as 1.2."""
    votes = Counter[str]()
    for cell in (cell for cell in cells if cell.column):
        if len(signs := [sign for sign in _DIGITS if _read(cell.text, sign)]) == 1:
            votes.update(signs)
        elif signs and re.search(r"[$£]\W*\d+,\d{3}\b", cell.text):  # no dollars have a decimal comma
            votes.update(".")
    return next((sign for sign in votes if votes[sign] >= (1 - MAX_DISSENT) * votes.total()), None)


def amount_of(text: str, sign: str | None) -> Amount | None:
    """Without a decimal `sign`, only what can be read in one way alone is an amount."""
    readings = {amount for each in sign or _DIGITS if (amount := _read(text, each))}
    return readings.pop() if len(readings) == 1 else None


def is_code(text: str) -> bool:
    return bool(_CODE.fullmatch(text))


def _read(text: str, sign: str) -> Amount | None:
    frame = _FRAME.fullmatch(text)
    if not frame or not (digits := _DIGITS[sign].fullmatch(frame["digits"])):
        return None
    before, after, fraction = frame["before"], frame["after"], digits["fraction"] or ""
    whole, signs = re.sub(r"\D", "", digits["whole"]), re.sub(r"[^-−–+()]", "", before + after)
    # Spaces group the digits of phone numbers too, and those may start with a plus.
    is_bare = not (fraction or after or before.strip("+")) and digits["group"] in (None, " ")
    is_phone = is_bare and len(whole) > (4 if signs else MAX_BARE_DIGITS)
    if is_phone or len(whole + fraction) > MAX_DIGITS or signs not in ("", "+", "-", "−", "–", "()"):
        return None
    value = float(f"{whole}.{fraction}e{-2 if '%' in after else 0}")
    number = ("#,##0" if digits["group"] else "0") + ("." + "0" * len(fraction)).rstrip(".")
    prefix, suffix = (re.sub(r"[^%]+", r'"\g<0>"', re.sub("[-−–+()]", "", each)) for each in (before, after))
    shown = prefix + number + suffix
    format = {"()": f"{shown};({shown})", "+": f"+{shown};-{shown}"}.get(signs, shown)
    return Amount(value if signs in ("", "+") else -value, format)
