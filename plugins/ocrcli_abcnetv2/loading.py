"""Makes the model from a checkpoint or from an export, and writes exports. Importing it loads no torch."""

from functools import partial
from pathlib import Path
from typing import Any

from ocrcli.engines import Engine, Stage
from ocrcli.engines.onnx_export import export_stages
from ocrcli.errors import WeightsError
from ocrcli.files import cache_folder
from ocrcli.plugin import Model, Task, Weights
from ocrcli.weights.description import ASCII, STATE, read_description, typed, write_description
from ocrcli.weights.stages import load_stages
from ocrcli_abcnetv2.alphabet import read_table
from ocrcli_abcnetv2.ensemble import EnsembleModel
from ocrcli_abcnetv2.model import AbcNet
from ocrcli_abcnetv2.settings import Settings

CODE_VERSION = 1  # part of the cache key: raise it when the modules change what they compute
CHECKPOINT = "checkpoint"
DESCRIPTION = "abcnetv2.json"

_MAP = ("", "", "height", "width")
_EACH = ("instances",)


def stages_of(settings: Settings) -> dict[str, Stage]:
    finest, coarsest = settings.levels
    features = tuple(f"p{level}" for level in range(finest, finest + 3))
    heads = (f"head_p{level}" for level in range(3, coarsest + 1))
    stages = {
        "detector": Stage({"image": _MAP}, (*features, *heads), features, large=settings.backbone != "light"),
        "coordconv": Stage({"features": _MAP, "coordinates": _MAP}, ("located",), resident=("located",)),
        "align": Stage({"located": _MAP, "curves": _EACH}, ("pooled",), resident=("pooled",), exact=True),
        "encoder": Stage({"pooled": _EACH}, ("encoded",)),
    }
    if settings.pixels:
        stages["pixels"] = Stage({"image": _MAP, "curves": _EACH}, ("detail",), ("detail",), exact=True)
    if settings.reader_blocks:
        stages["reader"] = Stage({"strips": _EACH}, ("log_probabilities",))
    if settings.decoder == "ctc":
        return stages | {"ctc": Stage({"encoded": _EACH}, ("log_probabilities",), exact=True)}
    inputs = dict.fromkeys(("token", "state", "encoded"), _EACH)
    return stages | {"decoder": Stage(inputs, ("log_probabilities", "next_state", "attention"), exact=True)}


def described(weights: Weights, task: Task = Task.SPOT) -> tuple[Settings, str]:
    """The settings and the alphabet."""
    if CHECKPOINT not in weights.files:
        settings, alphabet = read_description(weights.file(DESCRIPTION), Settings)
    else:
        settings = Settings(**typed(Settings, weights.settings))
        alphabet = read_table(weights.file("characters")) if "characters" in weights.files else ASCII
    if task is Task.SPOT and len(alphabet) != settings.classes - 2:
        raise WeightsError(f"The alphabet has {len(alphabet)} characters, not {settings.classes - 2}.")
    return settings, alphabet


def load(weights: Weights, task: Task, engine: Engine) -> Model:
    if "lines" in weights.parts:
        return EnsembleModel(_spotter(weights, Task.SPOT, engine), weights.parts["lines"]())
    return _spotter(weights, task, engine)


def _spotter(weights: Weights, task: Task, engine: Engine) -> AbcNet:
    settings, alphabet = described(weights, task)
    stages = stages_of(settings)
    wanted = list(stages) if task is Task.SPOT else ["detector"]
    if CHECKPOINT in weights.files:
        key = f"abcnetv2-{CODE_VERSION}-{weights.digests[CHECKPOINT][:32]}-{settings.classes}"
        build = partial(_build, weights, settings, cache_folder() / "states" / f"{key}.safetensors")
        networks = engine.load_modules("{}-{}x{}".format(key, *settings.pool), build, stages, wanted)
    else:
        build = partial(_build, weights, settings)
        networks = load_stages(engine, weights, f"abcnetv2-{CODE_VERSION}", build, stages, wanted)
    return AbcNet(networks, settings, alphabet)


def export(weights: Weights, folder: Path) -> None:
    settings, alphabet = described(weights)
    export_stages(partial(_build, weights, settings), stages_of(settings), folder)
    write_description(folder / DESCRIPTION, settings, alphabet)


def _build(weights: Weights, settings: Settings, converted: Path | None = None) -> Any:
    from ocrcli_abcnetv2.network import build_stages

    released = CHECKPOINT in weights.files
    path = weights.file(CHECKPOINT if released else STATE)
    return build_stages(path, settings, released=released, converted=converted)
