"""A workbook with a sheet for each table. Every cell is a number or text, and never a formula."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from tempfile import SpooledTemporaryFile
from typing import Any

from xlsxwriter import Workbook

from ocrcli.outputs.amounts import amount_of, decimal_sign, is_code
from ocrcli.outputs.flow import TablesWriter
from ocrcli.outputs.writer import IN_MEMORY, plain
from ocrcli.results import Cell

MIN_WIDTH, MAX_WIDTH = 8, 60  # of a column, in characters; longer text wraps
MAX_CHARACTERS = 32_767  # in one cell
TEXT = "@"  # the number format that keeps a cell's text as it is when someone edits it


class XlsxWriter(TablesWriter):
    def write_tables(self) -> None:
        sign = decimal_sign(cell for cells in self.tables() for cell in cells)
        with SpooledTemporaryFile(IN_MEMORY) as whole:
            with Workbook(whole, {"in_memory": True}) as book:

                @cache
                def style(format: str) -> Any:
                    return book.add_format({"num_format": format, "text_wrap": True, "valign": "top"})

                for number, cells in enumerate(self.tables(), 1):
                    _fill(book.add_worksheet(f"Table {number}"), cells, sign, style)
                    if any(len(cell.text) > MAX_CHARACTERS for cell in cells):
                        self.notices.append(f"A cell of table {number} is too long, and was cut short.")
            self.emit(whole, "")


def _fill(sheet: Any, cells: Sequence[Cell], sign: str | None, style: Callable[[str], Any]) -> None:
    # Where one postcode starts with a zero, the others in its column are codes too.
    coded, widths = {cell.column for cell in cells if is_code(cell.text)}, Counter[int]()
    for cell in cells:
        row, column, text = cell.row, cell.column, plain(cell.text)
        if cell.row_span * cell.column_span > 1:
            sheet.merge_range(row, column, row + cell.row_span - 1, column + cell.column_span - 1, "")
        if not (column in coded and text.isdecimal()) and (amount := amount_of(text, sign)):
            sheet.write_number(row, column, amount.value, style(amount.format))
        elif text:
            sheet.write_string(row, column, text[:MAX_CHARACTERS], style(TEXT))
        widths[column] = max(widths[column], len(text) // cell.column_span + 3, MIN_WIDTH)
    for column, width in widths.items():
        sheet.set_column(column, column, min(width, MAX_WIDTH))
