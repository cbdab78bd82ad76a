"""`ocr train`."""

import shlex
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ocrcli.cli import options
from ocrcli.cli.terminal import notify
from ocrcli.errors import UsageError
from ocrcli.models import zoo

EXAMPLES = """\
ocr train receipts/ -o tuned/
ocr spot new.jpg --weights tuned/
ocr train signs/ -m abcnetv2 --recipe resnet50 --set pooler=roi_align -o run/
ocr train -m scripts --fonts fonts/ --words tibetan.txt -o tibetan/
ocr spot letter.png --recogniser tibetan/"""
synthetic_option = partial(Option, rich_help_panel="Synthetic text")


def train(
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="Write to a new folder, or resume the run in it.")
    ],
    sets: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[SET]...",
            help="Learn from labelled images, as `ocr eval` takes them. With none, all text is synthetic.",
        ),
    ] = None,
    recipe: Annotated[
        str | None,
        Option(metavar="NAME", help="Start a new network: mini, resnet18 (dbnet only) or resnet50."),
    ] = None,
    steps: Annotated[
        int | None, Option(min=1, metavar="N", help="The default is the recipe's, or 2000 to fine-tune.")
    ] = None,
    rate: Annotated[float | None, Option(metavar="R", help="Set the highest learning rate.")] = None,
    seed: Annotated[int | None, Option(min=0, metavar="N", help="The default seed is 0.")] = None,
    validation: Annotated[
        list[Path] | None,
        Option(metavar="SET", help="Score on this, not on held-out images. It can be repeated."),
    ] = None,
    characters: Annotated[
        str | None,
        Option(metavar="TEXT", help="Read only these. The default is those of the model and the labels."),
    ] = None,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Change any other setting. It can be repeated."),
    ] = None,
    synthetic: Annotated[
        float | None,
        synthetic_option(min=0, max=1, metavar="SHARE", help="Make this share of the pictures synthetic."),
    ] = None,
    fonts: Annotated[
        list[Path] | None,
        synthetic_option(metavar="DIR", help="Use these fonts, not this machine's. It can be repeated."),
    ] = None,
    words: Annotated[
        list[Path] | None,
        synthetic_option(metavar="FILE", help="Take words from this text. It can be repeated."),
    ] = None,
    model: options.ModelName = zoo.LINES_MODEL,
    weights_dir: options.WeightsDir = None,
    weights: options.OwnWeights = None,
    device: options.DeviceName = "auto",
    threads: options.Threads = None,
    precision: options.PrecisionName = options.Precision.AUTO,
) -> None:
    """Fine-tune a model on labelled images, or train a new one."""
    from ocrcli.cli.training_progress import TrainingProgress, summary
    from ocrcli.engines.devices import choose_device
    from ocrcli.processes.memory import keep_large_blocks
    from ocrcli.training import loop, processes
    from ocrcli.training.curves import SCORES
    from ocrcli.training.request import Request
    from ocrcli.training.setup import set_up

    def paths(given: list[Path] | None) -> list[Path]:
        return [path.expanduser() for path in given or ()]

    named = {"steps": steps, "rate": rate, "seed": seed, "synthetic": synthetic}
    request = Request(
        sets=paths([Path(name) for name in options.expanded(list(map(str, sets or ())))]),
        output=output.expanduser(),
        model=zoo.with_own_weights(model),
        recipe=recipe,
        weights=weights and weights.expanduser(),
        weights_dir=weights_dir and weights_dir.expanduser(),
        validation=paths(validation),
        characters=characters,
        fonts=paths(fonts),
        words=paths(words),
        changes=[
            *(changes or ()),
            *(f"{name}={value}" for name, value in named.items() if value is not None),
        ],
    )
    first = processes.rank() == 0
    if precision is options.Precision.INT8:
        raise UsageError("Training can't be done in int8.", "Use --precision auto or f32.")
    chosen = choose_device(device, threads or processes.cores_each(), precision.value, notify)
    run = set_up(request, chosen, notify if first else lambda notice: None)
    keep_large_blocks()
    with (
        run.folder.claimed() if first else nullcontext(),
        TrainingProgress(run.trainer.plan.steps, first) as progress,
    ):
        history = loop.train(run, progress.report)
    if first:
        scored = [record for record in history if record.keys() & SCORES]
        if not scored[0]["step"]:
            notify(f"Before: {summary(scored[0])}")
        notify(f"Done: {summary(scored[-1])}, on {run.validation.description}")
        notify(f"Use it with: -m {run.folder.plugin_name} --weights {shlex.quote(str(output))}")
