"""Searchable PDF: the input's own picture or pages, with invisible words over the printed ones."""

import io
import logging
import math
from collections.abc import Iterator

import numpy as np
import pypdf
import shapely

from ocrcli.arrays import Array
from ocrcli.errors import InputError, describe
from ocrcli.geometry.polygons import affine, corners, shape
from ocrcli.inputs.page import PageImage
from ocrcli.layout.scripts import logical_order
from ocrcli.outputs.pdf_font import ADVANCE, DESCENT, NAME, InvisibleFont
from ocrcli.outputs.pdf_objects import add_stream, pdf_object
from ocrcli.outputs.pdf_picture import add_picture_page
from ocrcli.outputs.writer import Emit, Subject, Writer, plain
from ocrcli.results import Page, Region, Word

logging.getLogger("pypdf").addHandler(logging.NullHandler())  # its notes on repaired files name no file


class PdfWriter(Writer):
    def __init__(self, subject: Subject, suffix: str, emit: Emit) -> None:
        super().__init__(subject, suffix, emit)
        self._document: pypdf.PdfWriter | None = None
        self._lock: tuple[str, pypdf.constants.UserAccessPermissions] | None = None

    def add(self, page: Page, image: PageImage) -> None:
        if self._document is None:
            self._document = (
                pypdf.PdfWriter() if image.to_pdf is None else self._copy_of_input(image.page_count)
            )
            self._font = InvisibleFont(self._document)
        if image.to_pdf is None:
            sheet, to_pdf = add_picture_page(self._document, self.subject.path, image)
        else:
            sheet, to_pdf = self._document.pages[page.index], image.to_pdf
        known = shapely.STRtree([] if image.text_boxes is None else shapely.box(*image.text_boxes.T))
        words = [text for region in page.regions for text in self._words(region, to_pdf, known)]
        if words:
            self._overlay(self._document, sheet, "BT 3 Tr\n" + "\n".join(words) + "\nET")

    def finish(self) -> None:
        assert self._document, "an input has at least one page"
        self._font.embed()
        if self._lock:  # a locked input must not come out open
            self._document.encrypt(self._lock[0], permissions_flag=self._lock[1], algorithm="AES-256")
        data = io.BytesIO()
        self._document.write(data)
        self.emit(data.getvalue(), "")

    def _copy_of_input(self, page_count: int) -> pypdf.PdfWriter:
        try:
            reader = pypdf.PdfReader(self.subject.path)
            if reader.is_encrypted:
                password = "" if reader.decrypt("") else self.subject.password or ""
                reader.decrypt(password)
                self._lock = (
                    password,
                    reader.user_access_permissions or pypdf.constants.UserAccessPermissions.all(),
                )
            copy = pypdf.PdfWriter(clone_from=reader, keep_initial_header=True)
            if len(copy.pages) != page_count:
                raise ValueError("its list of pages is damaged")
        except Exception as error:  # pypdf raises many unrelated types
            hint = "Save it again with a PDF viewer, or choose another format."
            raise InputError(f"Its pages can't be copied: {describe(error)}.", hint) from error
        return copy

    def _words(self, region: Region, to_pdf: Array, known: shapely.STRtree) -> Iterator[str]:
        for word in region.moved(affine(to_pdf)).as_words():
            outline = shape(word.polygon)
            # The boxes of existing text hug the ink, so they cover only part of a word's outline.
            covered = shapely.area(
                shapely.intersection(outline, known.geometries[known.query(outline)])
            ).sum()
            if word.text and covered < outline.area / 5:
                yield self._placed(word, region.vertical)

    def _placed(self, word: Word, vertical: bool) -> str:
        """Operators that stretch the word from one end of its polygon to the other."""
        top_left, top_right, bottom_right, bottom_left = np.roll(corners(word.polygon), -vertical, axis=0)
        start, end = (top_left + bottom_left) / 2, (top_right + bottom_right) / 2
        length = max(math.dist(start, end), 0.01)
        size = max((math.dist(top_left, bottom_left) + math.dist(top_right, bottom_right)) / 2, 0.01)
        angle = math.atan2(*(end - start)[::-1])
        if abs(tilt := math.remainder(angle, math.pi / 2)) < 0.03:  # extractors break up a line that wobbles
            angle -= tilt
        cos, sin = math.cos(angle), math.sin(angle)
        x, y = start - np.array([-sin, cos]) * size * (0.5 - DESCENT / 1000)
        text = plain(word.text)
        shown = "".join(text[index] for index in logical_order(text))  # a PDF holds glyphs from left to right
        stretch = 100 * length / (len(text) * size * ADVANCE / 1000)
        matrix = f"{cos:.5f} {sin:.5f} {-sin:.5f} {cos:.5f} {x:.2f} {y:.2f}"
        glyphs = f"{stretch:.2f} Tz {self._font.encode(shown)} Tj"
        space = f"{min(stretch, 20):.2f} Tz {self._font.encode(' ')} Tj"
        return f"/{NAME} {size:.2f} Tf {matrix} Tm {glyphs} {space}"

    def _overlay(self, document: pypdf.PdfWriter, sheet: pypdf.PageObject, text: str) -> None:
        """As a form of its own, so the page's streams and fonts stay untouched."""
        resources = {"Font": {NAME: self._font.reference}}
        box = [-32767, -32767, 32767, 32767]
        form = add_stream(
            document, text.encode(), Type="/XObject", Subtype="/Form", BBox=box, Resources=resources
        )
        name = f"OcrText{form.idnum}"
        # Copies, since pages may share these dictionaries.
        own = _entries(sheet, "/Resources")
        forms = _entries(own, "/XObject")
        forms.update(pdf_object({name: form}))
        own.update(pdf_object({"XObject": forms}))
        old = sheet.get("/Contents", pypdf.generic.ArrayObject())
        streams = old.get_object() if isinstance(old.get_object(), list) else [old]
        # First, where no transformation that the page leaves in force can move it.
        contents = [add_stream(document, f"q /{name} Do Q\n".encode()), *streams]
        sheet.update(pdf_object({"Resources": own, "Contents": contents}))


def _entries(parent: pypdf.generic.DictionaryObject, key: str) -> pypdf.generic.DictionaryObject:
    found = parent.get(key, pypdf.generic.NullObject()).get_object()
    return pypdf.generic.DictionaryObject(found if isinstance(found, dict) else {})
