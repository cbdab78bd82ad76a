"""Plain text: a line for a line, an empty line between paragraphs, a form feed between pages."""

from ocrcli.outputs.writer import TextualWriter, blocks_of, plain
from ocrcli.results import Page, Region


class TextWriter(TextualWriter):
    def page(self, page: Page) -> str:
        return "\n".join("".join(map(_line, block)) for block in blocks_of(page))

    def document(self, pages: list[str]) -> str:
        return "\f".join(pages)


def _line(regions: list[Region]) -> str:
    return " ".join(plain(region.text) for region in regions if region.text) + "\n"
