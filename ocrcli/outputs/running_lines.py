"""Finds the running heads and feet that can be left out: page numbers, and lines that other pages repeat."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from ocrcli.results import UNREAD, Block, Kind, Page

Phrases = dict[int, set[str]]  # what each running head and foot of a page says, by the index of its block

_NUMBER = r"[1-9]\d{0,2}"  # a longer one is as likely a year or an amount
_ROMAN = "(?=[ivx])x{0,3}(?:i[xv]|v?i{0,3})"
_PAGE = r"(?:page|pagina|página|seite|strona|страница|стр\.|p\.)"
_NAMED = rf"\b{_PAGE} ?\d+(?: ?(?:/|of|von|sur|de|di|van|z|из) ?\d+)?\b|第 ?\d+ ?页"
_BARE = re.compile(rf"{_NUMBER}|{_ROMAN}", re.IGNORECASE)
_FRAMED = re.compile(
    rf"[-–—~·\[] ?(?:{_BARE.pattern}) ?[-–—~·\]]|{_NUMBER} (?:/|of) {_NUMBER}", re.IGNORECASE
)
#: Separates a running head's own words from its page number.
_SEPARATOR = re.compile(rf"{_NAMED}|\s[|·•]\s", re.IGNORECASE)


def running_phrases(page: Page) -> Phrases:
    """The phrases of each running head and foot. One that is only a page number has none."""
    kinds = (Kind.RUNNING_HEAD, Kind.RUNNING_FOOT)
    phrases = {index: set[str]() for index, block in enumerate(page.blocks) if block.kind in kinds}
    for region in page.with_placeholders():
        if region.block in phrases:
            block = page.blocks[region.block]
            if not (_BARE.fullmatch(block.text or "") and _is_alone_in_its_row(block, page)):
                phrases[region.block].update(_phrases(region.text or "", page.index + 1))
    return phrases


def _phrases(text: str, place: int) -> Iterator[str]:
    """Letters and digits only, since two readings of one line often differ in the rest."""
    for part in map(str.strip, _SEPARATOR.split(text)):
        if part.isdecimal() and len(part) < 5:
            # It may be an amount. A page number has the same offset from `place` on other pages.
            yield from [f"{int(part) - place:+}"] * (int(part) != place)
        elif not _FRAMED.fullmatch(part):
            yield from filter(None, ["".join(c for c in part.casefold() if c.isalnum() or c == UNREAD)])


def _is_alone_in_its_row(block: Block, page: Page) -> bool:
    angle = math.radians(page.rotation)

    def depths(each: Block) -> list[float]:
        return [y * math.cos(angle) - x * math.sin(angle) for x, y in each.polygon]

    middle = sum(depths(block)) / len(block.polygon)
    others = (depths(each) for each in page.blocks if each is not block)
    return not any(min(other) < middle < max(other) for other in others)


class Repeats:
    """Counts the pages on which each phrase runs."""

    def __init__(self) -> None:
        self._pages = Counter[str]()

    def add(self, phrases: Phrases) -> None:
        self._pages.update(set[str]().union(*phrases.values()))

    def cover(self, phrases: set[str]) -> bool:
        return all(self._pages[phrase] > 1 and UNREAD not in phrase for phrase in phrases)
