"""How the reading of one input went: its pages and tables, and any text in scripts that we lack."""

from collections import Counter
from dataclasses import dataclass, field

from ocrcli.geometry.polygons import extent
from ocrcli.results import Kind, Page, Polygon
from ocrcli.writing.scripts import COMMON, script_name

HINT = "Choose a model or --lang that reads it, or give --recogniser one from `ocr train -m scripts`."


@dataclass(slots=True)
class Summary:
    """Text is measured by its length, in its own heights."""

    pages: int = 0
    tables: int = 0
    notices: list[str] = field(default_factory=list)  # from its decoder and its writers
    _scripts: Counter[str] = field(default_factory=Counter)  # the pieces in each
    _lost: float = 0
    _read: float = 0

    def add(self, page: Page) -> None:
        self.pages += 1
        self.tables += sum(block.kind is Kind.TABLE for block in page.blocks)
        self._read += sum(_length(region.polygon) for region in page.regions)
        for outline, script in zip(page.unread, page.unread_scripts, strict=True):
            if script != COMMON:
                self._scripts[script] += 1
                self._lost += _length(outline)

    @property
    def is_mostly_unread(self) -> bool:
        return self._lost > self._read

    @property
    def notice(self) -> str | None:
        if not self._scripts:
            return None
        names = " and ".join(script_name(script) for script, _ in self._scripts.most_common(3))
        amount = "Most" if self.is_mostly_unread else "Some"
        return f"{amount} of its text was not read, since it is in {names}. {HINT}"


def _length(outline: Polygon) -> float:
    return max(sides := extent(outline)) / max(min(sides), 1)
