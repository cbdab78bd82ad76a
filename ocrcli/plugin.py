"""The contract between the core and a model plugin. Importing it loads nothing heavy."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ocrcli.catalog import Catalog, Task, Weights
from ocrcli.errors import UsageError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ocrcli.arrays import Pixels
    from ocrcli.engines import Engine
    from ocrcli.geometry.band import Band
    from ocrcli.results import Region

__all__ = [
    "Detection",
    "Detector",
    "Model",
    "Plugin",
    "Reading",
    "Recogniser",
    "ScriptFinder",
    "Scripts",
    "Stretch",
    "Task",
    "Weights",
]


@dataclass(frozen=True, slots=True)
class Detection:
    band: Band  # one line of text, in either direction
    score: float
    #: Wide strips in which the line would look straight, if it is or may be curved.
    guides: tuple[Band, ...] = ()
    #: The way that the text runs, as x + iy. Its length is from 0 for a guess to 1 for a certainty.
    #: None: the pipeline makes more trial readings.
    direction: complex | None = None
    #: The probability that the line is on paper or on a screen. None: the pipeline judges by the background.
    paper: float | None = None

    def scaled(self, factor: ArrayLike, offset: ArrayLike) -> Detection:
        guides = tuple(guide.scaled(factor, offset) for guide in self.guides)
        return replace(self, band=self.band.scaled(factor, offset), guides=guides)


class Detector:
    """Finds lines of text. It is called from several threads at once."""

    #: The height, in pixels after scaling, above which text may be missed or broken into letters.
    tallest: float = 160
    #: The most by which a small picture is enlarged for the first look.
    enlargement: float = 1.5
    #: True: it leaves no trace of taller text, so every page also gets a distant look.
    misses_large_text: bool = False
    #: False: it learned only level text, so a page is also tried after a quarter turn.
    finds_any_direction: bool = True

    def find(self, image: Pixels, scale: float) -> Sequence[Detection]:
        """Look at the image resized by `scale`, and answer in its own pixels."""
        raise NotImplementedError


@dataclass(frozen=True)
class Reading:
    """Characters from the band's start to its end, spaces included."""

    characters: tuple[str, ...]
    scores: tuple[float, ...]  # 0 to 1
    positions: tuple[float, ...]  # of their middles, as shares of the band's length
    #: Set, with no characters, for a line in a script that can't be read.
    script: str | None = field(default=None, kw_only=True)

    @classmethod
    def of(cls, text: str, score: float) -> Self:
        """For a recogniser that gives no positions: the characters are spread evenly."""
        return cls(tuple(text), (score,) * len(text), tuple((i + 0.5) / len(text) for i in range(len(text))))

    def __getitem__(self, part: slice) -> Reading:
        return Reading(self.characters[part], self.scores[part], self.positions[part])

    @cached_property
    def text(self) -> str:
        return "".join(self.characters).strip()

    @property
    def ink_scores(self) -> list[float]:
        """Those of all characters but spaces."""
        return [s for c, s in zip(self.characters, self.scores, strict=True) if not c.isspace()]

    @cached_property
    def score(self) -> float:
        return sum(scores := self.ink_scores) / (len(scores) or 1)


class Recogniser:
    """Reads lines of text. It is called from several threads at once."""

    #: The ISO 15924 codes of the scripts that it reads. Lines in others go to another recogniser.
    scripts: frozenset[str] = frozenset({"Latn"})
    #: Whether its positions are real. A second reader needs them, to be given single words.
    gives_positions: bool = False
    #: True: it reads nothing in other scripts, so a line that it reads well from end to end has none.
    skips_other_scripts: bool = False
    #: On paper, a reading that scores less is more noise than text, and is listed as unread.
    least_score: float = 0.5
    #: Added to its scores when a photo's clutter is filtered: positive if it is often right but unsure.
    score_offset: float = 0

    def read(self, image: Pixels, bands: Sequence[Band]) -> Sequence[Reading]:
        """One reading for each band, whatever the others are. Bands hug the ink, with no margin."""
        raise NotImplementedError

    def for_documents(self) -> Recogniser:
        """Reads paper and screens with many lines. It may be a quicker one, since those are plain to read."""
        return self

    def with_characters(self, characters: str) -> Recogniser:
        """The same recogniser, writing only those characters and spaces."""
        raise _unable("be held to some characters")


@dataclass(frozen=True, slots=True)
class Stretch:
    """A part of a line that is in one script. Spaces, digits and punctuation are in none."""

    script: str
    start: float  # as shares of the band's length
    stop: float
    score: float


class ScriptFinder(Recogniser):
    """A recogniser that also tells scripts apart, whichever way up a line is."""

    #: The scripts that it can name, those that it does not read included.
    named: frozenset[str]

    def glance(self, image: Pixels, bands: Sequence[Band]) -> Sequence[Sequence[Stretch]]:
        """Cheap enough for every line of every page."""
        raise NotImplementedError

    def examine(self, image: Pixels, bands: Sequence[Band]) -> Sequence[tuple[Reading, Sequence[Stretch]]]:
        """Surer, and with what it can read of each line."""
        raise NotImplementedError


@dataclass(frozen=True, slots=True)
class Scripts:
    """What reads the scripts that a model does not."""

    finder: ScriptFinder
    extras: Sequence[Recogniser] = ()  # the user's own, which go before the finder
    expected: Sequence[str] = ()  # scripts that the user says are there


class Model:
    """Turns one RGB page into regions, in any order. It is called from several threads at once."""

    #: The longest side, in pixels, at which the model still sees small text. The core tiles larger
    #: pages and pads tightly cropped ones. None: the model copes with every size by itself.
    view: int | None = None
    #: False: the core turns a page that reads badly, and keeps the best reading.
    reads_any_direction: bool = False
    #: Less sure readings help the core to choose a turn, and are then listed as unread.
    min_text_score: float = 0
    #: The scripts that it reads. If it says, its regions in other scripts are read again.
    scripts: frozenset[str] | None = None
    #: True, with `scripts`: it cuts long words short, so the core completes paper and codes from read lines.
    cuts_long_words: bool = False

    def detect(self, image: Pixels) -> Sequence[Region]:
        raise NotImplementedError

    def spot(self, image: Pixels) -> Sequence[Region]:
        """A region whose `text` is None is listed as unread."""
        raise NotImplementedError

    def spot_line(self, image: Pixels) -> Sequence[Region]:
        """As `spot`, for a picture that is one upright line."""
        raise _unable("take a picture as one line")

    def with_characters(self, characters: str) -> Self:
        """The same model, writing only those characters and spaces. Call it after `with_scripts`."""
        raise _unable("be held to some characters")

    def with_scripts(self, scripts: Scripts) -> Self:
        """The same model with readers for other scripts. One that has parts passes this on to them."""
        return self

    def with_min_score(self, score: float) -> Self:
        """The same model with the user's cut-off in place of its own."""
        model = copy.copy(self)
        model.min_text_score = score
        return model


def _unable(what: str) -> UsageError:
    return UsageError(f"This model can't {what}.", "Use the default model.")


@dataclass(frozen=True, slots=True)
class Plugin:
    """What an entry point in the group `ocrcli.models` refers to."""

    tasks: frozenset[Task]
    catalog: Catalog
    #: A model loaded for SPOT must also detect. With `detector` set, this returns a recogniser.
    load: Callable[[Weights, Task, Engine], Model | Recogniser]
    #: Fills a folder with ONNX files that `load` accepts as its weights.
    export: Callable[[Weights, Path], None] | None = None
    #: Imports and returns the subclass of `Trainer` that `ocr train` works with.
    trainer: Callable[[], type[Any]] | None = None
    #: The model, as for `-m`, that finds the lines for a plugin that only reads them.
    detector: str | None = None
    #: As `export`, for `--precision int8`.
    export_int8: Callable[[Weights, Path], None] | None = None
