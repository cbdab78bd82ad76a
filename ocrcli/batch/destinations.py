"""Where a job's results go: to a stream, into one named file, or into a folder (see `folder.py`)."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ocrcli.batch.finding import Input
from ocrcli.files import digest_of
from ocrcli.outputs import Format, Receive
from ocrcli.outputs.delivery import Delivery
from ocrcli.outputs.named_output import NamedOutput


class Destination(Protocol):
    @property
    def suffixes(self) -> Mapping[Format, str]:
        """The formats wanted, each with its file suffix."""

    def receiving(self, item: Input, delivery: Delivery) -> AbstractContextManager[Receive]:
        """Take one input's files. They appear only if the block succeeds."""

    def journal_of(self, item: Input) -> Path | None:
        """Return the folder where a long input's finished pages can wait for the others."""


@dataclass(frozen=True, slots=True)
class Stream:
    suffixes: Mapping[Format, str]

    def receiving(self, item: Input, delivery: Delivery) -> AbstractContextManager[Receive]:
        return nullcontext(delivery.collect)

    def journal_of(self, item: Input) -> None:
        return None


@dataclass(frozen=True, slots=True)
class NamedFile:
    output: NamedOutput
    suffixes: Mapping[Format, str]

    def receiving(self, item: Input, delivery: Delivery) -> AbstractContextManager[Receive]:
        return self.output.receiving(delivery)

    def journal_of(self, item: Input) -> Path:
        return self.output.path.with_name(f".{digest_of(self.output.path.name)[:16]}.ocr")
