"""CommonMark with pipe tables. Recognised text is escaped, so it never becomes markup."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from ocrcli.outputs.writer import TextualWriter, plain
from ocrcli.results import Block, Cell, Kind, Page

_ANYWHERE = re.compile(r"[\\`*\[\]<|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_AT_START = re.compile(r"^(?:(?=[#>]|[-+](?: |$)|[-=: ]+$)|\d{1,9}(?=[.)](?: |$)))")
_NUMBERED = re.compile(r"(\d{1,9}[.)]) +")


class MarkdownWriter(TextualWriter):
    between = "\n"

    def page(self, page: Page) -> str:
        return markdown_of(page)


def markdown_of(page: Page) -> str:
    shown = (block for block in page.blocks if block.kind not in (Kind.RUNNING_HEAD, Kind.RUNNING_FOOT))
    parts: list[str] = []
    for is_list, group in groupby(shown, lambda block: block.kind is Kind.LIST_ITEM):
        blocks = list(group)
        parts += ["\n".join(_items(blocks))] if is_list else map(_block, blocks)
    return "\n".join(part + "\n" for part in parts if part)


def _block(block: Block) -> str:
    lines = (block.text or "").split("\n")
    if block.cells:
        spanning = any(cell.row_span * cell.column_span > 1 for cell in block.cells)
        return _html_table(block.cells) if spanning else _pipe_table(block.cells)
    if block.kind is Kind.CODE:
        fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", block.text or ""))])
        return "\n".join([fence, *map(plain, lines), fence])
    if block.kind is Kind.HEADING:
        return "#" * (block.level or 1) + " " + _inline(" ".join(lines)).replace("#", "\\#")
    return "\\\n".join(map(_line, lines))


def _items(blocks: Sequence[Block]) -> Iterator[str]:
    indents = [0]  # of each depth's markers
    for block in blocks:
        del indents[block.level or 1 :]
        text = block.text or ""
        number = _NUMBERED.match(text)
        marker = f"{number[1] if number else '-'} "
        yield " " * indents[-1] + marker + _line(text[number.end() :] if number else text)
        indents.append(indents[-1] + len(marker))


def _line(text: str) -> str:
    return _AT_START.sub(lambda start: start[0] + "\\", _inline(text).strip(), count=1) if text else ""


def _inline(text: str) -> str:
    return _ANYWHERE.sub(lambda sign: "\\" + sign[0], plain(text))


def _rows(cells: Sequence[Cell]) -> list[list[Cell]]:
    rows: list[list[Cell]] = [[] for _ in range(max(cell.row + cell.row_span for cell in cells))]
    for cell in cells:
        rows[cell.row].append(cell)
    return rows


def _pipe_table(cells: Sequence[Cell]) -> str:
    head, *body = ([_inline(cell.text) for cell in row] for row in _rows(cells))
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body))


def _html_table(cells: Sequence[Cell]) -> str:
    def tag(cell: Cell) -> str:
        spans = (("rowspan", cell.row_span), ("colspan", cell.column_span))
        attributes = "".join(f' {name}="{span}"' for name, span in spans if span > 1)
        name = "td" if cell.row else "th"
        return f"<{name}{attributes}>{html.escape(plain(cell.text), quote=False)}</{name}>"

    return "\n".join(["<table>", *(f"<tr>{''.join(map(tag, row))}</tr>" for row in _rows(cells)), "</table>"])
