"""Plain text: a line for a line, an empty line between paragraphs, a form feed between pages."""

from ocrcli.outputs.writer import TextualWriter, blocks_of, plain
from ocrcli.results import Kind, Page, Region


class TextWriter(TextualWriter):
    between = "\f"

    def page(self, page: Page) -> str:
        return text_of(page)


def text_of(page: Page) -> str:
    lines: list[str] = []
    last = None
    for block, rows in blocks_of(page):
        if last and not last == block.kind == Kind.LIST_ITEM:
            lines.append("")
        lines += (block.text or "").split("\n") if block.kind is Kind.CODE else map(_line, rows)
        last = block.kind
    return "".join(plain(line) + "\n" for line in lines)


def _line(regions: list[Region]) -> str:
    return " ".join(region.text for region in regions if region.text)
