"""Makes the model from a checkpoint or from an export, and writes exports. Importing it loads no torch."""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from ocrcli.engines import Engine, Stage
from ocrcli.engines.onnx_export import export_stages
from ocrcli.errors import WeightsError, describe
from ocrcli.files import cache_folder
from ocrcli.plugin import Task, Weights
from ocrcli_abcnetv2.alphabet import ASCII, read_table
from ocrcli_abcnetv2.model import AbcNet
from ocrcli_abcnetv2.settings import Settings

CODE_VERSION = 1  # part of the cache key: raise it when the modules change what they compute
DESCRIPTION = "abcnetv2.json"
SCHEMA = 1

_MAP = ("", "", "height", "width")
_FEATURES = ("p2", "p3", "p4")
STAGES = {
    "detector": Stage(
        {"image": _MAP}, (*_FEATURES, *(f"head_p{level}" for level in range(3, 8))), _FEATURES, large=True
    ),
    "coordconv": Stage({"features": _MAP, "coordinates": _MAP}, ("located",), resident=("located",)),
    "align": Stage(
        {"located": _MAP, "curves": ("instances",)}, ("pooled",), resident=("pooled",), exact=True
    ),
    "encoder": Stage({"pooled": ("instances",)}, ("encoded",)),
    "decoder": Stage(
        dict.fromkeys(("token", "state", "encoded"), ("instances",)),
        ("log_probabilities", "next_state", "attention"),
        exact=True,
    ),
}


def load(weights: Weights, task: Task, engine: Engine) -> AbcNet:
    wanted = list(STAGES) if task is Task.SPOT else ["detector"]
    if "checkpoint" not in weights.files:
        settings, alphabet = _read_description(weights.file(DESCRIPTION))
        stages = {
            name: engine.load(
                weights.file(f"{name}.onnx"), exact=STAGES[name].exact, large=STAGES[name].large
            )
            for name in wanted
        }
        return AbcNet(stages, settings, alphabet)
    settings = Settings(**weights.settings)
    alphabet = _alphabet(weights, settings) if task is Task.SPOT else ""
    key = f"abcnetv2-{CODE_VERSION}-{weights.digests['checkpoint'][:32]}-{settings.classes}"
    build = partial(
        _build, weights.file("checkpoint"), settings, cache_folder() / "states" / f"{key}.safetensors"
    )
    stages = engine.load_modules("{}-{}x{}".format(key, *settings.pool), build, STAGES, wanted)
    return AbcNet(stages, settings, alphabet)


def export(weights: Weights, folder: Path) -> None:
    settings = Settings(**weights.settings)
    description = {"schema": SCHEMA, "settings": asdict(settings), "alphabet": _alphabet(weights, settings)}
    export_stages(partial(_build, weights.file("checkpoint"), settings, None), STAGES, folder)
    (folder / DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n", "utf-8")


def _build(checkpoint: Path, settings: Settings, converted: Path | None) -> Any:
    from ocrcli_abcnetv2.network import build_stages

    return build_stages(checkpoint, settings, converted)


def _alphabet(weights: Weights, settings: Settings) -> str:
    alphabet = read_table(weights.file("characters")) if "characters" in weights.files else ASCII
    if len(alphabet) != settings.classes - 2:
        raise WeightsError(f"The character table has {len(alphabet)} entries, not {settings.classes - 2}.")
    return alphabet


def _read_description(path: Path) -> tuple[Settings, str]:
    try:
        description = json.loads(path.read_bytes())
        settings, alphabet = Settings(**description["settings"]), description["alphabet"]
        if description["schema"] != SCHEMA:
            raise ValueError(f"its schema is {description['schema']}, and this version reads {SCHEMA}")
        if len(alphabet) != settings.classes - 2:
            raise ValueError("its alphabet does not fit its classes")
    except (ValueError, KeyError, TypeError) as error:
        raise WeightsError(f"Can't use {path}: {describe(error)}.", "Export the model again.") from error
    return settings, alphabet
