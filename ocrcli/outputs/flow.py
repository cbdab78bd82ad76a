"""The blocks of a whole document, with what columns and pages have divided put together again."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from tempfile import SpooledTemporaryFile

from ocrcli.inputs.page import PageImage
from ocrcli.layout.levels import HeadingLevels
from ocrcli.layout.patterns import runs_on
from ocrcli.layout.reflow import Vocabulary, reflowed
from ocrcli.outputs.long_tables import continued
from ocrcli.outputs.running_lines import Repeats, running_phrases
from ocrcli.outputs.writer import IN_MEMORY, Emit, Subject, Writer
from ocrcli.results import Block, Cell, Kind, Page

MAX_WAITING = 40  # blocks that wait for a paragraph's end; this bounds the memory


class Flow:
    """Keeps the blocks in a temporary file, since running heads and levels are known only at the end."""

    def __init__(self) -> None:
        self._waiting = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        self._repeats, self._levels, self._count = Repeats(), HeadingLevels(), 0

    def add(self, page: Page) -> None:
        self._repeats.add(page.blocks, phrases := running_phrases(page))
        # Pages may differ in their resolution, so sizes are compared in inches.
        blocks = [replace(each, size=each.size and each.size / (page.dpi or 1)) for each in page.blocks]
        self._levels.add(blocks)
        pickle.dump((page.index, blocks, phrases), self._waiting)
        self._count += 1

    def close(self) -> None:
        self._waiting.close()

    def __iter__(self) -> Iterator[Block]:
        return _with_paragraphs_joined(_with_tables_joined(self._shown()))

    def _shown(self) -> Iterator[tuple[int, Block]]:
        self._waiting.seek(0)
        self._repeats.rewind()
        for page, blocks, running in (pickle.load(self._waiting) for _ in range(self._count)):
            for index, block in enumerate(self._levels.ranked(blocks)):
                is_repeated = index in running and self._repeats.cover(block, running[index])
                if (block.text or block.cells) and not (is_repeated or block.kind is Kind.LINE_NUMBERS):
                    yield page, block


def _with_tables_joined(blocks: Iterable[tuple[int, Block]]) -> Iterator[tuple[int, Block]]:
    held: list[tuple[int, Block]] = []  # a table, and what has followed it in the margins
    cells: list[Cell] = []
    last_page = 0

    def released() -> list[tuple[int, Block]]:
        return [(last_page, replace(table, cells=tuple(cells))) for _, table in held[:1]] + held[1:]

    for page, block in blocks:
        if held and page == last_page + 1 and block.cells and (more := continued(cells, block.cells)):
            cells += more
            last_page = page
        elif held and page <= last_page + 1 and block.kind.is_marginal:
            held.append((page, block))
        else:
            yield from released()
            held, cells, last_page = [(page, block)] * bool(block.cells), list(block.cells or ()), page
            yield from [(page, block)] * (not held)
    yield from released()


def _with_paragraphs_joined(blocks: Iterable[tuple[int, Block]]) -> Iterator[Block]:
    held: list[Block] = []  # a paragraph, and what has stood in its way
    last_page = 0
    for page, block in blocks:
        if held and block.kind.interrupts and len(held) < MAX_WAITING:
            held.append(block)
            continue
        texts = (held and held[0].text) or "", block.text or ""
        starts_page = page == last_page + 1 and block.kind is Kind.PARAGRAPH and runs_on(*texts)
        if held and (starts_page or (block.continues and page == last_page)):
            held[0] = replace(held[0], text=reflowed(texts, Vocabulary(texts)))
        else:
            yield from held
            held = [block] * (block.kind in (Kind.PARAGRAPH, Kind.LIST_ITEM))
            yield from [block] * (not held)
        last_page = page
    yield from held


class FlowWriter(Writer):
    """Writes a format that has no pages."""

    def __init__(self, subject: Subject, suffix: str, emit: Emit) -> None:
        super().__init__(subject, suffix, emit)
        self.flow = Flow()

    def add(self, page: Page, image: PageImage) -> None:
        self.flow.add(page)

    def close(self) -> None:
        self.flow.close()


class TablesWriter(FlowWriter):
    """Writes a format that has only the tables, and so no file if there is none."""

    def tables(self) -> Iterator[Sequence[Cell]]:
        return (block.cells for block in self.flow if block.cells)

    def write_tables(self) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        if any(self.tables()):
            self.write_tables()
        else:
            self.notices.append("It has no table.")
