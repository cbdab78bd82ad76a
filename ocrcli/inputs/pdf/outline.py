"""The headings that a PDF's outline, its list of bookmarks, places on each page."""

from collections import defaultdict
from contextlib import suppress
from itertools import islice
from typing import Any

import pypdfium2 as pdfium

from ocrcli.inputs.page import Bookmark

MAX_BOOKMARKS = 20_000


def bookmarks_by_page(document: Any) -> dict[int, list[Bookmark]]:
    """A damaged outline gives what comes before the damage, since the pages can be read without it."""
    found = defaultdict(list)
    with suppress(pdfium.PdfiumError, UnicodeError):
        for item in islice(document.get_toc(), MAX_BOOKMARKS):
            if (target := item.get_dest()) and (index := target.get_index()) is not None:
                found[index].append(Bookmark(item.get_title(), item.level + 1))
    return found
