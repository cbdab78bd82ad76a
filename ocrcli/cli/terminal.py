"""Messages on standard error. File names and recognised text in them stay text."""

import re
import sys

from ocrcli.errors import OcrError

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    """On one line, with anything that could steer a terminal spelled out."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def notify(message: str) -> None:
    print(visible(message), file=sys.stderr, flush=True)


def complain(error: OcrError) -> None:
    first, *more = error.hint.split("\n")
    for line in (f"error: {error.message} {first}".rstrip(), *more):
        notify(line)
