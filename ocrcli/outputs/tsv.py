"""Tesseract's TSV: a row for each page, block, paragraph, line and word."""

from collections.abc import Iterator

from ocrcli.outputs.writer import TextualWriter, blocks_of, pixel_box, plain
from ocrcli.results import Page

HEADER = "level\tpage_num\tblock_num\tpar_num\tline_num\tword_num\tleft\ttop\twidth\theight\tconf\ttext\n"


class TsvWriter(TextualWriter):
    def page(self, page: Page) -> str:
        return "".join(_rows(page))

    def ends(self) -> tuple[str, str]:
        return HEADER, ""


def _rows(page: Page) -> Iterator[str]:
    number = page.index + 1
    yield _row((number,), (0, 0, page.width, page.height))
    for b, (_, block) in enumerate(blocks_of(page), 1):
        box = pixel_box(region.polygon for line in block for region in line)
        yield _row((number, b), box)
        yield _row((number, b, 1), box)
        for n, line in enumerate(block, 1):
            yield _row((number, b, 1, n), pixel_box(region.polygon for region in line))
            for w, word in enumerate((word for region in line for word in region.as_words()), 1):
                confidence = f"{100 * word.text_score:.6f}"
                yield _row((number, b, 1, n, w), pixel_box([word.polygon]), confidence, plain(word.text))


def _row(
    place: tuple[int, ...], box: tuple[int, int, int, int], confidence: str = "-1", text: str = ""
) -> str:
    left, top, right, bottom = box
    numbers = len(place), *place, *(0,) * (5 - len(place)), left, top, right - left, bottom - top
    return "\t".join([*map(str, numbers), confidence, text]) + "\n"
