"""Gives pages to the writers of Tesseract's formats."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing

from ocrcli.adapters.tesseract.alto import AltoWriter
from ocrcli.adapters.tesseract.rows import in_rows
from ocrcli.adapters.tesseract.settings import Settings
from ocrcli.adapters.tesseract.text import BoxWriter, OrientationWriter, SpacedTextWriter
from ocrcli.files import Data
from ocrcli.inputs.page import PageImage
from ocrcli.outputs import Format
from ocrcli.outputs.text import TextWriter
from ocrcli.outputs.writer import Emit, Subject, TextualWriter, Writer
from ocrcli.reading.summary import Summary
from ocrcli.results import Page


def write(
    whole: Subject,
    pages: Iterable[tuple[Subject, Page, PageImage]],
    settings: Settings,
    store: Callable[[str, Data], None],
) -> Sequence[str]:
    """Each page comes with its own file. `store` gets each suffix and its result. Return the notices."""
    summary = Summary()

    def emitter(suffix: str) -> Emit:
        return lambda data, label: store(suffix, data)

    with ExitStack() as stack:
        writers = [
            stack.enter_context(closing(_writer(whole, suffix, emitter(suffix), settings)))
            for suffix in settings.suffixes
        ]
        for subject, page, image in pages:
            summary.add(page, image.notice)
            laid = in_rows(page) if settings.in_rows else page
            for writer in writers:
                writer.subject = subject
                writer.add(laid, image)
        for writer in writers:
            writer.subject = whole
            writer.finish()
    return summary.all_notices


def _writer(subject: Subject, suffix: str, emit: Emit, settings: Settings) -> Writer:
    if suffix == ".pdf":
        from ocrcli.adapters.tesseract import pdf  # Its libraries take a while to import.

        return (pdf.TextOnlyWriter if settings.text_only_pdf else pdf.PictureWriter)(subject, suffix, emit)
    if suffix == ".txt":
        text: TextualWriter = (SpacedTextWriter if settings.keeps_spaces else TextWriter)(
            subject, suffix, emit
        )
        text.between = settings.page_separator
        return text
    own: dict[str, type[Writer]] = {".xml": AltoWriter, ".box": BoxWriter, ".osd": OrientationWriter}
    return (own.get(suffix) or Format(suffix[1:]).writer)(subject, suffix, emit)
