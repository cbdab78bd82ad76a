"""The contract between the core and a model plugin. Importing it loads nothing heavy."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ocrcli.errors import WeightsError

if TYPE_CHECKING:
    from ocrcli.arrays import Pixels
    from ocrcli.engines import Engine
    from ocrcli.results import Region
    from ocrcli.training.contract import Trainer
    from ocrcli.weights import Catalog


class Task(StrEnum):
    DETECT = "detect"
    SPOT = "spot"


@dataclass(frozen=True, slots=True)
class Weights:
    """Files that the core has fetched and checked, with the variant's settings."""

    files: Mapping[str, Path]  # by their keys in the catalog, or by name in a `--weights` folder
    digests: Mapping[str, str]  # each file's SHA-256
    settings: Mapping[str, Any]

    @property
    def digest(self) -> str:
        """Changes whenever a file or a setting does."""
        identity = json.dumps([self.digests, self.settings], sort_keys=True, default=str)
        return hashlib.sha256(identity.encode()).hexdigest()

    def file(self, key: str) -> Path:
        if key not in self.files:
            raise WeightsError(
                f"The weights have no {key}.",
                "Give --weights a folder from `ocr train` or `ocr export`, and name its plugin with -m.",
            )
        return self.files[key]


class Model:
    """Turns one RGB page into regions, in any order. It is called from several threads at once."""

    #: The longest side, in pixels, at which the model still sees small text. The core tiles larger
    #: pages and pads tightly cropped ones. None: the model copes with every size by itself.
    view: int | None = None
    #: False: the core turns a page that reads badly, and keeps the best reading.
    reads_any_direction: bool = False
    #: Less sure readings help the core to choose a turn, and are then dropped.
    min_text_score: float = 0

    def detect(self, image: Pixels) -> Sequence[Region]:
        raise NotImplementedError

    def spot(self, image: Pixels) -> Sequence[Region]:
        raise NotImplementedError


@dataclass(frozen=True, slots=True)
class Plugin:
    """What an entry point in the group `ocrcli.models` refers to."""

    tasks: frozenset[Task]
    catalog: Catalog
    #: A model loaded for SPOT must also detect.
    load: Callable[[Weights, Task, Engine], Model]
    #: Fills a folder with ONNX files that `load` accepts as its weights.
    export: Callable[[Weights, Path], None] | None = None
    #: Imports and returns the class that `ocr train` works with.
    trainer: Callable[[], type[Trainer]] | None = None
