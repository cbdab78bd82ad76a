"""PDFs whose pages have the size and the turn that Tesseract gives them."""

from tempfile import TemporaryFile

import numpy as np
import pikepdf

from ocrcli.arrays import Array
from ocrcli.geometry.polygons import affine
from ocrcli.inputs.page import PageImage
from ocrcli.outputs.pdf.book import Book
from ocrcli.outputs.pdf.font import InvisibleFont
from ocrcli.outputs.pdf.layers import packed
from ocrcli.outputs.pdf.picture import picture_page
from ocrcli.outputs.pdf.words import invisible, placed
from ocrcli.outputs.writer import Emit, Subject, Writer
from ocrcli.results import Page

USUAL_DPI = 70  # Tesseract assumes it for an image that states none.
FONT_KEY = "/f-0-0"  # OCRmyPDF copies only the page's stream, and the font that has this name.


class PictureWriter(Writer):
    """Each page shows its picture, with invisible words over it."""

    def __init__(self, subject: Subject, suffix: str, emit: Emit) -> None:
        super().__init__(subject, suffix, emit)
        self._book = Book()

    def add(self, page: Page, image: PageImage) -> None:
        document, to_pdf = self._start(image, image.dpi or USUAL_DPI)
        font, sheet = InvisibleFont(document, FONT_KEY), document.pages[0]
        regions = (region.moved(affine(to_pdf)) for region in page.with_placeholders())
        words = (
            placed(font, word, each.vertical) for each in regions for word in each.as_words() if word.text
        )
        drawing = sheet.Contents.read_bytes()
        sheet.Contents = packed(document, b"q " + drawing + b" Q\n" + invisible(words))
        sheet.Resources.Font = pikepdf.Dictionary({FONT_KEY: font.reference})
        font.embed()
        self._book.add(document)

    def finish(self) -> None:
        with TemporaryFile() as file:
            self._book.save(file)
            self.emit(file, "")

    def close(self) -> None:
        self._book.__exit__()

    def _start(self, image: PageImage, dpi: float) -> tuple[pikepdf.Pdf, Array]:
        """Return a PDF of one page, and the (2, 3) map from pixels to its coordinates."""
        return picture_page(self.subject.path, image, dpi)


class TextOnlyWriter(PictureWriter):
    """Each page holds only the invisible words, for another program to lay over its own picture."""

    def _start(self, image: PageImage, dpi: float) -> tuple[pikepdf.Pdf, Array]:
        scale, document = 72 / dpi, pikepdf.new()
        height, width = (scale * side for side in image.pixels.shape[:2])
        # The size is set afterwards, since pikepdf would refuse that of a poster or of a tiny crop.
        document.add_blank_page().MediaBox = [0, 0, round(width, 4), round(height, 4)]
        return document, np.array([[scale, 0, 0], [0, -scale, height]])
