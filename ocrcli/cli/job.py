"""Runs `ocr detect` or `ocr spot` on its inputs, and returns the exit code."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import BinaryIO

from ocrcli.batch import runner
from ocrcli.batch.destinations import Destination, NamedFile, Stream
from ocrcli.batch.finding import Finder, Input, name_roots
from ocrcli.batch.folder import Folder
from ocrcli.batch.naming import check_kept_names
from ocrcli.batch.provenance import Provenance
from ocrcli.batch.worker import Outcome, Worker
from ocrcli.cli.progress import Progress
from ocrcli.cli.target import Target, choose_target
from ocrcli.cli.terminal import (
    PIPE_CLOSED,
    complain,
    notify,
    standard_output_for_results,
    stop_on_signals,
    visible,
)
from ocrcli.errors import InputError, OutputError, UsageError
from ocrcli.files import Data, opened, storing
from ocrcli.inputs.kinds import is_pdf_file
from ocrcli.inputs.options import ReadOptions
from ocrcli.models.choice import ChosenModel, ModelChoice
from ocrcli.outputs import Format
from ocrcli.outputs.json import failure_line
from ocrcli.outputs.named_output import NamedOutput

_DESCRIPTORS = ("/dev/stdin", "/dev/fd/", "/proc/self/fd/")  # In a decoder's process, these are other files.


@dataclass(frozen=True, slots=True)
class Job:
    choice: ModelChoice
    options: ReadOptions
    output: str | None
    formats: Sequence[Format]
    include: Sequence[str]
    exclude: Sequence[str]
    force: bool
    ray: str | None
    quiet: bool
    default_format: Format = Format.JSON  # It is used if neither -f nor -o names a format.
    keep_names: bool = False

    def run(self, arguments: Sequence[str]) -> int:
        progress = Progress()
        try:
            with ExitStack() as stack:
                self._run(arguments, progress, stack)
        except BrokenPipeError:
            return PIPE_CLOSED
        return _exit_code(progress)

    def preview(self, arguments: Sequence[str]) -> int:
        """List what a run would read. Weights are needed only to tell which results are current."""
        roots = name_roots(arguments, Path("stdin").absolute())
        target = self._target(roots, _are_many(arguments))
        folder = (
            self._folder(target, roots, self._model()) if target.folder and target.folder.exists() else None
        )
        progress, finder = Progress(), self._finder(roots, folder or target.file)
        self._check_names(finder, target)
        try:
            for item in progress.inputs_among(finder):
                missing = None if item.source == "-" or os.path.exists(item.path) else "It does not exist."
                error = str(item.error) if item.error else missing
                outcome = Outcome(item, error=error, skipped=bool(folder and folder.is_done(item)))
                progress.add(outcome)
                if not (error or outcome.skipped):
                    print(visible(item.source))
        except BrokenPipeError:
            return PIPE_CLOSED
        notify(progress.summary("to do"))
        return _exit_code(progress)

    def _run(self, arguments: Sequence[str], progress: Progress, stack: ExitStack) -> None:
        if "-" in arguments and self.ray not in (None, "local"):
            raise UsageError("A cluster can't reach standard input.", "Save it to a shared folder first.")
        roots = [_spooled(root, stack) for root in name_roots(arguments, Path("stdin").absolute())]
        many = _are_many(arguments)
        target = self._target(roots, many)
        stdout = stack.enter_context(standard_output_for_results())
        model = self._model()
        folder = self._folder(target, roots, model) if target.folder else None
        finder = self._finder(roots, folder or target.file)
        self._check_names(finder, target)
        destination: Destination = Stream(target.suffixes)
        if folder:
            destination = folder
            stack.enter_context(folder.opened())
            stack.enter_context(_logging_failures(folder, progress))
        elif target.file and not many:
            destination = NamedFile(target.file, target.suffixes)
        streaming = isinstance(destination, Stream)
        write = stack.enter_context(_stream(target.file, stdout, progress)) if streaming else None
        inputs = progress.inputs_among(finder)
        if write and many and Format.PDF in target.suffixes:
            write, inputs = stack.enter_context(_binding(write)), map(_fit_for_a_book, inputs)
        if (many or folder) and not self.quiet:
            stack.enter_context(_summing_up(progress))

        def start_workers() -> runner.WorkerPool:
            if not self.quiet:  # There is no bar if results are printed on the same terminal.
                stack.enter_context(
                    progress.shown(finder, bar=not (write and not target.file and stdout.isatty()))
                )
            if self.ray:
                from ocrcli.batch.cluster import joined

                cluster = joined(
                    self.ray, self.choice, model, self.options, destination, notify, progress.on_page
                )
                workers = stack.enter_context(cluster)
                stop_on_signals()  # Ray has replaced our handler with its own.
                return workers
            size_known = not any(os.path.isdir(root.path) for root in roots)
            return Worker(
                model, self.options, destination, len(roots) if size_known else None, progress.on_page
            )

        is_done = folder.is_done if folder else lambda item: False
        outcomes = runner.run(inputs, start_workers, is_done, ordered=not folder)
        with closing(outcomes):
            for outcome in outcomes:
                progress.add(outcome)
                if write:
                    write(_printed(outcome, next(iter(target.suffixes)), first=progress.finished == 1))

    def _target(self, roots: Sequence[Input], many: bool) -> Target:
        target = choose_target(
            self.output, self.formats, self.choice.task, roots, many, self.default_format, self.force
        )
        if self.keep_names and not target.folder:
            raise UsageError("--keep-names names the results in a folder.", "Give one with -o.")
        return target

    def _check_names(self, finder: Finder, target: Target) -> None:
        if self.keep_names and target.folder:
            inputs = [item for item in finder if isinstance(item, Input) and not item.error]
            check_kept_names(inputs, target.folder, target.suffixes.values())

    def _model(self) -> ChosenModel:
        # With Ray, the workers choose their devices. Only the weights are checked here.
        choice = replace(self.choice, device="cpu") if self.ray else self.choice
        return choice.resolve(notify, notify, fall_back=True)

    def _folder(self, target: Target, roots: Sequence[Input], model: ChosenModel) -> Folder:
        provenance, finder = Provenance.of(model, self.options), self._finder(roots, None)
        return Folder(str(target.folder), target.suffixes, provenance, finder, self.force, self.keep_names)

    def _finder(self, roots: Sequence[Input], output: Folder | NamedOutput | None) -> Finder:
        finder = Finder(roots, self.include, self.exclude)
        return replace(finder, is_result=output.holds) if output else finder


def _are_many(arguments: Sequence[str]) -> bool:
    return len(arguments) > 1 or (arguments[0] != "-" and os.path.isdir(arguments[0]))


def _spooled(root: Input, stack: ExitStack) -> Input:
    """Copy standard input or a pipe to a file, since decoders need to seek."""
    is_descriptor = root.path.startswith(_DESCRIPTORS) and os.path.exists(root.path)
    if root.source != "-" and not (is_descriptor or Path(root.path).is_fifo()):
        return root
    if root.source in ("-", "/dev/stdin") and sys.stdin.isatty():
        raise UsageError("Standard input is a terminal.", "Pipe a file in, as in `ocr spot - < photo.jpg`.")
    path = Path(stack.enter_context(TemporaryDirectory()), "input")
    with (
        storing(path),
        open(0 if root.source == "-" else root.path, "rb", closefd=root.source != "-") as pipe,
        path.open("wb") as file,
    ):
        shutil.copyfileobj(pipe, file)
    return replace(root, path=str(path))


@contextmanager
def _stream(
    output: NamedOutput | None, stdout: BinaryIO, progress: Progress
) -> Iterator[Callable[[Data], None]]:
    """Yield a function that writes results. An existing file is replaced only if every input is read."""

    def write(file: BinaryIO, data: Data) -> None:
        shutil.copyfileobj(opened(data), file)
        file.flush()

    if output is None:
        with storing("standard output"):
            yield partial(write, stdout)
        return
    with storing(output.path), output.staged(lambda: bool(progress.failures), notify) as scratch:
        with scratch.open("wb") as file:
            yield partial(write, file)
            os.fsync(file.fileno())
        if not progress.pages and output.path.exists():
            scratch.unlink()
            notify(f"{output.path} was kept, since nothing was read.")


@contextmanager
def _binding(write: Callable[[Data], None]) -> Iterator[Callable[[Data], None]]:
    """Yield a function that takes each input's PDF. They are written as one book at the end."""
    from ocrcli.outputs.pdf.book import Book

    with Book() as book, TemporaryFile() as whole:
        yield lambda data: book.add_file(opened(data).read()) if data else None
        book.save(whole)
        write(whole)


def _fit_for_a_book(item: Input) -> Input:
    """Refuse a PDF, since it would lose its password, its bookmarks and its forms in a book."""
    if is_pdf_file(item.path):
        hint = "Give a folder with -o, for a copy of each input."
        return replace(item, error=InputError("Only images can be bound into one PDF.", hint))
    return item


def _printed(outcome: Outcome, format: Format, first: bool) -> bytes:
    if format is Format.JSONL and outcome.error and not outcome.printed:
        return failure_line(outcome.item.source, outcome.error)
    # A failed input keeps its place between the separators.
    between = {Format.TEXT: b"\f", Format.MARKDOWN: b"\n---\n\n"}.get(format, b"")
    return outcome.printed if first else between + outcome.printed


@contextmanager
def _summing_up(progress: Progress) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, OutputError):
        notify(f"Stopped early: {progress.summary()}")
        raise
    notify(progress.summary())


@contextmanager
def _logging_failures(folder: Folder, progress: Progress) -> Iterator[None]:
    try:
        yield
    finally:
        try:
            with suppress(OSError):  # The disk may be full. The failures were shown anyway.
                folder.log_failures("".join(visible(line) + "\n" for line in progress.failures))
        except InputError as error:
            complain(error)


def _exit_code(progress: Progress) -> int:
    if not progress.finished:
        notify("error: No image or PDF was found. Check the folder, --include and --exclude.")
    return int(bool(progress.failures) or not progress.finished)
