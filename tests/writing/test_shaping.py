"""Drawing text with HarfBuzz."""

from pathlib import Path

import pytest

from ocrcli.writing.scripts import clusters
from ocrcli.writing.shaping import Typeface, shaped
from support import noto

pytestmark = pytest.mark.fast


def test_letters_are_shaped():
    face = Typeface(noto("SansDevanagari"))
    assert len(shaped(clusters("क्ष"), [face] * 2, False).glyphs) == 1
    face = Typeface(noto("SansArabic"))
    assert len({glyph.id for glyph in shaped(list("ععع"), [face] * 3, True).glyphs}) == 3


def test_a_damaged_font_has_no_characters(tmp_path):
    (tmp_path / "a.ttf").write_text("no font")
    assert not Typeface(tmp_path / "a.ttf").characters | Typeface(Path("missing.ttf")).characters
