"""Gives headings their levels, on one page or through a whole document."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import log

from ocrcli.inputs.page import Bookmark
from ocrcli.layout.patterns import SECTION
from ocrcli.results import Block, Kind

STEP = 1.03  # sizes are counted in steps of this ratio
ALIKE_STEPS = 3  # sizes that differ by no more are one size, as measured twice
MAX_LEVEL = 6
_NUMBER = re.compile(
    r"^(?:[^\W\d]+ )?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.:]?\s+"
)  # such as "2.1" or "Appendix A"


class HeadingLevels:
    """A place in a PDF's outline or a section's number sets a level. Other headings follow by their size."""

    def __init__(self) -> None:
        self._counts = Counter[tuple[int, int]]()  # by size and by stated depth, which is 0 if there is none

    def add(self, blocks: Iterable[Block]) -> None:
        self._counts.update((_size(block), _depth(block)) for block in blocks if block.size)

    def ranked(self, blocks: Iterable[Block]) -> list[Block]:
        sizes: dict[int, int] = {}  # the usual size of each stated depth, among its largest
        for (size, depth), _ in self._counts.most_common():
            if all(other - size <= 2 * ALIKE_STEPS for other, own in self._counts if own == depth):
                sizes.setdefault(depth, size)
        sizes.pop(0, None)
        top, ranks = max(sizes.values(), default=None), list[int]()
        for size in sorted((size for size, depth in self._counts if not depth), reverse=True):
            ranks += [size] * (not ranks or ranks[-1] - size > ALIKE_STEPS)
        has_title = top is not None and 1 in sizes and bool(ranks) and ranks[0] - top > ALIKE_STEPS

        def level(block: Block) -> int:
            size, depth = _size(block), _depth(block)
            # In small type, a number is that of a step or an item.
            if block.outline_depth or (depth and sizes[depth] - size <= 2 * ALIKE_STEPS):
                return has_title + depth
            if not sizes:
                return sum(rank >= size for rank in ranks)
            if has_title and size >= ranks[0] - ALIKE_STEPS:
                return 1
            larger = [depth for depth, other in sizes.items() if other - size > ALIKE_STEPS]
            return has_title + max(larger, default=0) + 1

        return [
            replace(each, level=min(level(each), MAX_LEVEL)) if each.size or each.outline_depth else each
            for each in blocks
        ]


def with_bookmarks(blocks: Sequence[Block], bookmarks: Sequence[Bookmark]) -> list[Block]:
    """Makes a heading of the block that each bookmark names. A bookmark may leave out the number."""
    result, places = list(blocks), defaultdict[str, list[int]](list)
    for index, block in enumerate(blocks if bookmarks else ()):
        if block.text and block.kind in (Kind.HEADING, Kind.PARAGRAPH, Kind.LIST_ITEM):
            places[_key(block.text)].append(index)
    for bookmark in bookmarks:
        if (key := _key(bookmark.title)) and (own := places[key]):
            own.remove(index := min(own, key=lambda index: blocks[index].kind is not Kind.HEADING))
            depth, level = bookmark.depth, min(bookmark.depth, MAX_LEVEL)
            result[index] = replace(blocks[index], kind=Kind.HEADING, level=level, outline_depth=depth)
    return result


def _key(title: str) -> str:
    return "".join(filter(str.isalnum, _NUMBER.sub("", title))).casefold()


def _size(block: Block) -> int:
    return round(log(block.size or 1, STEP))


def _depth(block: Block) -> int:
    text = block.text or ""
    numbered = SECTION.match(text) and len(re.findall(r"\w+", text.split()[0]))
    return block.outline_depth or numbered or 0
