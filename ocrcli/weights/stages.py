"""Loads a network of ours from whichever form its weights have."""

from collections.abc import Collection, Mapping

from ocrcli.engines.base import Build, Engine, Network, Samples, Stage
from ocrcli.plugin import Weights
from ocrcli.weights.description import STATE


def load_stages(
    engine: Engine,
    weights: Weights,
    key: str,
    build: Build,
    stages: Mapping[str, Stage],
    wanted: Collection[str],
    samples: Mapping[str, Samples] | None = None,
) -> dict[str, Network]:
    """Load ONNX files named after the stages, which is quick, or else what `ocr train` wrote.

    An ONNX file whose stage has `samples` may run in int8.
    """
    if STATE in weights.files and not all(f"{name}.onnx" in weights.files for name in wanted):
        return engine.load_modules(f"{key}-{weights.digest[:32]}", build, stages, wanted)
    return {
        name: engine.load(
            weights.file(f"{name}.onnx"),
            exact=stages[name].exact,
            large=stages[name].large,
            samples=(samples or {}).get(name),
        )
        for name in wanted
    }
