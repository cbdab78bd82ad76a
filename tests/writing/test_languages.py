"""What `--lang` takes."""

import pytest

from ocrcli.errors import UsageError
from ocrcli.models import zoo
from ocrcli.writing.languages import language_codes

pytestmark = pytest.mark.fast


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
        ("dbnet", "tel+eng", "te_"),
        ("dbnet", "tel+rus", "v6_small"),
        ("dbnet:mini", "kor", "ocrcli_dbnet"),
    ],
)
def test_lang_picks_the_publishers_recogniser_if_it_reads_them_all(model, lang, recogniser):
    assert recogniser in zoo.find(model, lang).variant.files["recogniser.onnx"].repo


def test_languages_that_need_two_models_are_refused():
    with pytest.raises(UsageError, match="in one run"):
        zoo.find("dbnet", "pus+jpn")


def test_a_language_that_nothing_reads_is_refused():
    with pytest.raises(UsageError, match="the language 'bod'"):
        zoo.find("dbnet", "tel+bod")
