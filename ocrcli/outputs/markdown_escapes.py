"""Writes recognised text so that CommonMark and GitHub both show exactly that text."""

import re
from collections.abc import Sequence

from ocrcli.outputs.writer import plain

_ALWAYS = r"\\(?=[!-/:-@\[-`{-~]|$)|\](?=\()|<(?=[A-Za-z/!?]|[^\s<>]{0,64}@|$)|&(?=#?\w+;)"
#: These signs are markup only in pairs. Each has what opens a pair, what closes it, and what is then escaped.
_PAIRS = (
    ("`", "`", "`"),
    (r"\*(?=\S)", r"(?<=\S)\*", r"\*"),
    (r"~(?=\S)", r"(?<=\S)~", "~"),
    (r"(?<![^\W_])_(?=\S)", r"(?<=\S)_(?![^\W_])", r"(?<![^\W_])_|_(?![^\W_])"),
    (r"\$(?=\S)", r"(?<=\S)\$(?!\d)", r"\$"),
    (r"^\s*\[", r"\]:", r"\]"),
)
_AT_START = re.compile(
    r"^(?:(?=>|#{1,6}(?: |$)|[-+*](?: |$)|[-=:|_* ]+$|\[[ xX]\](?: |$))|\d{1,9}(?=[.)](?: |$)))"
)
#: GitHub links these up to the next space, and shows any backslash within them.
_URL = re.compile(r"((?:(?:https?|ftp)://|www\.)[^ ]*)", re.IGNORECASE)
_AUTOLINK = re.compile(r"(\w+://[^\s<>|]*[^\s<>|.,;:!?)\]'\"])([.,;:!?)\]'\"]*)")
_ENTITY = re.compile(r"&#?\w+;")
_LINK_TRIGGER = re.compile(r":(?=//)|(?<=www)\.", re.IGNORECASE)


def as_lines(lines: Sequence[str]) -> str:
    """Escapes the lines of one paragraph, and puts hard breaks between them."""
    markup = _markup_in("\\\n".join(map(str.strip, lines)))
    written = [_AT_START.sub(r"\g<0>\\", _inline(line, markup).strip(), count=1) for line in lines]
    # A space keeps the break's backslash out of a URL.
    ends = [line + " " * bool(_URL.search(line.rpartition(" ")[2])) for line in written[:-1]]
    return "\\\n".join([*ends, written[-1]])


def as_heading(text: str) -> str:
    """Also escapes number signs at the end, which Markdown would drop from a heading."""
    return re.sub(r"(?<![^ ])(?=#+ *$)", r"\\", _inline(text, _markup_in(text)))


def as_cell(text: str) -> str:
    return _inline(text, _markup_in(text) + r"|\|")


def _markup_in(text: str) -> str:
    """A pattern for the signs that would change this text's meaning."""
    patterns = [_ALWAYS]
    for opening, closing, sign in _PAIRS:
        if (start := re.search(opening, text)) and re.compile(closing).search(text, start.end()):
            patterns.append(sign)
    return "|".join(patterns)


def _inline(text: str, markup: str) -> str:
    parts = enumerate(_URL.split(plain(text)))
    return "".join(_as_url(part, markup) if index % 2 else _escaped(part, markup) for index, part in parts)


def _as_url(url: str, markup: str) -> str:
    if (escaped := _escaped(url, markup)) == url:
        return url
    if (link := _AUTOLINK.fullmatch(url)) and not _ENTITY.search(url):
        return f"<{link[1]}>{_escaped(link[2], markup)}"
    # It can't be an autolink, so GitHub is kept from linking it. Its escapes then work as usual.
    return _LINK_TRIGGER.sub(r"\\\g<0>", escaped)


def _escaped(text: str, markup: str) -> str:
    return re.sub(markup, r"\\\g<0>", text)
