"""Everything that decides a result except the hardware, so that a job can resume on another machine."""

import hashlib
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from ocrcli.files import digest_of
from ocrcli.inputs.options import ReadOptions
from ocrcli.models import zoo
from ocrcli.models.choice import ChosenModel


@dataclass(frozen=True, slots=True)
class Provenance:
    digest: str
    model: str
    settings: str  # This is a digest of the options alone.
    stands_in_for: str | None

    @classmethod
    def of(cls, model: ChosenModel, options: ReadOptions) -> Self:
        settings = digest_of(
            [
                model.task,
                model.device.exact or (model.device.int8 == "always" and "int8"),
                options.dpi,
                options.pages and options.pages.spans,
                options.min_score,
                options.typed_text,
                options.crop,
                # These count only if they are set, so that records from before they existed still match.
                *([options.line, options.characters] if options.line or options.characters else []),
            ]
        )
        parts = [model, *filter(None, [model.detector]), *model.parts.values(), *model.readers, *model.added]
        versions = [(program_version(part.entry.plugin_name), part.weights.digest) for part in parts]
        facts = [model.name, settings, model.expected, versions]
        return cls(digest_of(facts), model.name, settings, model.stands_in_for)


@cache
def program_version(plugin_name: str) -> str:
    """Hash the versions of the core and the plugin, and their source, which changes in a checkout."""
    entry_point = zoo.entry_point_of(plugin_name)
    sources = map(_source_digest, ("ocrcli", entry_point.module.partition(".")[0]))
    return digest_of([entry_point.dist and entry_point.dist.version, *sources])


@cache
def _source_digest(package: str) -> str:
    module = sys.modules[package]
    digest = hashlib.sha256(str(getattr(module, "__version__", "")).encode())
    files = [file for folder in getattr(module, "__path__", ()) for file in Path(folder).rglob("*.py")]
    for file in sorted(files or [Path(module.__file__ or "")], key=Path.as_posix):
        if file.is_file():
            digest.update(b"\n".join(file.read_bytes().splitlines()))  # Line endings must not count.
    return digest.hexdigest()
