"""Runs `ocr-tesseract`. It imports what is heavy only if there is an image to read."""

import os
import shutil
import sys
from argparse import Namespace
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from ocrcli.adapters.languages import lang_of
from ocrcli.adapters.tesseract.arguments import parse
from ocrcli.adapters.tesseract.images import Images, listed_in
from ocrcli.adapters.tesseract.settings import settings_of
from ocrcli.cli.terminal import PIPE_CLOSED, notify, run_and_exit, standard_output_for_results
from ocrcli.errors import InputError, OcrError, UsageError, unexpected
from ocrcli.files import Data, opened, replacing, storing, write_durably
from ocrcli.reading.service import Service, as_file
from ocrcli.version import __version__

TESSERACT_VERSION = "5.3.0"  # Programs choose their options by it. The formats follow this release.


def main() -> NoReturn:
    run_and_exit(_run)


def _run() -> None:
    try:
        arguments = parse(sys.argv[1:])
        if arguments.version:
            print(f"tesseract {TESSERACT_VERSION}\n ocrcli {__version__}, in place of Tesseract")
        elif arguments.list_langs:
            from ocrcli.adapters.model import known_languages

            codes = sorted([*known_languages(), "osd"])
            print(f"List of available languages ({len(codes)}):", *codes, sep="\n")
        else:
            _read_reporting(arguments)
    except BrokenPipeError:
        sys.exit(PIPE_CLOSED)
    except OcrError as error:  # Tesseract has one exit code for all failures.
        raise OcrError(error.message, error.hint) from error


def _read_reporting(arguments: Namespace) -> None:
    try:
        with ExitStack() as stack:
            _read(arguments, stack)
    except Exception as error:
        if isinstance(error, BrokenPipeError | OcrError) and not isinstance(error, InputError):
            raise
        fault = error if isinstance(error, InputError) else unexpected(error)
        raise InputError(f"{arguments.image}: {fault.message}", fault.hint) from error


def _read(arguments: Namespace, stack: ExitStack) -> None:
    settings = settings_of(arguments.variables, arguments.configs, notify, arguments.tessdata_dir)
    path = stack.enter_context(as_file(_source(arguments.image)))
    names = listed_in(path)
    files = [(name, Path(name)) for name in names] if names else [(arguments.image, path)]
    if names and settings.options.pages:
        raise UsageError("tessedit_page_number is not supported for a list of images.", "List only that one.")
    targets = _targets(arguments.outputbase, settings.suffixes, [path, *(file for _, file in files)])
    stdout = stack.enter_context(standard_output_for_results())

    def store(suffix: str, data: Data) -> None:
        with storing(targets.get(suffix, "standard output")):
            if targets:
                with replacing(targets[suffix]) as scratch:
                    write_durably(scratch, data)
            else:
                shutil.copyfileobj(opened(data), stdout)
                stdout.flush()

    languages = arguments.lang.split("+")
    if (address := os.environ.get("OCR_SERVER")) and not names:
        from ocrcli.adapters.tesseract.client import read_on_server, server_can_answer

        if server_can_answer(path, settings):
            result, notice = read_on_server(address, path, settings, lang_of(languages))
            store(settings.suffixes[0], result)
            if notice:
                notify(f"{arguments.image}: {notice}")
            return

    from ocrcli.adapters.model import model_choice
    from ocrcli.adapters.tesseract.writing import write
    from ocrcli.outputs.writer import Subject
    from ocrcli.reading.pool import Pool

    choice = replace(model_choice(languages), threads=_thread_limit())
    model, images = choice.resolve(notify, notify, fall_back=True), Images(files, settings.dpi)
    service = Service(images, Pool(model, files=1))

    def subject(file: tuple[str, Path]) -> Subject:
        return Subject(*file, model.name)

    with service.open(path, settings.options) as file, closing(service.read(file)) as read:
        pages = ((subject(images.origins.pop(page.index)), page, image) for page, image in read)
        for notice in write(subject(files[0]), pages, settings, store):
            notify(f"{arguments.image}: {notice}")


def _thread_limit() -> int | None:
    """Programs that run several Tesseracts at once set this."""
    from ocrcli.engines.devices import usable_cores

    limit = os.environ.get("OMP_THREAD_LIMIT", "")
    return min(int(limit), usable_cores()) if limit.isdecimal() and int(limit) else None


def _source(name: str) -> Path | bytes:
    """A pipe is read at once, since decoders need to seek."""
    if name not in ("-", "stdin"):
        return Path(name).read_bytes() if Path(name).is_fifo() else Path(name)
    if sys.stdin.isatty():
        raise UsageError("Standard input is a terminal.", "Pipe an image in.")
    return sys.stdin.buffer.read()


def _targets(base: str, suffixes: tuple[str, ...], inputs: list[Path]) -> dict[str, Path]:
    """Give each suffix its file. There are none for standard output."""
    if base in ("-", "stdout"):
        return {}
    targets = {suffix: Path(base + suffix).resolve() for suffix in suffixes}
    for target in filter(Path.exists, targets.values()):
        if any(map(target.samefile, inputs)):
            raise UsageError(f"The result would overwrite the input {target}.", "Choose another name.")
    return targets
