"""Works out what -o and -f ask for, before any work starts."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ocrcli.batch.finding import Input
from ocrcli.errors import UsageError
from ocrcli.outputs import Format, check_task, format_of
from ocrcli.outputs.named_output import NamedOutput
from ocrcli.plugin import Task

# In these formats, the results of several inputs can share a stream.
JOINABLE = (Format.JSONL, Format.TEXT, Format.MARKDOWN, Format.PDF)


@dataclass(frozen=True, slots=True)
class Target:
    suffixes: dict[Format, str]
    folder: Path | None = None
    file: NamedOutput | None = None  # With neither a folder nor a file, results go to standard output.


def choose_target(
    output: str | None,
    formats: Sequence[Format],
    task: Task,
    roots: Sequence[Input],
    many: bool,
    default: Format,
    force: bool,
) -> Target:
    formats = list(dict.fromkeys(formats))
    path = Path(output).expanduser() if output not in (None, "", "-") else None
    named = path and not (path.is_dir() or str(output).endswith(("/", os.sep))) and format_of(path)
    if path and named:
        if formats not in ([], [named]):
            raise UsageError(
                f"The name {output} asks for {named}, but -f for {', '.join(formats)}.", "Leave out -f."
            )
        inputs = {root.source: root.path for root in roots}
        target = Target({named: path.suffix}, file=NamedOutput(path.resolve(), named, inputs, force))
    elif path:
        if path.exists() and not path.is_dir():
            raise UsageError(f"{output} is a file, and its suffix names no format.", "Choose another name.")
        target = Target({format: format.suffix for format in formats or [default]}, folder=path.resolve())
    else:
        if len(formats) > 1:
            raise UsageError("Several formats can't share standard output.", "Give a folder with -o.")
        format = formats[0] if formats else default
        format = Format.JSONL if many and format is Format.JSON else format
        if format.is_binary and sys.stdout.isatty():
            raise UsageError(f"A terminal can't show the format {format}.", "Give a file with -o.")
        target = Target({format: format.suffix})
    for format in target.suffixes:
        check_task(format, task)
        if many and not target.folder and format not in JOINABLE:
            raise UsageError(
                f"The format {format} holds one input.",
                "Give a folder with -o, or use jsonl, text, markdown or pdf.",
            )
    if target.file:
        target.file.check()
    return target
