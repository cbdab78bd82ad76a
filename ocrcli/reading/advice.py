"""Names the large model that would help with a file, and says which formulas one has failed on."""

from dataclasses import dataclass
from typing import Self

from ocrcli.geometry.polygons import extent
from ocrcli.lines.second_opinion import LEAST_PIXELS
from ocrcli.models import zoo
from ocrcli.models.choice import ChosenModel
from ocrcli.results import UNREAD, Kind, Page
from ocrcli.writing.scripts import LATIN

DOUBTFUL_LINE = 0.96  # clean print scores more
LEAST_WORDS = 3  # of a line that counts as writing, and not as a sign or a field
MUCH_SHARE, MUCH_CHARACTERS = 0.4, 120
MANY_FORMULAS = 2


@dataclass(slots=True)
class Advice:
    offers_handwriting: bool
    _characters: int = 0
    _doubtful: int = 0  # It counts the characters of doubtful writing.
    _plain_formulas: int = 0
    _failed_formulas: int = 0

    @classmethod
    def for_model(cls, chosen: ChosenModel) -> Self:
        reads_lines = chosen.entry.plugin_name in (zoo.DEFAULT_MODEL, zoo.LINES_MODEL)
        return cls(offers_handwriting=reads_lines and not chosen.line_reader)

    def add(self, page: Page) -> None:
        for region in page.regions:
            text = region.text or ""
            is_writing = region.script == LATIN and len(text.split()) >= LEAST_WORDS
            is_writing &= extent(region.polygon)[1] >= LEAST_PIXELS
            self._characters += len(text)
            self._doubtful += len(text) * (is_writing and (region.text_score or 1) < DOUBTFUL_LINE)
        formulas = [block.latex for block in page.blocks if block.kind is Kind.FORMULA]
        self._plain_formulas += formulas.count(None)
        self._failed_formulas += formulas.count(UNREAD)

    @property
    def notice(self) -> str | None:
        sentences = []
        if self.offers_handwriting and self._doubtful > max(MUCH_SHARE * self._characters, MUCH_CHARACTERS):
            sentences += [
                "Much of its text is doubtful. For English handwriting, add --recogniser trocr:handwritten."
            ]
        if self._plain_formulas >= MANY_FORMULAS:
            sentences += [f"It has {self._plain_formulas} formulas. To get LaTeX, add --recogniser formulas."]
        if self._failed_formulas:
            sentences += [f"{self._failed_formulas} of its formulas could not be read as LaTeX."]
        return " ".join(sentences) or None
