"""Identifies the weights given with `--weights`, so that results name the model that made them."""

import json
from dataclasses import replace
from pathlib import Path

from ocrcli.catalog import Catalog, Variant
from ocrcli.errors import WeightsError, describe
from ocrcli.plugin import Weights
from ocrcli.weights.description import STATE

ORIGIN = "origin.json"
TRAINED = "trained"


def write_origin(folder: Path, model: str) -> None:
    (folder / ORIGIN).write_text(json.dumps({"schema": 1, "model": model}) + "\n", "utf-8")


def variant_of(weights: Weights, catalog: Catalog, named: Variant) -> Variant:
    """`named` is the variant that the user asked for. Trained weights keep its settings."""
    trained = replace(named, name=TRAINED)
    if STATE in weights.files:
        return trained
    if ORIGIN in weights.files:
        return catalog.variants.get(_exported_variant(weights.files[ORIGIN]), trained)
    for variant in (named, *catalog.variants.values()):
        pins = {key: file.sha256 for key, file in variant.files.items()}
        if weights.digests and weights.digests.items() <= pins.items():
            return variant
    return trained if weights.files else named


def _exported_variant(path: Path) -> str:
    try:
        return str(json.loads(path.read_bytes())["model"]).partition(":")[2]
    except (LookupError, TypeError, ValueError) as error:
        raise WeightsError(f"Can't use {path}: {describe(error)}.", "Export the model again.") from error
