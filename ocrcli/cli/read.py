"""`ocr detect` and `ocr spot`: their options. `job` does the work."""

from dataclasses import replace
from functools import partial
from typing import Annotated

import typer
from typer import Argument, Option

from ocrcli.cli import options
from ocrcli.cli.help import Command
from ocrcli.errors import UsageError
from ocrcli.inputs.options import read_options
from ocrcli.models import zoo
from ocrcli.models.choice import ModelChoice
from ocrcli.outputs import Format, format_named
from ocrcli.plugin import Task

page_option = partial(Option, rich_help_panel="Pages")
folder_option = partial(Option, rich_help_panel="Folders")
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
            list[str],
            Argument(metavar="INPUT...", help="Give images, PDFs, folders, or - for standard input."),
        ],
        output: Annotated[
            str | None,
            Option(
                "--output",
                "-o",
                metavar="PATH",
                help="Write to a folder, or to a file whose suffix picks the format.",
            ),
        ] = None,
        formats: Annotated[
            list[str] | None,
            Option(
                "--format",
                "-f",
                metavar="NAME",
                help=f"Choose from {', '.join(Format)}. With -o DIR it can be repeated.",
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
            options.model_option(
                metavar="S",
                help="Keep text with at least this score, from 0 to 1. The default suits each page.",
                hidden=task is Task.DETECT,
            ),
        ] = None,
        pages: Annotated[
            str | None, page_option(metavar="LIST", help="Read only these pages, as in 1-3,7,10-.")
        ] = None,
        crop: Annotated[
            str | None, page_option(metavar="X,Y,W,H", help="Read only this area of each page.")
        ] = None,
        line: Annotated[
            bool,
            page_option(
                "--line", help="Take each page, or its crop, as one line.", hidden=task is Task.DETECT
            ),
        ] = False,
        characters: Annotated[
            str | None,
            page_option(
                metavar="TEXT",
                help="Expect only these characters, as in 0123456789.",
                hidden=task is Task.DETECT,
            ),
        ] = None,
        dpi: Annotated[
            float | None,
            page_option(metavar="N", help="Render PDFs at this resolution. The default suits each page."),
        ] = None,
        pdf_text: Annotated[
            str,
            page_option(
                metavar="auto|ocr",
                help="auto takes a PDF's own text where it is sound; ocr reads every page as a picture.",
                hidden=task is Task.DETECT,
            ),
        ] = "auto",
        password: Annotated[
            str | None, page_option(envvar="OCR_PASSWORD", metavar="TEXT", help="Open locked PDFs with this.")
        ] = None,
        include: Annotated[
            list[str] | None,
            folder_option(metavar="GLOB", help="Read only files that match. It can be repeated."),
        ] = None,
        exclude: Annotated[
            list[str] | None, folder_option(metavar="GLOB", help="Leave out files and folders that match.")
        ] = None,
        keep_names: Annotated[
            bool, folder_option("--keep-names", help="Name the text of a.png a.txt, and not a.png.txt.")
        ] = False,
        force: Annotated[
            bool,
            folder_option(
                "--force", help="Redo all results, and replace files of yours that are in their way."
            ),
        ] = False,
        dry_run: Annotated[
            bool, folder_option("--dry-run", help="List the files that would be read.")
        ] = False,
        ray: Annotated[
            str | None,
            folder_option(metavar="ADDRESS", help="Run on a Ray cluster, or start one here with `local`."),
        ] = None,
    ) -> None:
        from ocrcli.cli.job import Job

        if task is Task.DETECT and (line or characters):
            raise UsageError("--line and --characters need the text to be read.", "Use `ocr spot`.")
        choice = ModelChoice(model, task, lang, device, threads, precision.value, weights_dir, weights)
        choice = replace(choice, recognisers=tuple(recognisers or ()))
        reading = read_options(
            pages, dpi, password, min_score, pdf_text, crop, line=line, characters=characters
        )
        named, usual = list(map(format_named, formats or ())), context.obj or Format.JSON
        job = Job(choice, reading, output, named, include or [], exclude or [], force, ray, quiet, usual)
        job = replace(job, keep_names=keep_names)
        inputs = options.expanded(inputs)
        raise typer.Exit(job.preview(inputs) if dry_run else job.run(inputs))
