"""The names of results with --keep-names, under which two files can want the same one."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from itertools import product
from pathlib import Path

from ocrcli.batch.finding import Input
from ocrcli.errors import UsageError
from ocrcli.inputs.kinds import SUFFIXES

LABEL = re.compile(r"\.page\d+(?=\.jpg$)|\.table\d+(?=\.csv$)")  # It tells one input's results apart.
_INPUT_SUFFIXES = SUFFIXES | {".jp2", ".j2k", ".pbm", ".pgm", ".pnm", ".ppm"}


def kept_name(item: Input) -> str:
    """Drop the suffix of an image or a PDF. The end of `scan.2024` is part of its name."""
    stem, suffix = os.path.splitext(item.name)
    return stem if suffix.lower() in _INPUT_SUFFIXES else item.name


def check_kept_names(inputs: Sequence[Input], folder: Path, suffixes: Collection[str]) -> None:
    """Refuse a job in which a result would take the place of an input, or of another input's result."""
    results = [(item, kept_name(item) + suffix) for item, suffix in product(inputs, suffixes)]
    owners = {_folded(name): item for item, name in reversed(results)}
    identities = identities_of(inputs)
    for item, name in results:
        target = folder / name
        if os.path.exists(target) and identity_of(target) in identities:
            raise UsageError(
                f"The result of {item.source} would overwrite the input {target}.",
                "Choose another folder with -o, or leave out --keep-names.",
            )
        for key in (name, LABEL.sub("", name)):
            if (owner := owners.get(_folded(key), item)) is not item:
                raise UsageError(
                    f"{owner.source} and {item.source} would share the result {target}.",
                    "Rename one, leave one out with --exclude, or leave out --keep-names.",
                )


def identities_of(inputs: Iterable[Input]) -> set[tuple[int, int]]:
    return {identity_of(item.path) for item in inputs if os.path.exists(item.path)}


def identity_of(path: Path | str) -> tuple[int, int]:
    """This is the same for every name and link of a file."""
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _folded(name: str) -> str:
    """Many file systems ignore case, and how an accent is coded."""
    return unicodedata.normalize("NFD", name).casefold()
