"""The lines of an ICDAR label file, as published or as a spreadsheet saves them again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

QUAD_VALUES, FEWEST_POLYGON_VALUES = 8, 12

_NUMBER = r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
_COORDINATE = re.compile(rf'\s*("?)\s*{_NUMBER}\s*\1\s*')
_OTHER_SEPARATOR = re.compile(rf'"?{_NUMBER}"? *([;\t])')
_BOX = re.compile(rf'((?:"?\s*{_NUMBER}"?\s*[,;\s]\s*){{4}})(".*")')  # ICDAR 2013 uses boxes.
_SCRIPT = re.compile(  # ICDAR MLT has a column for the script.
    r'"?(arabic|bangla|chinese|hindi|japanese|korean|latin|mixed|none|symbols)"? *[,;\t]', re.IGNORECASE
)
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")+)"')
_EMPTY_QUOTED_CELL = re.compile(r'(?<=[,;\t])""$')

Lines = Sequence[tuple[int, str]]  # Each line comes with its number.


@dataclass(frozen=True, slots=True)
class Row:
    points: list[tuple[float, float]]
    rest: str  # This is all that follows the coordinates, with its separators and quotes.


def without_padding(lines: Lines) -> Lines:
    """A text may end in a comma, so separators at the end are padding only if the whole file shows it."""
    filled = ((number, line) for number, line in lines if line.strip(',;"\t '))
    lines = [(number, _EMPTY_QUOTED_CELL.sub("", line)) for number, line in filled]
    if not lines:
        return lines
    separator = separator_of(lines[0][1])
    bare = [line.rstrip(f"{separator} ") for _, line in lines]
    if len({_QUOTED_CELL.sub("", line).count(separator) for _, line in lines}) == 1 < len(lines):
        # A spreadsheet has padded all rows to one width.
        return [(number, line) for (number, _), line in zip(lines, bare, strict=True)]
    common = min(line.count(separator, len(start)) for (_, line), start in zip(lines, bare, strict=True))
    return [(number, line.rsplit(separator, common)[0].rstrip()) for number, line in lines]


def row_of(line: str) -> Row:
    cells = line.split(separator := separator_of(line))
    leading = len(list(takewhile(_COORDINATE.fullmatch, cells)))
    if leading >= QUAD_VALUES:
        count = min(leading, len(cells) - 1) // 2 * 2  # The text may be a number too.
        count = count if count >= FEWEST_POLYGON_VALUES else QUAD_VALUES
        values = _numbers(" ".join(cells[:count]))
        return Row(list(zip(values[::2], values[1::2], strict=True)), separator.join(cells[count:]).strip())
    if box := _BOX.fullmatch(line):
        left, top, right, bottom = _numbers(box[1])
        return Row([(left, top), (right, top), (right, bottom), (left, bottom)], box[2])
    fault = f"value {leading + 1} is {cells[leading][:30]!r}" if cells[leading:] else "the line ends early"
    raise ValueError(f"expected x1,y1,x2,y2,x3,y3,x4,y4,text, but {fault}")


def texts_of(rows: Sequence[Row]) -> list[str]:
    """Return the rows' texts without quotes, and without the column of scripts if there is one."""
    has_scripts = all(_SCRIPT.match(row.rest) for row in rows)
    return [
        _unquoted(_SCRIPT.sub("", row.rest, count=1).strip() if has_scripts else row.rest) for row in rows
    ]


def separator_of(line: str) -> str:
    return other[1] if (other := _OTHER_SEPARATOR.match(line)) else ","


def _numbers(text: str) -> list[float]:
    return list(map(float, re.findall(_NUMBER, text)))


def _unquoted(text: str) -> str:
    if cell := _QUOTED_CELL.fullmatch(text):
        inner = cell[1].replace('""', '"')
        # In ICDAR 2013 a space precedes the quotes, so a spreadsheet keeps them and adds its own.
        return _unquoted(inner.strip()) if re.match(r'\s+"', inner) else inner
    return text[1:-1] if len(text) > 2 and text[0] == text[-1] == '"' else text
