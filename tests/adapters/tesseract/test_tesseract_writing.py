from dataclasses import replace
from xml.etree import ElementTree

import pytest

from ocrcli.adapters.tesseract.settings import settings_of
from ocrcli.adapters.tesseract.writing import write
from ocrcli.files import opened
from ocrcli.inputs.page import PageImage
from ocrcli.outputs.writer import Subject
from ocrcli.results import Placeholder
from support import box, line, page_of

pytestmark = pytest.mark.fast

COLUMNS = page_of(
    0,
    400,
    100,
    (
        line("Tea for two", 10, 10, block=0, line=0),
        line("Bun", 10, 40, block=0, line=1),
        line("4.50", 160, 10, block=1, line=2),
    ),
)


def result(pages, *variables, configs=()):
    subject, results = Subject("<a>.png", None, "m:v"), []
    triples = [(subject, page, PageImage(page.index, None)) for page in pages]
    settings = settings_of(variables, configs, pytest.fail)
    write(subject, triples, settings, lambda suffix, data: results.append(opened(data).read().decode()))
    return results[0]


def test_a_single_block_is_read_across_columns_with_its_unread_text():
    page = replace(COLUMNS, placeholders=(Placeholder(box(160, 40, 40), 1, 3, 3),))
    assert result([page]) == "Tea for two\nBun\n\n4.50\n\ufffd\n"
    assert result([page], "tessedit_pageseg_mode=6") == "Tea for two 4.50\nBun \ufffd\n"


def test_gaps_can_be_kept_as_spaces():
    variables = "tessedit_pageseg_mode=6", "preserve_interword_spaces=1"
    assert result([COLUMNS, page_of(1, 9, 9, ())], *variables) == "Tea for two    4.50\nBun\n\f"


def test_boxes_of_hebrew_run_leftwards():
    page = page_of(2, 100, 100, (line("אב", 10, 10, block=0, line=0),))
    assert result([page], configs=["makebox"]) == "א 20 70 30 90 2\nב 10 70 20 90 2\n"


def test_alto_keeps_text_as_text_and_ids_unique():
    nasty = page_of(1, 400, 100, (line('<b>&"\x1b', 10, 10, block=0, line=0),))
    root = ElementTree.fromstring(result([COLUMNS, nasty], configs=["alto"]))
    assert root.findall(".//{*}String")[-1].get("CONTENT") == '<b>&"\ufffd'
    assert root.find(".//{*}fileName").text == "<a>.png"
    ids = [element.get("ID") for element in root.findall(".//*[@ID]")]
    assert len(ids) == len(set(ids))


def test_the_script_is_that_of_most_letters():
    page = page_of(0, 400, 100, (line("Привет, мир 2024 ok", 10, 10, block=0, line=0),))
    assert "Script: Cyrillic\n" in result([page], "tessedit_pageseg_mode=0")
