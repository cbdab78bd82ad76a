"""What the work on one input hands back to its caller, besides the files that it stores."""

import codecs
from dataclasses import dataclass, field

from ocrcli.errors import InputError
from ocrcli.files import Data, opened
from ocrcli.outputs import Format


@dataclass(slots=True)
class Delivery:
    printed: bytes = b""  # This is the result, if it goes to standard output or to a client.
    failed: bool = False  # The input failed although its files were written, so a rerun must not skip it.
    notices: list[str] = field(default_factory=list)  # They tell the user where the files went.

    def collect(self, format: Format, result: Data, label: str) -> None:
        """Add a finished file to `printed`. Tables can follow each other there, but pictures can't."""
        data = opened(result).read()
        if self.printed and format is Format.CSV:
            data = b"\r\n" + data.removeprefix(codecs.BOM_UTF8)
        elif self.printed:
            raise InputError("Its pages make several pictures.", "Give -o, or choose one with --pages.")
        self.printed += data
