"""Searchable PDF: the input's own picture or pages, with invisible words over the printed ones."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from difflib import SequenceMatcher
from tempfile import TemporaryFile

import pikepdf
import shapely
from pikepdf import Name

from ocrcli.arrays import Array
from ocrcli.errors import InputError, describe
from ocrcli.geometry.polygons import affine, shape
from ocrcli.inputs.page import PageImage, TypedWord
from ocrcli.inputs.pdf.password import unlocked
from ocrcli.outputs.pdf.book import Book, saved
from ocrcli.outputs.pdf.font import InvisibleFont
from ocrcli.outputs.pdf.layers import add_layers, remove_invisible_text
from ocrcli.outputs.pdf.picture import picture_page
from ocrcli.outputs.pdf.words import invisible, placed
from ocrcli.outputs.writer import Emit, Subject, Writer
from ocrcli.results import UNREAD, Page, Region, Word
from ocrcli.writing.scripts import COMMON
from ocrcli.writing.syllables import has_syllabic_script

logging.getLogger("pikepdf").addHandler(logging.NullHandler())  # its notes on repaired files name no file

MAX_SKEW_DEGREES = 30  # a page this near to a quarter turn is turned upright
SAME_SHARE = 0.6  # of a word's letters: if the page's own text has so many there, the word is not added


class PdfWriter(Writer):
    def __init__(self, subject: Subject, suffix: str, emit: Emit) -> None:
        super().__init__(subject, suffix, emit)
        self._open = ExitStack()
        self._book = self._open.enter_context(Book())
        self._copy: pikepdf.Pdf | None = None

    def add(self, page: Page, image: PageImage) -> None:
        if image.pdf is None:
            document, to_pdf = picture_page(self.subject.path, image)
            font = InvisibleFont(document)
            _write_on(document, document.pages[0], font, page, to_pdf, [], [])
            font.embed()
            self._book.add(document)
            return
        if self._copy is None:
            self._copy = self._open.enter_context(self._opened(image.page_count))
            self._font, self._sheets = InvisibleFont(self._copy), list(self._copy.pages)
        sheet, known = self._sheets[page.index], image.pdf.words
        # An earlier OCR layer is replaced only if the whole page was read.
        is_read = any(not region.typed for region in page.regions) and set(page.unread_scripts) <= {COMMON}
        is_read &= len(page.placeholders) <= len(page.regions) and not self.subject.options.is_partial
        old = [word for word in known if word.invisible] if is_read else []
        _write_on(self._copy, sheet, self._font, page, image.pdf.to_pdf, known, old)

    def finish(self) -> None:
        with TemporaryFile() as file:
            if self._copy is None:
                self._book.save(file)
            else:
                self._font.embed()
                saved(self._copy, file)
            self.emit(file, "")

    def close(self) -> None:
        self._open.close()

    def _opened(self, page_count: int) -> pikepdf.Pdf:
        """Opens the input for copying. Its pictures stay on the disk until the copy is saved."""
        try:
            document = unlocked(self.subject.path, self.subject.options.password)
            if len(document.pages) != page_count:
                raise pikepdf.PdfError("its list of pages is damaged")
        except pikepdf.PdfError as error:
            hint = "Save it again with a PDF viewer, or choose another format."
            raise InputError(f"Its pages can't be copied: {describe(error)}.", hint) from error
        fields = document.acroform.fields if document.acroform.exists else ()
        if any(each.field_type == "/Sig" and Name.V in each.obj for each in fields):
            self.notices.append(
                "Its digital signature is void in the searchable copy. Keep the original too."
            )
        return document


def _write_on(
    document: pikepdf.Pdf,
    sheet: pikepdf.Page,
    font: InvisibleFont,
    page: Page,
    to_pdf: Array,
    known: Sequence[TypedWord],
    old: Sequence[TypedWord],
) -> None:
    """`known` are the words that the page has, and `old` those of them that are to be replaced."""
    read = [region for region in page.with_placeholders() if not region.typed]
    move, fields = affine(to_pdf), shapely.STRtree(list(_written_fields(sheet)))

    def missing(words: Sequence[TypedWord]) -> list[tuple[Region, Word]]:
        new = _new_words(read, words)
        return [(region, w) for region, w in new if not len(fields.query(shape(move(w.polygon)).centroid))]

    new = missing([word for word in known if not (old and word.invisible)])
    content_ids = _content_ids([word for _, word in new], old)
    tagged, reused = (
        {each for each in ids if each is not None} for ids in ([w.content_id for w in old], content_ids)
    )
    if old and not remove_invisible_text(document, sheet, tagged, reused):
        new = missing(known)
        content_ids = [None] * len(new)
    layers = defaultdict[int | None, list[str]](list)
    for (region, word), content_id in zip(new, content_ids, strict=True):
        layers[content_id].append(placed(font, Word(move(word.polygon), word.text, 1), region.vertical))
    if layers:
        texts = {key: invisible(words) for key, words in layers.items()}
        add_layers(document, sheet, texts, {font.key: font.reference})
    turn = round(page.rotation / 90) * 90
    is_scan = 2 * sum(not region.typed for region in page.regions) > len(page.regions)
    if turn % 360 and abs(page.rotation - turn) < MAX_SKEW_DEGREES and is_scan:
        sheet.rotate(-turn % 360, relative=True)


def _content_ids(words: Sequence[Word], old: Sequence[TypedWord]) -> list[int | None]:
    """Each word takes the tag of the nearest old one, so that screen readers still find it."""
    if all(word.content_id is None for word in old):
        return [None] * len(words)
    outlines = shapely.STRtree([shape(word.polygon) for word in old])
    return [old[outlines.nearest(shape(word.polygon).centroid) or 0].content_id for word in words]


def _new_words(regions: Sequence[Region], known: Sequence[TypedWord]) -> Iterator[tuple[Region, Word]]:
    """The read words that the page's own text does not already have in the same place."""
    outlines = shapely.STRtree([shape(word.polygon) for word in known])
    for region in regions:
        for word in filter(lambda word: word.text, region.as_words()):
            there = "".join(known[i].text for i in sorted(outlines.query(shape(word.polygon), "intersects")))
            if there and word.text == UNREAD:
                continue
            blocks = SequenceMatcher(None, word.text, there).get_matching_blocks() if there else ()
            shared = sum(block.size for block in blocks if block.size >= min(len(word.text), 2))
            # Misordered syllables have the right letters, but no search finds them.
            if shared < (1 if has_syllabic_script(word.text) else SAME_SHARE) * len(word.text):
                yield region, word


def _written_fields(sheet: pikepdf.Page) -> Iterator[shapely.Geometry]:
    """The areas of form fields and typed notes. Viewers search those already, so they get no text."""
    for note in sheet.get(Name.Annots) or ():
        if isinstance(note, pikepdf.Dictionary) and len(box := note.get(Name.Rect) or ()) == 4:
            kind = note.get(Name.FT) or note.get(Name.Parent, pikepdf.Dictionary()).get(Name.FT)
            if kind in (Name.Tx, Name.Ch) or note.get(Name.Subtype) == Name.FreeText:
                yield shapely.box(*map(float, box))
