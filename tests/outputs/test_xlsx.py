"""Workbooks, read back by another library."""

import openpyxl
import pytest

import ocrcli
from ocrcli.results import Block, Cell, Kind, Page
from support import box

pytestmark = pytest.mark.fast

PLACE = box(0, 0, 9)


def saved(path, *tables):
    blocks = tuple(Block(Kind.TABLE, PLACE, cells=tuple(cells)) for cells in tables)
    ocrcli.Document.of("a.png", "given", [Page(0, 9, 9, (), blocks=blocks)], None).save(path)
    return openpyxl.load_workbook(path)


def column(tmp_path, *texts):
    cells = [Cell(PLACE, text, row, 1) for row, text in enumerate(texts)]
    return saved(tmp_path / "a.xlsx", cells).active["B"]


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1,234.50", "1,200", "−3", "(7.25)", "12%", "$(326)"], [1234.5, 1200, -3, -7.25, 0.12, -326]),
        (["1.234,50 €", "1.200", "1 250"], [1234.5, 1200, 1250]),
        (["$48,213", "6,120"], [48213, 6120]),
        (["1,200", "7"], ["1,200", 7]),
        (["1.5", "2,5", "1,200"], [1.5, 2.5, "1,200"]),
        (["00123", "45678"], ["00123", "45678"]),
    ],
)
def test_amounts_are_numbers_where_the_decimal_sign_is_sure(texts, values, tmp_path):
    assert [cell.value for cell in column(tmp_path, *texts)] == values


def test_an_amount_is_shown_as_it_was_printed(tmp_path):
    formats = [cell.number_format for cell in column(tmp_path, "$1,234.50", "(3)", "2.0 %", "2024")]
    assert formats == ['"$"#,##0.00', "0;(0)", '0.0" "%', "0"]


def test_codes_and_formulas_stay_text(tmp_path):
    codes = ["12E3", "4111111111111111", "4111 1111 1111 1111", "+4930123456", "1.2.3", "03/04", "(5", "1-2"]
    texts = [*codes, "=1+1", "{=A1}", "@SUM(1)", "https://x.org", "<r><t>a</t></r>", "TRUE", "-"]
    assert [(cell.value, cell.data_type) for cell in column(tmp_path, *texts)] == [(t, "s") for t in texts]


def test_each_table_has_a_sheet_and_keeps_its_merged_cells(tmp_path):
    first = [Cell(PLACE, "Stock", 0, 0, 1, 2), Cell(PLACE, "5", 1, 0, 2, 1), Cell(PLACE, "a", 1, 1)]
    book = saved(tmp_path / "a.xlsx", first, [Cell(PLACE, "b", 0, 0)])
    assert book.sheetnames == ["Table 1", "Table 2"]
    assert sorted(map(str, book.active.merged_cells)) == ["A1:B1", "A2:A3"]
    assert list(book.active.values)[:2] == [("Stock", None), (5, "a")]


def test_no_table_gives_a_notice_and_no_file(tmp_path):
    with pytest.warns(ocrcli.NoticeWarning, match="no table"):
        ocrcli.Document.of("a.png", "given", [Page(0, 9, 9, ())], None).save(tmp_path / "a.xlsx")
    assert not (tmp_path / "a.xlsx").exists()
