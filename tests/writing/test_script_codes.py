"""Which scripts a text or an alphabet is in."""

import pytest

from ocrcli.writing.scripts import main_script, scripts_in

pytestmark = pytest.mark.fast


def test_a_recogniser_needs_the_accents_to_read_greek_or_vietnamese():
    assert scripts_in("abc αβγ é 12") == {"Latn"}
    assert scripts_in("aou α ж \u0301\u0300\u0302\u0309\u0323\u031b") == {"Latn", "Grek", "Cyrl", "Qaav"}


def test_a_texts_script_is_that_of_most_of_its_letters():
    assert list(map(main_script, ["12 %", "Wi-Fi работает", "๑๒", "é"])) == ["Zyyy", "Cyrl", "Thai", "Latn"]
