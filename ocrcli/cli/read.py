"""`ocr detect` and `ocr spot`: their options. `job` does the work."""

from dataclasses import replace
from typing import Annotated

import typer
from typer import Argument, Option

from ocrcli.cli import options
from ocrcli.cli.help import Command
from ocrcli.inputs.options import read_options
from ocrcli.models import zoo
from ocrcli.models.choice import ModelChoice
from ocrcli.outputs import Format, format_named
from ocrcli.plugin import Task

PAGES, FOLDERS = "Pages", "Folders"
HELP = {Task.DETECT: "Find where the text is.", Task.SPOT: "Find the text and read it."}
EXAMPLES = {
    Task.DETECT: ("photo.jpg", "photo.jpg -o outlines.jpg", "photos/ -o results/"),
    Task.SPOT: (
        "photo.jpg -f text",
        "sign.jpg -o drawn.jpg",
        "scan.pdf -o searchable.pdf",
        "report.pdf -o report.md",
        "scans/ -o out/ -f json -f text",
    ),
}


def add_command(app: typer.Typer, task: Task) -> None:
    examples = "\n".join(f"ocr {task} {example}" for example in EXAMPLES[task])

    @app.command(task.value, help=HELP[task], epilog=examples, cls=Command, no_args_is_help=True)
    def command(
        context: typer.Context,
        inputs: Annotated[
            list[str], Argument(metavar="INPUT...", help="Images, PDFs, folders, or - for standard input.")
        ],
        output: Annotated[
            str | None,
            Option(
                "--output", "-o", metavar="PATH", help="A folder, or a file whose suffix picks the format."
            ),
        ] = None,
        formats: Annotated[
            list[str] | None,
            Option(
                "--format",
                "-f",
                metavar="NAME",
                help=f"{', '.join(Format)}. Repeatable with -o DIR.",
            ),
        ] = None,
        quiet: Annotated[
            bool, Option("--quiet", "-q", help="Show errors, but no progress or summary.")
        ] = False,
        model: options.ModelName = zoo.DEFAULT_MODEL,
        lang: options.Lang = None,
        recognisers: options.Recognisers = None,
        weights_dir: options.WeightsDir = None,
        weights: options.OwnWeights = None,
        device: options.DeviceName = "auto",
        threads: options.Threads = None,
        precision: options.PrecisionName = options.Precision.AUTO,
        min_score: Annotated[
            float | None,
            Option(
                metavar="S",
                help="Keep all text that is read this surely, from 0 to 1. By default it suits each page.",
                rich_help_panel=options.MODEL_PANEL,
                hidden=task is Task.DETECT,
            ),
        ] = None,
        pages: Annotated[
            str | None, Option(metavar="LIST", help="Only these, as in 1-3,7,10-.", rich_help_panel=PAGES)
        ] = None,
        crop: Annotated[
            str | None, Option(metavar="X,Y,W,H", help="Only this area of each page.", rich_help_panel=PAGES)
        ] = None,
        dpi: Annotated[
            float | None,
            Option(metavar="N", help="For PDFs; by default it suits each page.", rich_help_panel=PAGES),
        ] = None,
        pdf_text: Annotated[
            str,
            Option(
                metavar="auto|ocr",
                help="auto takes a PDF's own text where it is sound; ocr reads every page as a picture.",
                rich_help_panel=PAGES,
                hidden=task is Task.DETECT,
            ),
        ] = "auto",
        password: Annotated[
            str | None,
            Option(envvar="OCR_PASSWORD", metavar="TEXT", help="For locked PDFs.", rich_help_panel=PAGES),
        ] = None,
        include: Annotated[
            list[str] | None,
            Option(metavar="GLOB", help="Only files that match. Repeatable.", rich_help_panel=FOLDERS),
        ] = None,
        exclude: Annotated[
            list[str] | None,
            Option(metavar="GLOB", help="Leave out files and folders that match.", rich_help_panel=FOLDERS),
        ] = None,
        force: Annotated[
            bool,
            Option(
                "--force",
                help="Redo all results, and replace files of yours that are in their way.",
                rich_help_panel=FOLDERS,
            ),
        ] = False,
        dry_run: Annotated[
            bool, Option("--dry-run", help="List the files that would be read.", rich_help_panel=FOLDERS)
        ] = False,
        ray: Annotated[
            str | None,
            Option(
                metavar="ADDRESS",
                help="Run on a Ray cluster, or start one here with `local`.",
                rich_help_panel=FOLDERS,
            ),
        ] = None,
    ) -> None:
        from ocrcli.cli.job import Job

        choice = ModelChoice(model, task, lang, device, threads, precision.value, weights_dir, weights)
        choice = replace(choice, recognisers=tuple(recognisers or ()))
        reading = read_options(pages, dpi, password, min_score, pdf_text, crop)
        named, usual = list(map(format_named, formats or ())), context.obj or Format.JSON
        job = Job(choice, reading, output, named, include or [], exclude or [], force, ray, quiet, usual)
        inputs = options.expanded(inputs)
        raise typer.Exit(job.preview(inputs) if dry_run else job.run(inputs))
