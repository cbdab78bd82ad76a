"""What weights are: the variants that a `weights.toml` pins, and the files that a plugin is handed."""

import hashlib
import json
import tomllib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from ocrcli.errors import UsageError, WeightsError
from ocrcli.writing.languages import LATIN_LETTERS, language_codes


class Task(StrEnum):
    DETECT = "detect"
    SPOT = "spot"


@dataclass(frozen=True, slots=True)
class Weights:
    """Files that the core has fetched and checked, with the variant's settings."""

    files: Mapping[str, Path]  # by their keys in the catalog, or by name in a `--weights` folder
    digests: Mapping[str, str]  # each file's SHA-256
    settings: Mapping[str, Any]
    #: For each of the variant's parts, a function that loads it as a `Model`.
    parts: Mapping[str, Callable[[], Any]] = field(default_factory=dict)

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


@dataclass(frozen=True, slots=True)
class PinnedFile:
    repo: str
    revision: str
    path: str
    sha256: str
    size: int
    tasks: frozenset[Task]  # those that need it
    url: str | None = None  # for a file that is not on the Hub
    built_in: bool = False  # then `repo` is the package that holds it

    @property
    def name(self) -> str:
        return f"{self.repo}/{self.path}"


@dataclass(frozen=True, slots=True)
class Variant:
    name: str
    summary: str
    languages: tuple[str, ...]
    licence: str
    notice: str  # terms to show before a download
    files: Mapping[str, PinnedFile]
    settings: Mapping[str, Any]
    parts: Mapping[str, str] = field(default_factory=dict)  # other models that it uses, named as for `-m`
    parts_built_in: bool = False  # none of them needs a download
    detects_by_reading: bool = False  # then its parts are loaded for SPOT, whatever its task
    gains_on_gpu: bool = True  # False: it is so light that `--device auto` leaves it on the CPU

    @property
    def built_in(self) -> bool:
        is_whole = self.parts_built_in if self.parts else bool(self.files)
        return is_whole and all(file.built_in for file in self.files.values())

    @property
    def accepted_languages(self) -> frozenset[str]:
        """A built-in reader of English takes any language in Latin script, but may lack some letters."""
        reads_latin = self.built_in and "en" in self.languages
        return frozenset(self.languages).union(LATIN_LETTERS if reads_latin else ())

    def files_for(self, task: Task) -> dict[str, PinnedFile]:
        return {key: file for key, file in self.files.items() if task in file.tasks}


@dataclass(frozen=True, slots=True)
class Script:
    """Files that replace a variant's own, for languages that it can't read."""

    languages: tuple[str, ...]
    files: Mapping[str, PinnedFile]


@dataclass(frozen=True, slots=True)
class Catalog:
    default: str
    variants: Mapping[str, Variant]
    scripts: Mapping[str, Script]

    @property
    def built_in(self) -> Variant | None:
        """The variant that needs no download."""
        return next((variant for variant in self.variants.values() if variant.built_in), None)

    def scripts_for(self, variant: Variant) -> Mapping[str, Script]:
        """Scripts replace downloaded files only."""
        return {} if variant.built_in else self.scripts

    def select(self, name: str | None, lang: str | None = None, handed_on: Collection[str] = ()) -> Variant:
        """`handed_on` are the languages that another recogniser reads for every model."""
        variant = self.variants.get(name or self.default)
        if variant is None:
            raise UsageError(f"There is no variant '{name}'.", f"Choose from: {', '.join(self.variants)}.")
        if lang is None or variant.parts:  # then the parts are chosen for the language
            return variant
        codes, scripts = set(language_codes(lang)), self.scripts_for(variant)
        if codes <= variant.accepted_languages:
            return variant
        # A script's files replace the variant's own, and read no other Latin than English.
        swapped = {
            frozenset({"en", script_name, *script.languages}): replace(
                variant, languages=script.languages, files={**variant.files, **script.files}
            )
            for script_name, script in scripts.items()
        }
        options = [*swapped.items(), (variant.accepted_languages.union(handed_on), variant)]
        options += [(readable.union(handed_on), each) for readable, each in swapped.items()]
        if chosen := next((each for readable, each in options if codes <= readable), None):
            return chosen
        known = set().union(*(readable for readable, _ in options))
        wrong = f"the language '{min(codes - known)}'" if codes - known else f"'{lang}' in one run"
        raise UsageError(
            f"The variant '{variant.name}' can't read {wrong}.", f"Choose from: {', '.join(sorted(known))}."
        )


def read_catalog(plugin: str, package: str = "ocrcli") -> Catalog:
    """The plugin's table in the `weights.toml` that `package` ships."""
    table = _tables_of(package)[plugin]
    variants = {
        name: Variant(
            name=name,
            summary=entry.get("summary", ""),
            languages=tuple(entry.get("languages", ())),
            licence=entry["licence"],
            notice=entry.get("notice", ""),
            files=_pinned_files(table["variants"][entry.get("files_of", name)]),
            settings=entry.get("settings", {}),
            parts=entry.get("parts", {}),
            parts_built_in=entry.get("parts_built_in", False),
            detects_by_reading=entry.get("detects_by_reading", False),
            gains_on_gpu=entry.get("gains_on_gpu", True),
        )
        for name, entry in table["variants"].items()
    }
    scripts = {
        name: Script(tuple(entry["languages"]), _pinned_files(entry))
        for name, entry in table.get("scripts", {}).items()
    }
    return Catalog(table["default"], variants, scripts)


@cache
def _tables_of(package: str) -> dict[str, Any]:
    return tomllib.loads(resources.files(package).joinpath("weights.toml").read_text("utf-8-sig"))


def _pinned_files(entry: Mapping[str, Any]) -> dict[str, PinnedFile]:
    return {
        key: PinnedFile(
            repo=source.get("package") or source["repo"],
            revision="" if "package" in source else source["revision"],
            path=file.get("path", key),
            sha256=file["sha256"].lower(),
            size=file["size"],
            tasks=frozenset(map(Task, source.get("tasks", Task))),
            url=file.get("url"),
            built_in="package" in source,
        )
        for source in entry.get("sources", ())
        for key, file in source["files"].items()
    }
