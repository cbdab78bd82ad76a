"""What the web page shows of one page: its picture, and its text by blocks, lines and cells."""

import base64
import math
from collections.abc import Sequence
from io import BytesIO
from typing import Any

from PIL import Image

from ocrcli.geometry.canvas import resized
from ocrcli.inputs.page import PageImage
from ocrcli.outputs.writer import blocks_of, plain
from ocrcli.results import Block, Cell, Page, Polygon, Region
from ocrcli.writing.bidi import is_right_to_left

MAX_PICTURE_PIXELS = 3_000_000  # The browser holds every page's picture.
MAX_PICTURE_SIDE = 16_000

View = dict[str, Any]


def view_of(page: Page, image: PageImage) -> View:
    return {
        "number": page.index + 1,
        "width": page.width,
        "height": page.height,
        "picture": base64.b64encode(_picture(page, image)).decode(),
        "unread": list(map(_points, page.unread)),
        "blocks": [_block(block, lines) for block, lines in blocks_of(page)],
    }


def _picture(page: Page, image: PageImage) -> bytes:
    """The server draws the page, since browsers can't show PDF, HEIC or TIFF as a picture."""
    width, height = page.width, page.height
    scale = min(1, math.sqrt(MAX_PICTURE_PIXELS / (width * height)), MAX_PICTURE_SIDE / max(width, height))
    pixels = resized(image.pixels, max(round(width * scale), 1), max(round(height * scale), 1))
    Image.fromarray(pixels).save(data := BytesIO(), "JPEG", quality=85)
    return data.getvalue()


def _block(block: Block, lines: Sequence[Sequence[Region]]) -> View:
    return _piece(block.text, block.polygon) | {
        "kind": block.kind,
        "level": block.level or 1,
        "lines": list(map(_line, lines)),
        "cells": list(map(_cell, block.cells or ())),
    }


def _line(regions: Sequence[Region]) -> View:
    return {
        "dir": _direction(" ".join(region.text or "" for region in regions)),
        "regions": [_piece(region.text, region.polygon) for region in regions],
    }


def _cell(cell: Cell) -> View:
    place = {"row": cell.row, "rowSpan": cell.row_span, "colSpan": cell.column_span}
    return _piece(cell.text, cell.polygon) | place


def _piece(text: str | None, polygon: Polygon) -> View:
    shown = "\n".join(map(plain, (text or "").split("\n")))
    return {"text": shown, "dir": _direction(shown), "points": _points(polygon)}


def _direction(text: str) -> str:
    """Browsers go by the first letter, which is wrong for an Arabic line that starts with a Latin word."""
    return "rtl" if is_right_to_left(text) else "ltr"


def _points(polygon: Polygon) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in polygon)
