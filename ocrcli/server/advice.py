"""Rewords advice that was written for the command, so that it names what a client can do."""

import re
from dataclasses import dataclass

_FOR_THE_COMMAND = re.compile(r"(?<!\w)--[a-z]|`ocr |Run the command")
_SENTENCE_END = re.compile(r"(?<=\.)\s+")


@dataclass(frozen=True, slots=True)
class _Advice:
    over_http: str
    on_page: str
    field: str | None = None  # The web page shows this field, so that the user can follow the advice.


_OTHER_MODEL = "Ask the server's owner for a model that reads it."
#: A sentence that mentions a key is replaced. Other advice about the command is left out.
_ADVICE = {
    "--password": _Advice(
        "Send its password in the header OCR-Password.", "Enter its password below.", "password"
    ),
    "--pages": _Advice("Choose the pages to read with `pages`.", "Enter the pages to read below.", "pages"),
    "--lang": _Advice(f"Name its language with `lang`. {_OTHER_MODEL}", _OTHER_MODEL),
    "--crop": _Advice("Check `crop`.", ""),
    "`ocr spot`": _Advice("Use /v1/spot.", ""),
    "Run the command": _Advice("Try again.", ""),
}


def reworded(text: str, on_page: bool) -> str:
    sentences = (_reworded(sentence, on_page) for sentence in _SENTENCE_END.split(text))
    return " ".join(filter(None, sentences))


def field_for(hint: str) -> str | None:
    return advice.field if (advice := _advice_for(hint)) else None


def _reworded(sentence: str, on_page: bool) -> str:
    if advice := _advice_for(sentence):
        return advice.on_page if on_page else advice.over_http
    if _FOR_THE_COMMAND.search(sentence):
        return ""
    return sentence.replace("U+FFFD", "\ufffd") if on_page else sentence


def _advice_for(text: str) -> _Advice | None:
    return next((advice for mention, advice in _ADVICE.items() if mention in text), None)
