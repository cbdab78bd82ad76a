from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrcli.errors import UsageError
from ocrcli.models import zoo
from ocrcli.writing.bidi import as_seen, as_typed, is_right_to_left
from ocrcli.writing.languages import language_codes
from ocrcli.writing.lookalikes import settled
from ocrcli.writing.scripts import clusters, main_script, scripts_in
from ocrcli.writing.shaping import Typeface, shaped
from support import noto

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


@pytest.mark.parametrize(
    ("read", "usual", "meant"),
    [
        ("Это COP и только", None, "Это СОР и только"),
        ("The СОР said", "Cyrl", "The COP said"),
        ("COP", "Cyrl", "СОР"),
        ("СОР", "Latn", "COP"),
        ("Mocквa", None, "Москва"),
        ("KAI ΛΕΞΗ", None, "ΚΑΙ ΛΕΞΗ"),
        ("файл README здесь", "Cyrl", "файл README здесь"),
    ],
)
def test_lookalikes_follow_their_neighbours(read, usual, meant):
    assert "".join(settled(read, usual)) == meant


def test_a_recogniser_needs_the_accents_to_read_greek_or_vietnamese():
    assert scripts_in("abc αβγ é 12") == {"Latn"}
    assert scripts_in("aou α ж \u0301\u0300\u0302\u0309\u0323\u031b") == {"Latn", "Grek", "Cyrl", "Qaav"}


def test_a_texts_script_is_that_of_most_of_its_letters():
    assert list(map(main_script, ["12 %", "Wi-Fi работает", "๑๒", "é"])) == ["Zyyy", "Cyrl", "Thai", "Latn"]


def test_letters_are_shaped():
    face = Typeface(noto("SansDevanagari"))
    assert len(shaped(clusters("क्ष"), [face] * 2, False).glyphs) == 1
    face = Typeface(noto("SansArabic"))
    assert len({glyph.id for glyph in shaped(list("ععع"), [face] * 3, True).glyphs}) == 3


def test_a_damaged_font_has_no_characters(tmp_path):
    (tmp_path / "a.ttf").write_text("no font")
    assert not Typeface(tmp_path / "a.ttf").characters | Typeface(Path("missing.ttf")).characters


@pytest.mark.parametrize(
    ("lang", "codes"),
    [
        ("deu", ["de"]),
        ("rus+eng", ["ru", "en"]),
        ("chi_sim", ["zh"]),
        (" ru_RU.UTF-8", ["ru"]),
        ("script/Hebrew", ["he"]),
    ],
)
def test_languages_as_people_name_them(lang, codes):
    assert language_codes(lang) == codes


@pytest.mark.parametrize(
    ("model", "lang", "recogniser"),
    [
        ("dbnet", "rus+eng", "eslav"),
        ("dbnet", "rus+deu", "v6_small"),  # the publisher's Russian has no German
        ("dbnet", "heb", "v6_small"),
        ("dbnet", "tel+rus", "te_"),
        ("dbnet:mini", "kor", "ocrcli_dbnet"),
    ],
)
def test_lang_picks_the_publishers_recogniser_if_it_reads_them_all(model, lang, recogniser):
    assert recogniser in zoo.find(model, lang).variant.files["recogniser.onnx"].repo


def test_languages_that_need_two_models_are_refused():
    with pytest.raises(UsageError, match="in one run"):
        zoo.find("dbnet", "tel+jpn")
