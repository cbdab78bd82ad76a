"""Tesseract's input is an image file, or a list of them whose pages count as one document's."""

from __future__ import annotations

import os
import re
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ocrcli.errors import InputError
from ocrcli.inputs.kinds import is_image, is_pdf, is_pdf_file, read_head, unreadable
from ocrcli.inputs.options import ReadOptions
from ocrcli.reading.service import as_file, decode_in_process

if TYPE_CHECKING:
    from ocrcli.inputs.page import PageImage

_OTHER_IMAGE = re.compile(rb"P[1-6]\s|.*\0", re.DOTALL)  # It is PNM, or else binary.


def listed_in(path: Path) -> list[str] | None:
    """Return the names in a list of images, or None if the file is not text."""
    try:
        head = read_head(path)
        if not head or is_image(head) or is_pdf(head) or _OTHER_IMAGE.match(head):
            return None
        lines = path.read_text("utf-8-sig", "surrogateescape").split("\n")
    except OSError as error:
        raise unreadable(error) from error
    names = [line if os.path.lexists(line) else line.strip() for line in lines if line.strip()]
    if not names:
        raise InputError("It lists no image.", "Put a path on each line.")
    if missing := next((name for name in names if not os.path.exists(name)), None):
        raise InputError(f"It is not an image, and as a list it names a missing file: {missing[:200]}.")
    return names


class Images:
    """A decoder that gives the pages of several files in turn."""

    def __init__(self, files: Sequence[tuple[str, Path]], dpi: int | None) -> None:
        """Each file comes with the name that the user knows it by."""
        self._files, self._dpi = files, dpi
        self.origins: dict[int, tuple[str, Path]] = {}  # It maps each page that was decoded to its file.

    def __call__(self, path: Path, options: ReadOptions) -> Generator[PageImage]:
        before = 0
        for number, (name, file) in enumerate(self._files, 1):
            try:
                if is_pdf_file(str(file)):
                    raise InputError("It is a PDF, which Tesseract does not read.", "Use `ocr spot`.")
                with as_file(file), closing(decode_in_process(file, options)) as images:
                    for image in images:
                        self.origins[index := before + image.index] = name, file
                        at_least = before + image.page_count + len(self._files) - number
                        yield replace(image, index=index, page_count=at_least, dpi=self._dpi or image.dpi)
            except InputError as error:
                raise error if file == path else InputError(f"{name}: {error.message}", error.hint) from None
            before += image.page_count
