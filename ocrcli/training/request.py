"""What the user asked of `ocr train`."""

import tomllib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from ocrcli.errors import UsageError
from ocrcli.training.contract import Recipe
from ocrcli.training.plan import Plan
from ocrcli.weights.description import typed


@dataclass(frozen=True, slots=True)
class Request:
    sets: Sequence[Path]
    output: Path
    model: str
    recipe: str | None  # None: fine-tune
    weights: Path | None
    weights_dir: Path | None
    validation: Sequence[Path]
    characters: str | None
    fonts: Sequence[Path]
    words: Sequence[Path]
    changes: Sequence[str]  # NAME=VALUE


def changed(recipe: Recipe, changes: Sequence[str]) -> Recipe:
    values: dict[str, Any] = {}
    for change in changes:
        name, _, text = (part.strip() for part in change.partition("="))
        values[name.replace("-", "_")] = text
        with suppress(tomllib.TOMLDecodeError):  # a bare word stays a word
            values[name.replace("-", "_")] = tomllib.loads(f"value = {text.lower()}")["value"]
    planned = {field.name: values.pop(field.name) for field in fields(Plan) if field.name in values}
    values = {name.removeprefix("network."): value for name, value in values.items()}  # for a name in both
    own = {field.name: values.pop(field.name) for field in fields(recipe.settings) if field.name in values}
    if values:
        known = sorted(field.name for kind in (Plan, recipe.settings) for field in fields(kind))
        raise UsageError(f"There is no setting '{min(values)}'.", f"Choose from: {', '.join(known)}.")
    try:
        settings = replace(recipe.settings, **typed(type(recipe.settings), own))
        return Recipe(settings, replace(recipe.plan, **typed(Plan, planned)))
    except ValueError as error:
        raise UsageError(f"The settings don't work: {error}.") from error
