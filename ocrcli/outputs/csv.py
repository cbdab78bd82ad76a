"""A CSV file for each table."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Sequence

from ocrcli.outputs.flow import TablesWriter
from ocrcli.outputs.writer import plain
from ocrcli.results import Cell

_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?[$€£]?[\d., ]*(?:[eE][+-]?\d+)?%?|-+")


class CsvWriter(TablesWriter):
    def write_tables(self) -> None:
        for number, cells in enumerate(self.tables(), 1):
            self.emit(_encoded(cells), f".table{number}")


def _encoded(cells: Sequence[Cell]) -> bytes:
    """A cell that spans several has its text in the first."""
    width = max(cell.column + cell.column_span for cell in cells)
    rows = [[""] * width for _ in range(max(cell.row + cell.row_span for cell in cells))]
    for cell in cells:
        rows[cell.row][cell.column] = _inert(plain(cell.text))
    # Quote every cell, since spreadsheets may also split at semicolons. Excel needs the BOM to see UTF-8.
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(rows)
    return codecs.BOM_UTF8 + text.getvalue().encode()


def _inert(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run as a formula. Numbers stay numbers."""
    if _NUMBER.fullmatch(signed := re.sub("^[−–](?=[.\\d])", "-", text)):
        return signed
    return "'" + text if _FORMULA.match(unicodedata.normalize("NFKC", text)) else text
