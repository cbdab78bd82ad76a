"""A CSV file for each table."""

import csv
import io

import pytest

from ocrcli.outputs.csv import _encoded
from ocrcli.results import Block, Cell, Kind
from support import ROOT, box, ocr, written

pytestmark = pytest.mark.fast

PLACE = box(0, 0, 9)


def table(*texts, span=1):
    return Block(Kind.TABLE, PLACE, cells=tuple(Cell(PLACE, t, n, 0, 1, span) for n, t in enumerate(texts)))


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        *((text, text) for text in ("-3.5", "+12%", "-1,200.50", "-", "Москва; «север»", 'a "b", c')),
        *(
            (text, f"'{text}")
            for text in ("=cmd()", "+A1", "-2+3+cmd|' /C calc'!A0", "@SUM(1)", " =1", "＝1+1")
        ),
        ("−3.5", "-3.5"),
    ],
)
def test_a_cell_is_never_a_formula(text, stored):
    data = _encoded([Cell(PLACE, text, 0, 0, 1, 2)])
    assert data.startswith(b'\xef\xbb\xbf"')
    assert list(csv.reader(io.StringIO(data.decode("utf-8-sig")))) == [[stored, ""]]


def test_a_folder_gets_a_file_for_each_table(weights_dir, tmp_path):
    written(["No table here"]).save(tmp_path / "plain.png")
    inputs = ROOT / "tests/data/cases/turned_headers.png", tmp_path / "plain.png"
    command = "spot", *inputs, "-o", tmp_path / "out", "-f", "csv", "-f", "md", "--weights-dir", weights_dir
    assert "plain.png: It has no table." in ocr(*command).stderr
    names = {path.name for path in (tmp_path / "out").glob("[!.]*")}
    assert names == {"turned_headers.png.table1.csv", "turned_headers.png.md", "plain.png.md"}
    head, first, *_ = csv.reader(
        (tmp_path / "out/turned_headers.png.table1.csv").read_text("utf-8-sig").splitlines()
    )
    assert (head[:3], first) == (["Station", "Rainfall", "Wind speed"], ["Ashby", "412", "18", "96", "31"])
    assert "2 skipped" in ocr(*command).stderr
