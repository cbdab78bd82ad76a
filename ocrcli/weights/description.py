"""The JSON file that gives a trained or exported network's settings and alphabet."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from ocrcli.errors import WeightsError, describe
from ocrcli.files import replacing, write_durably

T = TypeVar("T")

SCHEMA = 1
STATE = "model.safetensors"  # `ocr train` writes the weights to this file, beside the description.
ASCII = "".join(map(chr, range(32, 127)))
_KINDS = {int: "a whole number", float: "a number", bool: "true or false"}


def write_description(path: Path, settings: Any, alphabet: str) -> None:
    description = {"schema": SCHEMA, "settings": asdict(settings), "alphabet": alphabet}
    with replacing(path) as scratch:
        write_durably(scratch, json.dumps(description, indent=2).encode() + b"\n")


def read_description(path: Path, kind: type[T]) -> tuple[T, str]:
    """`kind` is the dataclass of the settings."""
    try:
        description = json.loads(path.read_bytes())
        if description["schema"] != SCHEMA:
            raise ValueError(f"its schema is {description['schema']!r}, and this version reads {SCHEMA}")
        if not isinstance(alphabet := description["alphabet"], str):
            raise ValueError("its alphabet is not a string")
        return kind(**typed(kind, description["settings"])), alphabet
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else describe(error)
        raise WeightsError(f"Can't use {path}: {cause}.", "Restore it, or export the model again.") from error


def alphabet_in(path: Path) -> str | None:
    """Return None if the file gives no alphabet. A damaged file is reported when the model is loaded."""
    try:
        return str(json.loads(path.read_bytes())["alphabet"])
    except (LookupError, TypeError, ValueError):
        return None


def typed(kind: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """Convert values from JSON or TOML to a dataclass's fields. Raise ValueError if one does not fit."""
    hints = get_type_hints(kind)
    if unknown := values.keys() - hints.keys():
        raise ValueError(f"there is no setting {min(unknown)}")
    return {name: _value(name, value, hints[name]) for name, value in values.items()}


def _value(name: str, value: Any, hint: Any) -> Any:
    parts = get_args(hint)
    if get_origin(hint) is Literal:
        fits, wanted = value in parts, " or ".join(parts)
    elif get_origin(hint) is tuple:
        if isinstance(value, list | tuple) and value and (... in parts or len(value) == len(parts)):
            return tuple(_value(name, each, parts[0]) for each in value)
        fits, wanted = False, "a list" if ... in parts else f"a list of {len(parts)}"
    else:
        fits = (type(value) is hint or (hint is float and type(value) is int)) and math.isfinite(value)
        wanted = _KINDS[hint]
    if not fits:
        raise ValueError(f"{name} must be {wanted}, not {value!r}")
    return value
