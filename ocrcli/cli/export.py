"""`ocr export`."""

from pathlib import Path
from typing import Annotated

import typer

from ocrcli.cli import options
from ocrcli.cli.terminal import notify
from ocrcli.errors import UsageError
from ocrcli.files import scratch_folder, storing
from ocrcli.models import zoo
from ocrcli.models.choice import ModelChoice
from ocrcli.weights.origin import write_origin

EXAMPLES = "ocr export -m abcnetv2:mini -o onnx/\nocr export --weights tuned/ -o onnx/"


def export(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="It must be new or empty.")],
    model: options.ModelName = zoo.LINES_MODEL,
    lang: options.Lang = None,
    weights_dir: options.WeightsDir = None,
    weights: options.OwnWeights = None,
    precision: Annotated[
        options.Precision,
        typer.Option(metavar="f32|int8", help="int8 makes the recogniser smaller, and faster on a CPU."),
    ] = options.Precision.F32,
) -> None:
    """Write a model as standard ONNX, in a folder that --weights takes."""
    entry = zoo.find(model := zoo.with_own_weights(model), lang)
    in_int8 = precision is options.Precision.INT8
    if not (write := entry.plugin.export_int8 if in_int8 else entry.plugin.export):
        raise UsageError(f"{entry.name} has no {'int8' if in_int8 else 'ONNX'} export.")
    output = output.expanduser()
    options.check_unused(output)
    task = options.fullest_task(model)
    choice = ModelChoice(model, task, lang, "cpu", weights_dir=weights_dir, weights=weights)
    chosen = choice.resolve(notify, notify)
    with storing(output), scratch_folder(output) as scratch:
        notify(f"Converting {chosen.name}. It takes up to a minute.")
        write(chosen.weights, scratch)
        write_origin(scratch, chosen.name)
        for path in sorted(scratch.iterdir()):
            notify(f"Wrote {path.replace(output / path.name)}")
