"""`ocr export`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from ocrcli import api, zoo
from ocrcli.cli import options
from ocrcli.cli.terminal import notify
from ocrcli.errors import UsageError


def export(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new or empty folder.")],
    model: options.ModelName = zoo.DEFAULT_MODEL,
    lang: options.Lang = None,
    weights_dir: options.WeightsDir = None,
    weights: options.OwnWeights = None,
) -> None:
    """Write a model as standard ONNX, in a folder that --weights takes."""
    from ocrcli.batch.destinations import storing

    entry = zoo.find(model, lang)
    if entry.plugin.export is None:
        raise UsageError(f"{entry.name} has no ONNX export.")
    output = output.expanduser()
    options.check_unused(output)
    reader = api.load(model, lang=lang, device="cpu", weights_dir=weights_dir, weights=weights, notify=notify)
    with storing(output):
        output.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=output, prefix=".") as scratch:
            entry.plugin.export(reader.weights, Path(scratch))
            for path in sorted(Path(scratch).iterdir()):
                notify(f"Wrote {path.replace(output / path.name)}")
