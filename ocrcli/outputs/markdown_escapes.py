"""Writes recognised text so that CommonMark and GitHub both show exactly that text."""

import re
from collections.abc import Sequence

from ocrcli.outputs.writer import plain

_ANYWHERE = re.compile(r"[\\`*\[\]<|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_AT_START = re.compile(r"^(?:(?=[#>]|[-+](?: |$)|[-=: ]+$)|\d{1,9}(?=[.)](?: |$)))")
#: GitHub links these up to the next space, and shows any backslash within them.
_URL = re.compile(r"((?:(?:https?|ftp)://|www\.)[^ ]*)", re.IGNORECASE)
_AUTOLINK = re.compile(r"(\w+://[^\s<>|]*[^\s<>|.,;:!?)\]'\"])([.,;:!?)\]'\"]*)")
_ENTITY = re.compile(r"&#?\w+;")
_LINK_TRIGGER = re.compile(r":(?=//)|(?<=www)\.", re.IGNORECASE)


def as_lines(lines: Sequence[str]) -> str:
    """Escapes the lines of one paragraph, and puts hard breaks between them."""
    written = [
        _AT_START.sub(lambda start: start[0] + "\\", as_inline(line).strip(), count=1) for line in lines
    ]
    # A space keeps the break's backslash out of a URL.
    ends = [line + " " * bool(_URL.search(line.rpartition(" ")[2])) for line in written[:-1]]
    return "\\\n".join([*ends, written[-1]])


def as_heading(text: str) -> str:
    """Also escapes number signs at the end, which Markdown would drop from a heading."""
    return re.sub(r"(?<![^ ])(?=#+ *$)", r"\\", as_inline(text))


def as_inline(text: str) -> str:
    parts = _URL.split(plain(text))
    return "".join(_as_url(part) if index % 2 else _escaped(part) for index, part in enumerate(parts))


def _as_url(url: str) -> str:
    if (escaped := _escaped(url)) == url:
        return url
    if (link := _AUTOLINK.fullmatch(url)) and not _ENTITY.search(url):
        return f"<{link[1]}>{_escaped(link[2])}"
    # It can't be an autolink, so GitHub is kept from linking it. Its escapes then work as usual.
    return _LINK_TRIGGER.sub(r"\\\g<0>", escaped)


def _escaped(text: str) -> str:
    return _ANYWHERE.sub(r"\\\g<0>", text)
