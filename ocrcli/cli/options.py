"""Options that several commands share."""

import glob
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from ocrcli.errors import UsageError
from ocrcli.models import zoo
from ocrcli.plugin import Task

MODEL_PANEL = "Model"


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
    Option(
        "--model",
        "-m",
        envvar="OCR_MODEL",
        metavar="NAME",
        help="A plugin or plugin:variant from `ocr models`.",
        autocompletion=complete_model,
        rich_help_panel=MODEL_PANEL,
    ),
]
Lang = Annotated[
    str | None,
    Option(
        "--lang",
        "-l",
        metavar="CODE",
        help="Rarely needed: scripts are found by themselves. As in ru, deu or rus+eng.",
        rich_help_panel=MODEL_PANEL,
    ),
]
Recognisers = Annotated[
    list[Path] | None,
    Option(
        "--recogniser",
        metavar="DIR",
        help="For a script of your own, from `ocr train -m scripts`. Repeatable.",
        rich_help_panel=MODEL_PANEL,
    ),
]
WeightsDir = Annotated[
    Path | None,
    Option(
        envvar="OCR_WEIGHTS_DIR",
        metavar="DIR",
        help="Your copies of the weights, as `ocr models pull --to` writes them.",
        rich_help_panel=MODEL_PANEL,
    ),
]
OwnWeights = Annotated[
    Path | None,
    Option(
        "--weights",
        metavar="PATH",
        help="Your own checkpoint, or a folder from `ocr train` or `ocr export`.",
        rich_help_panel=MODEL_PANEL,
    ),
]
DeviceName = Annotated[
    str,
    Option("--device", metavar="NAME", help="auto, cpu, cuda, cuda:N or mps.", rich_help_panel=MODEL_PANEL),
]
Threads = Annotated[
    int | None, Option(min=1, metavar="N", help="Cores to use; all by default.", rich_help_panel=MODEL_PANEL)
]
PrecisionName = Annotated[
    Precision,
    Option(
        "--precision",
        metavar="auto|f32|int8",
        help="auto uses 16 or 8 bits where the hardware is faster with them.",
        rich_help_panel=MODEL_PANEL,
    ),
]
