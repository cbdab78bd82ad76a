"""Keeps the finished pages of a long file, so that a job can resume it or share it among workers."""

import json
import shutil
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ocrcli.files import replacing, storing
from ocrcli.results import Block, Cell, Kind, Page, Placeholder, Region, Word


class Journal:
    def __init__(self, folder: Path, key: str) -> None:
        """`folder` belongs to one input. `key` is a digest of that input and of how it is read."""
        self._folder, self._own = folder, folder / key[:32]

    def page(self, index: int) -> Page | None:
        try:
            return decoded_page((self._own / f"{index}.json").read_bytes())
        except (OSError, LookupError, TypeError, ValueError):  # The page is then read again.
            return None

    def add(self, page: Page) -> None:
        with storing(self._folder):
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            self._folder.mkdir(mode=0o700, exist_ok=True)  # The result may be more private than its folder.
            # The folder is gone if another job has just finished this file.
            with suppress(FileNotFoundError), replacing(self._own / f"{page.index}.json") as scratch:
                scratch.write_bytes(encoded_page(page))

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


def encoded_page(page: Page) -> bytes:
    """Unlike the JSON format, this rounds no number and leaves out no field."""
    return json.dumps(asdict(page), default=float).encode()


def decoded_page(encoded: bytes) -> Page:
    data = json.loads(encoded)
    regions = (Region(**_frozen(each, words=_all(Word, each["words"]))) for each in data["regions"])
    blocks = (
        Block(**_frozen(each, kind=Kind(each["kind"]), cells=_all(Cell, each["cells"])))
        for each in data["blocks"]
    )
    placeholders = _all(Placeholder, data.get("placeholders"))
    return Page(**_frozen(data, regions=tuple(regions), blocks=tuple(blocks), placeholders=placeholders))


def _all(kind: type, items: list[dict[str, Any]] | None) -> tuple[Any, ...] | None:
    return None if items is None else tuple(kind(**_frozen(each)) for each in items)


def _frozen(data: dict[str, Any], **made: Any) -> dict[str, Any]:
    return {name: made[name] if name in made else _tuples(value) for name, value in data.items()}


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
