"""Options that several commands share."""

import glob
import os
import sys
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from ocrcli.errors import UsageError
from ocrcli.models import zoo
from ocrcli.plugin import Task

model_option = partial(Option, rich_help_panel="Model")  # Help lists these under that heading.


class Precision(StrEnum):
    AUTO = "auto"
    F32 = "f32"
    INT8 = "int8"


def complete_model(start: str) -> list[str]:
    names = zoo.plugin_names() + [entry.name for entry in zoo.survey()[0]]
    return [name for name in names if name.startswith(start)]


def fullest_task(model: str) -> Task:
    return Task.SPOT if Task.SPOT in zoo.find(model).plugin.tasks else Task.DETECT


def expanded(inputs: list[str]) -> list[str]:
    """Windows' shells leave `~` and wildcards to the program. A name that exists is taken as it is."""
    if sys.platform != "win32":
        return inputs
    paths = []
    for name in map(os.path.expanduser, inputs):
        matches = [] if os.path.lexists(name) else sorted(glob.glob(name, recursive=True))
        paths += matches or [name]
    return paths


def check_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is in use.", "Choose a new or empty folder.")


AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
ModelName = Annotated[
    str,
    model_option(
        "--model",
        "-m",
        envvar="OCR_MODEL",
        metavar="NAME",
        help="Use this plugin or plugin:variant from `ocr models`.",
        autocompletion=complete_model,
    ),
]
Lang = Annotated[
    str | None,
    model_option(
        "--lang",
        "-l",
        metavar="CODE",
        help="Expect this language, as in ru, deu or rus+eng. It is rarely needed: scripts are detected.",
    ),
]
Recognisers = Annotated[
    list[Path] | None,
    model_option(
        "--recogniser",
        metavar="NAME|DIR",
        help="Add trocr:handwritten, formulas, or a folder from `ocr train -m scripts`. It can be repeated.",
    ),
]
WeightsDir = Annotated[
    Path | None,
    model_option(
        envvar="OCR_WEIGHTS_DIR", metavar="DIR", help="Use the weights that `ocr models pull --to` put here."
    ),
]
OwnWeights = Annotated[
    Path | None,
    model_option(
        "--weights",
        metavar="PATH",
        help="Use your own checkpoint, or a folder from `ocr train` or `ocr export`.",
    ),
]
DeviceName = Annotated[
    str, model_option("--device", metavar="NAME", help="Choose auto, cpu, cuda, cuda:N or mps.")
]
Threads = Annotated[
    int | None, model_option(min=1, metavar="N", help="Use this many cores. The default is all.")
]
PrecisionName = Annotated[
    Precision,
    model_option(
        "--precision",
        metavar="auto|f32|int8",
        help="auto uses 16 or 8 bits where the hardware is faster with them.",
    ),
]
