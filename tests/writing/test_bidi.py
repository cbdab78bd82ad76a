"""Between typed and seen order."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrcli.writing.bidi import as_seen, as_typed, is_right_to_left
from ocrcli.writing.scripts import clusters

pytestmark = pytest.mark.fast


def joined(placed):
    return "".join(cluster for _, cluster in placed)


def seen_of(typed):
    return joined(as_seen(clusters(typed), is_right_to_left(typed)))


@pytest.mark.parametrize(
    ("typed", "seen"),
    [
        ("plain (12.5)", "plain (12.5)"),
        ("عام 1990-2000 فقط", "طقف 2000-1990 ماع"),
        ("בשנים 1990-2000 היה", "היה 1990-2000 םינשב"),
        ("بنسبة 50% من", "نم %50 ةبسنب"),
        ("1) البند", "دنبلا (1"),
        ("قالت شركة Google LLC ذلك اليوم", "مويلا كلذ Google LLC ةكرش تلاق"),
        ("ויש Windows 10 במחשב שלי", "ילש בשחמב Windows 10 שיו"),
        ("سعر عام (2024)", "(2024) ماع رعس"),
        ("the word سلام means peace", "the word مالس means peace"),
        ("كَتَبَ", "بَتَكَ"),
    ],
)
def test_text_goes_to_the_page_and_back(typed, seen):
    assert seen_of(typed) == seen
    assert joined(as_typed(clusters(seen), is_right_to_left(seen))) == typed


WORDS = ["سعر", "שלום", "عام،", "(كتاب)", "«نعم»", "12.50", "50%", "1990-2000", "٣٤", "Linux", "(PDF)"]


@given(st.lists(st.sampled_from(WORDS), max_size=6))
def test_what_is_read_would_be_shown_as_it_stands(words):
    seen = [cluster for _, cluster in as_seen(clusters(" ".join(["قال", *words])), True)]
    typed = as_typed(seen, True)
    assert sorted(index for index, _ in typed) == list(range(len(seen)))
    assert joined(as_seen([cluster for _, cluster in typed], True)) == "".join(seen)
