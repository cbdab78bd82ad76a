"""The model that a job asks for, in a form that can be sent to another machine."""

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ocrcli import api
from ocrcli.inputs.options import DecodeOptions
from ocrcli.plugin import Task
from ocrcli.weights.store import Notify


@dataclass(frozen=True)
class ModelChoice:
    """The arguments of `ocrcli.load`."""

    model: str
    task: Task
    lang: str | None
    device: str
    threads: int | None
    precision: str
    weights_dir: Path | None
    weights: Path | None

    def absolute(self) -> Self:
        """With paths that hold in any working folder."""
        folder, weights = (path and path.expanduser().absolute() for path in (self.weights_dir, self.weights))
        return replace(self, weights_dir=folder, weights=weights)

    def load(self, notify: Notify = lambda notice: None) -> api.Reader:
        return api.load(**vars(self), notify=notify)


def recipe(reader: api.Reader, options: DecodeOptions) -> str:
    """A digest of all that decides a result. The hardware is left out, so a job can resume elsewhere."""
    pages = options.pages and options.pages.spans
    facts = [reader.name, reader.task, reader.weights.digest, reader.device.exact, options.dpi, pages]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()
