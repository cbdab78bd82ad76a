"""`ocr eval`."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from ocrcli.cli import options
from ocrcli.cli.terminal import notify, visible
from ocrcli.files import storing
from ocrcli.inputs.options import FIRST_PAGE
from ocrcli.models import zoo
from ocrcli.models.choice import ChosenModel, ModelChoice
from ocrcli.outputs import Format
from ocrcli.plugin import Task

if TYPE_CHECKING:
    from ocrcli.evaluation.metrics import LabelStyle
    from ocrcli.evaluation.sets import Sample
    from ocrcli.results import Region

MEASURES = ("detect", "spot", "read", "characters")
EXAMPLES = (
    "ocr eval signs/ -m dbnet:small -m abcnetv2:mini\nocr eval signs/Label.txt --pictures worst/ --json"
)


def evaluate(
    labelled: Annotated[
        Path, typer.Argument(metavar="SET", help="Give a folder of labelled images, or its label file.")
    ],
    as_json: options.AsJson = False,
    lines: Annotated[
        bool | None, Option("--lines/--words", help="Say what each label holds. By default that is guessed.")
    ] = None,
    results: Annotated[
        Path | None, Option(metavar="FILE", help="Score this JSON Lines file, and run no model.")
    ] = None,
    pictures: Annotated[
        Path | None, Option(metavar="DIR", help="Draw the worst images into this new folder.")
    ] = None,
    worst: Annotated[int, Option(min=1, metavar="N", help="Draw this many images.")] = 10,
    models: Annotated[
        list[str] | None,
        options.model_option(
            "--model",
            "-m",
            envvar="OCR_MODEL",
            metavar="NAME",
            help="Use this plugin or plugin:variant from `ocr models`. Repeat it to compare several.",
            autocompletion=options.complete_model,
        ),
    ] = None,
    lang: options.Lang = None,
    recognisers: options.Recognisers = None,
    weights_dir: options.WeightsDir = None,
    weights: options.OwnWeights = None,
    device: options.DeviceName = "auto",
    threads: options.Threads = None,
    precision: options.PrecisionName = options.Precision.AUTO,
) -> None:
    """Score models on labelled images."""
    from ocrcli.evaluation.metrics import LabelStyle
    from ocrcli.evaluation.predictions import read_results
    from ocrcli.evaluation.sets import read_set

    if pictures:
        options.check_unused(pictures)
    samples = read_set(labelled, notify)
    style = LabelStyle.of(label for sample in samples for label in sample.labels)
    style = style if lines is None else replace(style, by_line=lines)
    chosen = []  # All models are looked up first, so that a wrong name is reported before any work.
    for model in () if results else dict.fromkeys(models or [zoo.DEFAULT_MODEL]):
        task = options.fullest_task(model)
        choice = ModelChoice(model, task, lang, device, threads, precision.value, weights_dir, weights)
        chosen.append(replace(choice, recognisers=tuple(recognisers or ())).resolve(notify, notify))
    runs = [(str(results), Task.SPOT, read_results(results, samples))] if results else []
    runs += [(model.name, model.task, _predict(model, samples)) for model in chosen]
    reports = []
    for name, task, found in runs:
        folder = pictures / name.replace(":", "-") if pictures and len(runs) > 1 else pictures
        reports.append({"model": name} | _report(samples, found, style, task, folder, worst))
    if as_json:
        print(json.dumps(reports if len(reports) > 1 else reports[0], indent=2))
    else:
        print("\n".join(map(visible, _comparison(reports) if len(reports) > 1 else _table(reports[0]))))
    if missing := max(report["failed"] for report in reports):
        notify(f"error: {missing} of the images have no result. They count as empty.")
        raise typer.Exit(1)


def _predict(model: ChosenModel, samples: Sequence[Sample]) -> list[list[Region] | None]:
    """Run a job as `ocr spot` does, so that the scores are those of its output."""
    from ocrcli.batch import runner
    from ocrcli.batch.destinations import Stream
    from ocrcli.batch.finding import Input
    from ocrcli.batch.worker import Worker
    from ocrcli.cli.progress import Progress
    from ocrcli.evaluation.predictions import regions_of

    inputs = [Input(str(sample.image), str(sample.image), "") for sample in samples]
    progress, found = Progress(), []
    with progress.shown(inputs, bar=True):
        worker = Worker(model, FIRST_PAGE, Stream({Format.JSONL: ""}), len(inputs))
        for outcome in runner.run(inputs, lambda: worker, lambda item: False, ordered=True):
            progress.add(outcome)
            found.append(regions_of(json.loads(outcome.printed)) if outcome.printed else None)
    return found


def _report(
    samples: Sequence[Sample],
    found: Sequence[list[Region] | None],
    style: LabelStyle,
    task: Task,
    pictures: Path | None,
    worst: int,
) -> dict[str, Any]:
    from ocrcli.evaluation.metrics import Scores, score_image
    from ocrcli.evaluation.pictures import comparison

    scores = [
        score_image(own or [], sample.labels, style) for own, sample in zip(found, samples, strict=True)
    ]
    if pictures:
        errors = [(score.read if task is Task.SPOT else score.detect).errors for score in scores]
        wrong = [index for index, own in enumerate(found) if errors[index] and own is not None]
        with storing(pictures):
            pictures.mkdir(parents=True, exist_ok=True)
            for rank, index in enumerate(sorted(wrong, key=lambda index: -errors[index])[:worst], 1):
                picture = comparison(samples[index], found[index] or [], style)
                picture.save(pictures / f"{rank:02}-{samples[index].image.name}.jpg", quality=90)
    total = sum(scores, Scores())
    facts = {"images": len(samples), "failed": found.count(None), "unit": "line" if style.by_line else "word"}
    measures = {
        name: {key: round(getattr(getattr(total, name), key), 2) for key in ("precision", "recall", "hmean")}
        for name in (MEASURES if task is Task.SPOT else MEASURES[:1])
    }
    return facts | measures | ({"one_minus_ned": round(total.one_minus_ned, 2)} if task is Task.SPOT else {})


def _table(report: dict[str, Any]) -> Iterator[str]:
    yield "{model} on {images} images, labelled by {unit}".format(**report)
    yield f"{'':11}{'precision':>10}{'recall':>10}{'H-mean':>10}"
    for name in filter(report.__contains__, MEASURES):
        yield f"{name:11}" + "".join(f"{value:10.1f}" for value in report[name].values())
    if "one_minus_ned" in report:
        yield f"{'1-NED':11}{report['one_minus_ned']:30.1f}"


def _comparison(reports: Sequence[dict[str, Any]]) -> Iterator[str]:
    width = max(len(report["model"]) for report in reports)
    yield "H-means on {images} images, labelled by {unit}".format(**reports[0])
    yield " " * width + "".join(f"{name:>12}" for name in (*MEASURES, "1-NED"))
    for report in reports:
        values = [*(report.get(name, {}).get("hmean") for name in MEASURES), report.get("one_minus_ned")]
        yield report["model"].ljust(width) + "".join(
            f"{value:12.1f}" for value in values if value is not None
        )
