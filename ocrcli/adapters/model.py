"""The model that an adapter reads with. Tesseract's options can't name one, so the environment does."""

import os
from collections.abc import Iterable

from ocrcli.adapters.languages import lang_of
from ocrcli.errors import UsageError
from ocrcli.models import zoo
from ocrcli.models.choice import ModelChoice
from ocrcli.plugin import Task
from ocrcli.writing.languages import tesseract_codes


def model_choice(languages: Iterable[str] = ()) -> ModelChoice:
    return ModelChoice(os.environ.get("OCR_MODEL") or zoo.DEFAULT_MODEL, Task.SPOT, lang_of(languages))


def known_languages() -> list[str]:
    """Tesseract's codes of the languages that the model accepts."""
    entries = zoo.with_parts(zoo.find(model_choice().model))

    def is_accepted(code: str) -> bool:
        try:
            for entry in entries:
                entry.plugin.catalog.select(entry.variant.name, code, zoo.handed_on())
        except UsageError:
            return False
        return True

    return list(filter(is_accepted, tesseract_codes()))
