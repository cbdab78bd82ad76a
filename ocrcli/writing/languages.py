"""What `--lang` takes: two-letter codes, locales, Tesseract's codes and scripts' names, joined by +."""

import re
import unicodedata

_OTHER_NAMES = """
    af afr, am amh ethiopic, ar ara arabic, as asm, be bel, bg bul cyrillic, bn ben bengali, ca cat, cs ces,
    cy cym, da dan, de deu, el ell grc greek, en eng latin, es spa, et est, eu eus, fa fas, fi fin, fr fra,
    ga gle, gl glg, gu guj gujarati, he heb iw hebrew, hi hin devanagari, hr hrv, hu hun, hy hye armenian,
    id ind, is isl, it ita, ja jpn japanese, ka kat georgian, kk kaz, km khm khmer, kn kan kannada,
    ko kor korean hangul, ky kir, lo lao, lt lit, lv lav, mk mkd, ml mal malayalam, mn mon, mr mar, ms msa,
    mt mlt, my mya myanmar, ne nep, nl nld, no nor nb nn, or ori odia oriya, pa pan gurmukhi, pl pol, ps pus,
    pt por, ro ron, ru rus eslav, sa san, si sin sinhala, sk slk, sl slv, sq sqi, sr srp, sv swe, sw swa,
    ta tam tamil, te tel telugu, tg tgk, th tha thai, ti tir, tl tgl fil, tr tur, tt tat, ug uig, uk ukr,
    ur urd, vi vie vietnamese, zh chi hans hant
"""
_CODES = {name: group.split()[0] for group in _OTHER_NAMES.split(",") for name in group.split()}
_WRITTEN_IN = {
    "Cyrl": "be bg kk ky mk mn ru sr tg tt uk",
    "Arab": "ar fa ps ug ur",
    "Deva": "hi mr ne sa",
    "Beng": "as bn",
    "Ethi": "am ti",
    "Armn": "hy",
    "Geor": "ka",
    "Grek": "el",
    "Gujr": "gu",
    "Guru": "pa",
    "Hang": "ko",
    "Hebr": "he",
    "Khmr": "km",
    "Knda": "kn",
    "Laoo": "lo",
    "Mlym": "ml",
    "Mymr": "my",
    "Orya": "or",
    "Qaav": "vi",
    "Sinh": "si",
    "Taml": "ta",
    "Telu": "te",
    "Thai": "th",
}
#: The languages in Latin script, each with its letters beyond A to Z. Capitals follow from these.
LATIN_LETTERS = {
    "af": "áâèéêëîïôöû",
    "ca": "àçèéíïòóúü",
    "cs": "áčďéěíňóřšťúůýž",
    "cy": "áàâäéèêëíìîïóòôöúùûüẃẁŵẅýỳŷÿ",
    "da": "æøå",
    "de": "äöüß",
    "en": "",
    "es": "áéíñóúü",
    "et": "äõöüšž",
    "eu": "çñ",
    "fi": "åäöšž",
    "fr": "àâæçéèêëîïôœùûüÿ",
    "ga": "áéíóú",
    "gl": "áéíïñóúü",
    "hr": "čćđšž",
    "hu": "áéíóöőúüű",
    "id": "",
    "is": "áðéíóúýþæö",
    "it": "àèéìòóù",
    "lt": "ąčęėįšųūž",
    "lv": "āčēģīķļņšūž",
    "ms": "",
    "mt": "àċèġħìòùż",
    "nl": "áäéëíïóöúü",
    "no": "àéòóôæøå",
    "pl": "ąćęłńóśźż",
    "pt": "áàâãçéêíóôõú",
    "ro": "ăâîșț",
    "sk": "áäčďéíĺľňóôŕšťúýž",
    "sl": "čšž",
    "sq": "çë",
    "sv": "àéåäö",
    "sw": "",
    "tl": "ñ",
    "tr": "çğıİöşü",
}


def language_codes(lang: str) -> list[str]:
    """pt-BR, ru_RU.UTF-8 and chi_sim+eng name pt, ru, and zh with en."""
    names = (re.split("[-_.]", part.strip().rpartition("/")[2])[0] for part in re.split("[+,]", lang.lower()))
    return list(dict.fromkeys(_CODES.get(name, name) for name in names))


def tesseract_codes() -> list[str]:
    """Tesseract's names for all the languages that have a code here."""
    codes = {group.split()[1] for group in _OTHER_NAMES.split(",")}
    return sorted(codes - {"chi"} | {"chi_sim", "chi_tra", "fil", "grc"})


def scripts_of(lang: str | None) -> tuple[str, ...]:
    """The scripts of those languages, apart from Latin and Han."""
    codes = language_codes(lang) if lang else []
    return tuple(script for code in codes for script, known in _WRITTEN_IN.items() if code in known.split())


def missing_letters(lang: str, alphabet: str) -> list[str]:
    """The letters of those Latin-script languages that the alphabet lacks, even as letter and accent."""
    letters = "".join(LATIN_LETTERS.get(code, "") for code in language_codes(lang))
    return [
        letter
        for letter in dict.fromkeys(letters + letters.upper())
        if letter not in alphabet and not set(unicodedata.normalize("NFD", letter)) <= set(alphabet)
    ]
