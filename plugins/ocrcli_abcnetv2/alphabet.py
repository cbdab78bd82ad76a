"""The characters that the decoder's classes stand for."""

import pickletools
import sys
from pathlib import Path

from ocrcli.errors import WeightsError

UNKNOWN = "\ufffd"

_NUMBERS = {"INT", "LONG", "BININT", "BININT1", "BININT2"}
_LIST = {
    "PROTO",
    "FRAME",
    "MARK",
    "LIST",
    "EMPTY_LIST",
    "APPEND",
    "APPENDS",
    "PUT",
    "BINPUT",
    "MEMOIZE",
    "STOP",
}


def read_table(path: Path) -> str:
    """A pickled list of code points. Its opcodes are only listed, never run."""
    characters = []
    try:
        for opcode, value, _ in pickletools.genops(path.read_bytes()):
            if opcode.name in _NUMBERS and isinstance(value, int) and 0 <= value <= sys.maxunicode:
                characters.append(chr(value))
            elif opcode.name not in _LIST:
                raise ValueError(opcode.name)
    except ValueError as error:
        raise WeightsError(f"{path} is not a pickled list of code points.", "Fetch it again.") from error
    return "".join(characters)
