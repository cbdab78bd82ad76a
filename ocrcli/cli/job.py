"""Runs `ocr detect` or `ocr spot`: inputs in, results out, an exit code back."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ocrcli.api import Reader
from ocrcli.batch import runner
from ocrcli.batch.destinations import Destination, NamedFile, Stream, storing
from ocrcli.batch.finding import Finder, Input, name_roots
from ocrcli.batch.folder import FAILURES, Folder
from ocrcli.batch.model_choice import ModelChoice, recipe
from ocrcli.batch.worker import Outcome, Worker
from ocrcli.cli.progress import Progress
from ocrcli.cli.target import Target, choose_target
from ocrcli.cli.terminal import notify, visible
from ocrcli.errors import OutputError, UsageError
from ocrcli.files import replacing
from ocrcli.inputs.options import DecodeOptions
from ocrcli.outputs import Format
from ocrcli.outputs.json import failure_line

PIPE_CLOSED = 141  # as the shell reports for any filter


@dataclass(frozen=True, slots=True)
class Job:
    choice: ModelChoice
    decoding: DecodeOptions
    output: str | None
    formats: Sequence[Format]
    include: Sequence[str]
    exclude: Sequence[str]
    force: bool
    ray: str | None
    quiet: bool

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
        target = choose_target(self.output, self.formats, self.choice.task, roots, _are_many(arguments))
        folder = (
            self._folder(target, roots, self._reader()) if target.folder and target.folder.exists() else None
        )
        progress = Progress()
        try:
            for item in progress.inputs_among(self._finder(roots, folder)):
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
        target = choose_target(self.output, self.formats, self.choice.task, roots, many)
        reader = self._reader()
        folder = self._folder(target, roots, reader) if target.folder else None
        finder = self._finder(roots, folder)
        destination: Destination = Stream(target.suffixes)
        if folder:
            destination = folder
            stack.enter_context(folder.opened())
            stack.enter_context(_logging_failures(Path(folder.path, FAILURES), progress))
        elif target.file and not many:
            destination = NamedFile(target.file, target.suffixes)
        write = stack.enter_context(_stream(target)) if isinstance(destination, Stream) else None
        if (many or folder) and not self.quiet:
            stack.enter_context(_summing_up(progress))

        def hire() -> runner.Crew:
            if not self.quiet:  # results on the same terminal would tear the bar
                stack.enter_context(
                    progress.shown(finder, bar=not (write and not target.file and sys.stdout.isatty()))
                )
            if self.ray:
                from ocrcli.batch.cluster import joined

                return stack.enter_context(joined(self.ray, self.choice, reader, self.decoding, destination))
            size_known = not any(os.path.isdir(root.path) for root in roots)
            return Worker(reader, self.decoding, destination, len(roots) if size_known else None)

        is_done = folder.is_done if folder else lambda item: False
        outcomes = runner.run(progress.inputs_among(finder), hire, is_done, ordered=not folder)
        with closing(outcomes):
            for outcome in outcomes:
                progress.add(outcome)
                if write:
                    write(_printed(outcome, next(iter(target.suffixes)), first=progress.finished == 1))

    def _reader(self) -> Reader:
        # With Ray the devices are the workers' affair; here only the weights are checked.
        return (replace(self.choice, device="cpu") if self.ray else self.choice).load(notify)

    def _folder(self, target: Target, roots: Sequence[Input], reader: Reader) -> Folder:
        inputs = frozenset(os.path.realpath(root.path) for root in roots)
        return Folder(str(target.folder), target.suffixes, recipe(reader, self.decoding), inputs, self.force)

    def _finder(self, roots: Sequence[Input], folder: Folder | None) -> Finder:
        finder = Finder(roots, self.include, self.exclude)
        return replace(finder, is_result=folder.holds) if folder else finder


def _are_many(arguments: Sequence[str]) -> bool:
    return len(arguments) > 1 or (arguments[0] != "-" and os.path.isdir(arguments[0]))


def _spooled(root: Input, stack: ExitStack) -> Input:
    """Standard input or a pipe becomes a file, since decoders seek."""
    if root.source != "-" and not Path(root.path).is_fifo():
        return root
    if root.source == "-" and sys.stdin.isatty():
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
def _stream(target: Target) -> Iterator[Callable[[bytes], None]]:
    with storing(target.file or "standard output"), ExitStack() as stack:
        file = (
            stack.enter_context(stack.enter_context(replacing(target.file)).open("wb"))
            if target.file
            else sys.stdout.buffer
        )

        def write(data: bytes) -> None:
            file.write(data)
            file.flush()

        yield write


def _printed(outcome: Outcome, format: Format, first: bool) -> bytes:
    if format is Format.JSONL and outcome.error:
        return failure_line(outcome.item.source, outcome.error)
    # A failed input keeps its place between the form feeds.
    return b"\f" + outcome.printed if format is Format.TEXT and not first else outcome.printed


@contextmanager
def _summing_up(progress: Progress) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, OutputError):
        notify(f"Stopped early: {progress.summary()}")
        raise
    notify(progress.summary())


@contextmanager
def _logging_failures(path: Path, progress: Progress) -> Iterator[None]:
    try:
        yield
    finally:
        with suppress(OSError):  # the disk may be full, and the failures have been shown
            if progress.failures:
                with replacing(path) as scratch:
                    scratch.write_text("".join(visible(line) + "\n" for line in progress.failures), "utf-8")
            else:
                path.unlink(missing_ok=True)


def _exit_code(progress: Progress) -> int:
    if not progress.finished:
        notify("error: No image or PDF was found. Check the folder, --include and --exclude.")
    return int(bool(progress.failures) or not progress.finished)
