"""Turns Tesseract's list of languages into our `lang`."""

from collections.abc import Iterable

NOT_LANGUAGES = ("", "osd", "equ")  # Tesseract keeps its models of orientation and equations among them.


def lang_of(languages: Iterable[str]) -> str | None:
    return "+".join(each for each in languages if each not in NOT_LANGUAGES) or None
