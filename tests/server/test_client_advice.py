"""Advice for the command, as clients get it."""

import pytest

from ocrcli.reading.summary import HINT
from ocrcli.server.advice import field_for, reworded


@pytest.mark.parametrize(
    ("text", "on_page", "field"),
    [
        ("Give its password with --password or OCR_PASSWORD.", "Enter its password below.", "password"),
        (
            "Copy it again. Or leave it out with --pages.",
            "Copy it again. Enter the pages to read below.",
            "pages",
        ),
        (
            f"It is in Khmer. {HINT}",
            "It is in Khmer. Ask the server's owner for a model that reads it.",
            None,
        ),
        ("It was read at 50 dpi. For small print, raise --dpi.", "It was read at 50 dpi.", None),
        ("Look for U+FFFD in the result.", "Look for \ufffd in the result.", None),
    ],
)
def test_no_option_of_the_command_is_named(text, on_page, field):
    assert (reworded(text, on_page=True), field_for(text)) == (on_page, field)
    assert "--" not in reworded(text, on_page=False)
