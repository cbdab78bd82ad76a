"""Reads the `inference.yml` that PaddlePaddle publishes beside each network."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from ocrcli.engines import Normalisation
from ocrcli.errors import WeightsError, describe

T = TypeVar("T")


def detector_normalisation(path: Path) -> Normalisation:
    def pick(config: Any) -> Normalisation:
        steps = {
            name: step for entry in config["PreProcess"]["transform_ops"] for name, step in entry.items()
        }
        mean, std = (tuple(255 * float(v) for v in steps["NormalizeImage"][key]) for key in ("mean", "std"))
        return Normalisation(mean, std, bgr=steps["DecodeImage"]["img_mode"] == "BGR")

    return _read(path, pick)


def alphabet(path: Path) -> list[str]:
    """The text of each class: CTC's blank, the listed characters, then a space."""
    # list.copy raises TypeError for anything but a list.
    characters = _read(path, lambda config: list.copy(config["PostProcess"]["character_dict"]))
    return ["", *characters, " "]


def _read(path: Path, pick: Callable[[Any], T]) -> T:
    import yaml  # Most pages need none of these networks, and the import is slow.

    try:
        # The base loader leaves every value a string, so an unquoted 1 or ~ stays a character.
        return pick(yaml.load(path.read_bytes(), yaml.CBaseLoader))
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else describe(error)
        raise WeightsError(
            f"{path} is not this network's inference.yml: {cause}.", "Use the file published with it."
        ) from error
