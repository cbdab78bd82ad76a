"""Puts the commands of `ocr` together, and runs the one that is named."""

import os
import sys
from typing import Annotated

import typer

from ocrcli import __version__
from ocrcli.cli import evaluate, export, models, read, serve, train
from ocrcli.cli.help import Command, Group
from ocrcli.outputs import Format
from ocrcli.plugin import Task

app = typer.Typer(
    help="Find and read text in photos, scans, screenshots and curved signs.",
    epilog="ocr photo.jpg    # short for: ocr spot photo.jpg -f text\nocr spot scans/ -o results/",
    cls=Group,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
read.add_command(app, Task.DETECT)
read.add_command(app, Task.SPOT)
app.add_typer(models.app, name="models")
app.command(cls=Command, epilog=serve.EXAMPLES)(serve.serve)
app.command("eval", cls=Command, epilog=evaluate.EXAMPLES, no_args_is_help=True)(evaluate.evaluate)
app.command(cls=Command, epilog=train.EXAMPLES, no_args_is_help=True)(train.train)
app.command(cls=Command, epilog=export.EXAMPLES)(export.export)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ocr {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Options that come before the command."""


def _names_no_command(arguments: list[str]) -> bool:
    """Recognise `ocr photo.jpg`. A plain word that names no file is more likely a mistyped command."""
    commands = {*Task, "models", "serve", "eval", "train", "export"}
    own_options = ("-h", "--help", "--version", "--install-completion", "--show-completion")
    if not arguments or arguments[0] in commands or arguments[0] in own_options:
        return False
    return os.path.lexists(arguments[0]) or not arguments[0].isalpha()


def run() -> None:
    is_short = _names_no_command(arguments := sys.argv[1:])
    app(
        ["spot", *arguments] if is_short else arguments,
        prog_name="ocr",
        obj=Format.TEXT if is_short else None,
        windows_expand_args=False,  # Typer would also expand patterns and passwords.
    )
