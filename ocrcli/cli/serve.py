"""`ocr serve`."""

import os
from dataclasses import replace
from typing import Annotated

from typer import Option

from ocrcli.cli import options
from ocrcli.cli.terminal import notify
from ocrcli.errors import UsageError
from ocrcli.models import zoo
from ocrcli.models.choice import ModelChoice

EXAMPLES = (
    "ocr serve\ncurl --data-binary @scan.png 'http://127.0.0.1:8000/v1/spot?format=text'"
    "\nOCR_TOKEN=... ocr serve --host 0.0.0.0"
)


def serve(
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any address but loopback needs a token in OCR_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free port.")] = 8000,
    model: options.ModelName = zoo.DEFAULT_MODEL,
    lang: options.Lang = None,
    recognisers: options.Recognisers = None,
    weights_dir: options.WeightsDir = None,
    weights: options.OwnWeights = None,
    device: options.DeviceName = "auto",
    threads: options.Threads = None,
    precision: options.PrecisionName = options.Precision.AUTO,
) -> None:
    """Read files over HTTP, and on a web page."""
    try:
        from ocrcli.server.running import run
    except ModuleNotFoundError as error:
        if error.name not in ("fastapi", "uvicorn", "python_multipart"):
            raise
        hint = 'Install ocrcli with its extra: pip install ".[serve]".'
        raise UsageError("The server is not installed.", hint) from None
    task = options.fullest_task(model)
    choice = ModelChoice(model, task, lang, device, threads, precision.value, weights_dir, weights)
    choice = replace(choice, recognisers=tuple(recognisers or ()))
    run(choice, host, port, os.environ.get("OCR_TOKEN", "").strip(), notify)
