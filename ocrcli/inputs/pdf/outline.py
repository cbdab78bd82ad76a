"""The headings that a PDF names on each page, in its outline of bookmarks or by its tags."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import pypdfium2 as pdfium

from ocrcli.inputs.page import Bookmark, TypedWord

MAX_BOOKMARKS = 20_000
_DEPTHS = {f"H{depth}": depth for depth in range(1, 7)}


def bookmarks_by_page(document: Any) -> dict[int, list[Bookmark]]:
    """A damaged outline gives what comes before the damage, since the pages can be read without it."""
    found = defaultdict(list)
    with suppress(pdfium.PdfiumError, UnicodeError):
        for item in islice(document.get_toc(), MAX_BOOKMARKS):
            if (target := item.get_dest()) and (index := target.get_index()) is not None:
                found[index].append(Bookmark(item.get_title(), item.level + 1))
    return found


def tagged_headings(page: Any, words: Sequence[TypedWord]) -> list[Bookmark]:
    """The text that the page's structure tree tags H1 to H6."""
    if all(word.content_id is None for word in words):
        return []
    tree, texts = pdfium.raw.FPDF_StructTree_GetForPage(page), defaultdict(list)
    try:
        headings = dict(_heading_contents(tree))
    finally:
        pdfium.raw.FPDF_StructTree_Close(tree)
    for word in words:
        if word.content_id in headings:
            texts[headings[word.content_id]].append(word.text)
    return [Bookmark(" ".join(own), depth) for (_, depth), own in texts.items()]


def _heading_contents(tree: Any) -> Iterator[tuple[int | None, tuple[int, int]]]:
    """The ID of each piece of content within a heading, with a number for that heading and its depth."""
    raw, name = pdfium.raw, ctypes.create_string_buffer(6)
    roots = range(raw.FPDF_StructTree_CountChildren(tree))
    waiting = [(raw.FPDF_StructTree_GetChildAtIndex(tree, index), (0, 0)) for index in roots]
    for number in range(MAX_BOOKMARKS):  # The bound ends a tree that has a loop.
        if not waiting:
            break
        element, heading = waiting.pop()
        if raw.FPDF_StructElement_GetType(element, name, len(name)) == len(name):
            depth = _DEPTHS.get(name.raw[:-2].decode("utf-16-le", "replace"))
            heading = (number, depth) if depth else heading
        for index in range(raw.FPDF_StructElement_CountChildren(element)):
            if child := raw.FPDF_StructElement_GetChildAtIndex(element, index):
                waiting.append((child, heading))
            elif heading[1]:
                yield raw.FPDF_StructElement_GetChildMarkedContentID(element, index), heading
