"""Finds the running heads and feet that can be left out: page numbers, and lines that other pages repeat."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ocrcli.geometry.polygons import bounds
from ocrcli.results import UNREAD, Block, Kind, Page

Phrases = dict[int, set[str]]  # what each running head and foot of a page says, by the index of its block

MARGIN_SHARE, LINE_SHARE = 0.12, 0.02  # of a page's height
SURE_PAGES = 3  # a line that layout did not take for a running one must be on so many pages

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


def is_running(block: Block) -> bool:
    return block.kind in (Kind.RUNNING_HEAD, Kind.RUNNING_FOOT)


def running_phrases(page: Page) -> Phrases:
    """The phrases of each block that may be a running head or foot. A bare page number has none."""
    phrases = {index: set[str]() for index, block in enumerate(page.blocks) if is_running(block)}
    # Layout may have taken a bold one for a heading.
    for index in {0, len(page.blocks) - 1} if page.blocks else ():
        phrases |= {index: set()} if _is_line_in_margin(page.blocks[index], page) else {}
    for region in page.with_placeholders():
        if region.block in phrases:
            block = page.blocks[region.block]
            if not (_BARE.fullmatch(block.text or "") and _is_alone_in_its_row(block, page)):
                phrases[region.block].update(_phrases(region.text or "", page.index + 1))
    return phrases


def _is_line_in_margin(block: Block, page: Page) -> bool:
    _, top, _, bottom = (edge / page.height for edge in bounds(block.polygon))
    is_plain = block.kind in (Kind.HEADING, Kind.PARAGRAPH) and not block.outline_depth
    return is_plain and bottom - top < LINE_SHARE and min(bottom, 1 - top) < MARGIN_SHARE


def _key(text: str) -> str:
    """Letters and digits only, since two readings of one line often differ in the rest."""
    return "".join(c for c in text.casefold() if c.isalnum() or c == UNREAD)


def _phrases(text: str, place: int) -> Iterator[str]:
    for part in map(str.strip, _SEPARATOR.split(text)):
        if part.isdecimal() and len(part) < 5:
            # It may be an amount. A page number has the same offset from `place` on other pages.
            yield from [f"{int(part) - place:+}"] * (int(part) != place)
        elif not _FRAMED.fullmatch(part):
            yield from filter(None, [_key(part)])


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
        self._headings, self._shown = set[str](), set[frozenset[str]]()

    def add(self, blocks: Sequence[Block], phrases: Phrases) -> None:
        self._pages.update(set[str]().union(*phrases.values()))
        headings = (each for n, each in enumerate(blocks) if each.kind is Kind.HEADING and n not in phrases)
        self._headings.update(_key(each.text or "") for each in headings)

    def rewind(self) -> None:
        self._shown.clear()

    def cover(self, block: Block, phrases: set[str]) -> bool:
        """Whether the block can be left out. If only its repeats show that it runs, the first one stays."""
        if any(UNREAD in phrase for phrase in phrases):
            return False
        if is_running(block):
            return all(self._pages[phrase] > 1 or phrase in self._headings for phrase in phrases)
        words = frozenset(phrase for phrase in phrases if phrase[0] not in "+-")
        if not words or any(self._pages[phrase] < SURE_PAGES for phrase in phrases):
            return False
        was_shown = words in self._shown
        self._shown.add(words)
        return was_shown
