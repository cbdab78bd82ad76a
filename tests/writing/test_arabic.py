"""Yeh, kaf and the digits get the code points of their language."""

import pytest

from ocrcli.writing.arabic import in_one_language, leaning
from ocrcli.writing.scripts import clusters

pytestmark = pytest.mark.fast

PERSIAN_PAGE, ARABIC_PAGE = 10, -10


def written(typed, page=0):
    return "".join(in_one_language(clusters(typed)[::-1], page)[::-1])


def test_the_letters_of_a_line_tell_its_language():
    assert leaning(clusters("چند روز گذشت")[::-1]) > 0 > leaning(clusters("إلى المدينة")[::-1])
    assert written("چند كتاب ديگر از پدرى ١٢") == "چند کتاب دیگر از پدری ۱۲"
    assert written("ذهب إلی المکتبة الکبیرة ۱۲") == "ذهب إلى المكتبة الكبيرة ١٢"


def test_a_line_that_could_be_either_follows_its_page():
    assert written("كتاب جديد", PERSIAN_PAGE) == "کتاب جدید"
    assert written("کتاب جدید", ARABIC_PAGE) == "كتاب جديد"


def test_an_arabic_quotation_stays_on_a_persian_page():
    assert written("المكتبة الكبيرة", PERSIAN_PAGE) == "المكتبة الكبيرة"


@pytest.mark.parametrize("word", ["في", "ذلك", "شيء", "١٤٥"])
def test_what_would_look_different_is_never_changed(word):
    line = f"پدر چه گفت گرگ پیر {word}"
    assert written(line, PERSIAN_PAGE) == line
