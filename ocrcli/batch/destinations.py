"""Where results go: back to the caller for a stream, or into one named file."""

import codecs
import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from ocrcli.batch.finding import Input
from ocrcli.batch.named_output import NamedOutput
from ocrcli.batch.records import digest_of
from ocrcli.errors import InputError, OcrError, OutputError, describe
from ocrcli.files import Data, opened, replacing, write_durably
from ocrcli.outputs import Format
from ocrcli.reading.service import Receive


@dataclass(slots=True)
class Delivery:
    """What one input's work leaves for its destination, beside the files."""

    printed: list[bytes] = field(default_factory=list)  # for standard output
    failed: bool = False  # though its files are written, so a rerun must not skip it
    notices: list[str] = field(default_factory=list)  # for the user, about where the files went


class Destination(Protocol):
    @property
    def suffixes(self) -> Mapping[Format, str]:
        """The formats wanted, each with its file suffix."""

    def receiving(self, item: Input, delivery: Delivery) -> AbstractContextManager[Receive]:
        """Takes one input's files. They appear only if the block succeeds."""

    def journal_of(self, item: Input) -> Path | None:
        """Where a long input's finished pages can wait for the others."""


@dataclass(frozen=True, slots=True)
class Stream:
    suffixes: Mapping[Format, str]

    @contextmanager
    def receiving(self, item: Input, delivery: Delivery) -> Iterator[Receive]:
        def receive(format: Format, result: Data, label: str) -> None:
            data = opened(result).read()
            if delivery.printed and format is Format.CSV:
                data = b"\r\n" + data.removeprefix(codecs.BOM_UTF8)
            elif delivery.printed:
                raise InputError("Its pages make several pictures.", "Give -o, or choose one with --pages.")
            delivery.printed.append(data)

        yield receive

    def journal_of(self, item: Input) -> None:
        return None


@dataclass(frozen=True, slots=True)
class NamedFile:
    """Only this file is the user's choice. Further tables, and the pictures of pages, go beside it."""

    output: NamedOutput
    suffixes: Mapping[Format, str]

    @contextmanager
    def receiving(self, item: Input, delivery: Delivery) -> Iterator[Receive]:
        path = self.output.path
        with storing(path), ExitStack() as staged:

            def receive(format: Format, data: Data, label: str) -> None:
                if label in ("", ".table1"):
                    staging = self.output.staged(lambda: delivery.failed, delivery.notices.append)
                else:
                    self._check_unnamed(target := path.with_stem(path.stem + label), item, data)
                    staging = replacing(target)
                write_durably(staged.enter_context(staging), data)

            yield receive

    def journal_of(self, item: Input) -> Path:
        return self.output.path.with_name(f".{digest_of(self.output.path.name)[:16]}.ocr")

    def _check_unnamed(self, target: Path, item: Input, data: Data) -> None:
        if not os.path.lexists(target):
            return
        if target.exists() and target.samefile(item.path):
            raise would_overwrite(target)
        if not (self.output.force or (target.is_file() and target.read_bytes() == opened(data).read())):
            raise kept(target, "it exists, and -o does not name it")


def would_overwrite(target: Path) -> InputError:
    return InputError(f"Its result would overwrite the input {target}.", "Choose another place with -o.")


def kept(target: Path, reason: str) -> InputError:
    return InputError(f"{target} was kept: {reason}.", "Move it, or replace it with --force.")


@contextmanager
def storing(place: Path | str) -> Iterator[None]:
    """A fault of one name fails that input. A fault of the disk stops the job."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        of_the_name = error.errno in (
            errno.ENAMETOOLONG,
            errno.EISDIR,
            errno.ENOTDIR,
            errno.EEXIST,
            errno.EILSEQ,
        )
        kind: type[OcrError] = InputError if of_the_name else OutputError
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        hint = (
            "Free some space and run the command again." if full else "Check the names and permissions there."
        )
        raise kind(f"Can't write to {place}: {describe(error)}.", hint) from error
