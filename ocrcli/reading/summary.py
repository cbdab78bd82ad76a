"""What the user is told about one input: text that was not read, and its decoder's and writers' notices."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self

from ocrcli.geometry.polygons import elongation
from ocrcli.models.choice import ChosenModel
from ocrcli.reading.advice import Advice
from ocrcli.results import UNREAD, Page
from ocrcli.writing.scripts import COMMON, script_name

HINT = "Choose a model or --lang that reads it, or give --recogniser one from `ocr train -m scripts`."
CLUTTER_SHARE = 0.5  # If at most this share of a photo's text is unread, that is taken for clutter.


@dataclass(slots=True)
class Summary:
    """An amount of text is the length of its outline divided by its height."""

    advice: Advice | None = None
    pages: int = 0
    notices: list[str] = field(default_factory=list)  # They come from the decoder and the writers.
    _scripts: Counter[str] = field(default_factory=Counter)  # It counts unread pieces by script.
    _foreign: float = 0  # This is the amount of text in scripts that the model can't read.
    _read: float = 0
    _marked: int = 0  # It counts the U+FFFD marks in the result.
    _unmarked: int = 0  # It counts the unread pieces of photos, which get no mark.

    @classmethod
    def for_model(cls, chosen: ChosenModel) -> Self:
        return cls(Advice.for_model(chosen))

    def add(self, page: Page, notice: str | None = None) -> None:
        self.pages += 1
        self.notices += filter(None, [notice])
        if self.advice:
            self.advice.add(page)
        read = sum(elongation(region.polygon) for region in page.regions)
        self._read += read
        self._marked += len(page.placeholders) + sum(
            (region.text or "").count(UNREAD) for region in page.regions
        )
        unread = sum(map(elongation, page.unread))
        if unread > CLUTTER_SHARE * (read + unread) and not page.placeholders:
            self._unmarked += len(page.unread)
        for outline, script in zip(page.unread, page.unread_scripts, strict=True):
            if script != COMMON:
                self._scripts[script] += 1
                self._foreign += elongation(outline)

    @property
    def is_mostly_unread(self) -> bool:
        """Tell whether most of the text is in scripts that the model can't read."""
        return self._foreign > self._read

    @property
    def unread_notice(self) -> str | None:
        count = self._marked + self._unmarked
        pieces = "1 piece of text was" if count == 1 else f"{count} pieces of text were"
        counted = f"{pieces} not read." + " Look for U+FFFD in the result." * bool(self._marked)
        if not self._scripts:
            return counted if count else None
        names = " and ".join(script_name(script) for script, _ in self._scripts.most_common(3))
        amount = "Most" if self.is_mostly_unread else "Some"
        notice = f"{amount} of its text was not read, since it is in {names}. {HINT}"
        return f"{notice} {counted}" if count else notice

    @property
    def other_notices(self) -> list[str]:
        is_empty = not (self._read or self.unread_notice)
        advice = (self.advice and self.advice.notice) or ""
        return ["No text was found."] * is_empty + self.notices + [advice] * bool(advice)

    @property
    def all_notices(self) -> list[str]:
        return [*filter(None, [self.unread_notice]), *self.other_notices]
