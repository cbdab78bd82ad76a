"""CommonMark with pipe tables. Recognised text is escaped, so it never becomes markup."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from tempfile import SpooledTemporaryFile

from ocrcli.outputs.flow import Flow, FlowWriter
from ocrcli.outputs.markdown_escapes import as_cell, as_heading, as_lines
from ocrcli.outputs.writer import IN_MEMORY, plain
from ocrcli.results import UNREAD, Block, Cell, Kind, Page

_NUMBERED = re.compile(r"(0|[1-9][0-9]{0,8})([.)]) +")
_LIST_BREAK = "<!-- -->"  # CommonMark's way to end a list where another follows
_FENCES = {Kind.CODE: "", Kind.FORMULA: "formula"}  # not "math", which GitHub would take for LaTeX


class MarkdownWriter(FlowWriter):
    def finish(self) -> None:
        with SpooledTemporaryFile(IN_MEMORY) as whole:
            for line in _lines(self.flow):
                whole.write(line.encode())
            self.emit(whole, "")


def markdown_of(*pages: Page) -> str:
    with closing(Flow()) as flow:
        for page in pages:
            flow.add(page)
        return "".join(_lines(flow))


def _lines(shown: Iterable[Block]) -> Iterator[str]:
    parts = (
        part
        for is_list, blocks in groupby(_with_unread_joined(shown), lambda block: block.kind is Kind.LIST_ITEM)
        for part in ([_items(blocks)] if is_list else ([_block(block)] for block in blocks))
    )
    for number, part in enumerate(parts):
        yield "\n" * bool(number)
        yield from (line + "\n" for line in part)


def _with_unread_joined(blocks: Iterable[Block]) -> Iterator[Block]:
    """Joins neighbouring unread blocks into one, since their paragraph breaks can't be known."""
    for is_unread, group in groupby(blocks, lambda block: set((block.text or "").split()) == {UNREAD}):
        if is_unread:
            unread = list(group)
            yield Block(Kind.PARAGRAPH, unread[0].polygon, "\n".join(block.text or "" for block in unread))
        else:
            yield from group


def _block(block: Block) -> str:
    lines = (block.text or "").split("\n")
    if block.cells:
        spanning = any(cell.row_span * cell.column_span > 1 for cell in block.cells)
        return _html_table(block.cells) if spanning else _pipe_table(block.cells)
    if block.kind in _FENCES:
        fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", block.text or ""))])
        return "\n".join([fence + _FENCES[block.kind], *map(plain, lines), fence])
    if block.kind is Kind.HEADING:
        return "#" * (block.level or 1) + " " + as_heading(" ".join(lines))
    return as_lines(lines)


@dataclass(frozen=True, slots=True)
class _Item:
    indent: int  # of its text
    number: int | None = None


def _items(blocks: Iterable[Block]) -> Iterator[str]:
    """Markdown counts on from a list's first number, so a number out of turn starts a new list."""
    above = [_Item(0)]  # the margin, then the latest item at each depth
    for block in blocks:
        depth, text = min(block.level or 1, len(above)), block.text or ""
        parent, before = above[depth - 1], above[depth].number if depth < len(above) else None
        numbered, indent = _NUMBERED.match(text), " " * parent.indent
        number = int(numbered[1]) if numbered else None
        if number is not None and before is not None and number != before + 1:
            yield from ("", indent + _LIST_BREAK, "")
        elif number not in (None, 1) and depth == len(above) > 1:
            yield ""  # only a list that starts at 1 may follow its parent's text directly
        marker = f"{numbered[1]}{numbered[2]} " if numbered else "- "
        yield indent + marker + as_lines([text[numbered.end() :] if numbered else text])
        above[depth:] = [_Item(parent.indent + len(marker), number)]


def _rows(cells: Sequence[Cell]) -> list[list[Cell]]:
    rows: list[list[Cell]] = [[] for _ in range(max(cell.row + cell.row_span for cell in cells))]
    for cell in cells:
        rows[cell.row].append(cell)
    return rows


def _pipe_table(cells: Sequence[Cell]) -> str:
    head, *body = ([as_cell(cell.text) for cell in row] for row in _rows(cells))
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body))


def _html_table(cells: Sequence[Cell]) -> str:
    def tag(cell: Cell) -> str:
        spans = (("rowspan", cell.row_span), ("colspan", cell.column_span))
        attributes = "".join(f' {name}="{span}"' for name, span in spans if span > 1)
        name = "td" if cell.row else "th"
        return f"<{name}{attributes}>{html.escape(plain(cell.text), quote=False)}</{name}>"

    return "\n".join(["<table>", *(f"<tr>{''.join(map(tag, row))}</tr>" for row in _rows(cells)), "</table>"])
