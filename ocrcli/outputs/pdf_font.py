"""A font with no ink, for a PDF's invisible text. It covers every character and needs no file."""

import io

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pypdf import PdfWriter
from pypdf.generic import TextStringObject

from ocrcli.errors import InputError
from ocrcli.outputs.pdf_objects import add_stream, pdf_object

NAME = "OcrInvisible"
# In thousandths of the font size.
ADVANCE = 500
ASCENT = 800
DESCENT = 200

_CMAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <FFFF> endcodespacerange
{}endcmap CMapName currentdict /CMap defineresource pop end end"""


class InvisibleFont:
    """Characters get their codes as they turn up, so those beyond U+FFFF need no special case."""

    def __init__(self, document: PdfWriter) -> None:
        self._document = document
        self._codes: dict[str, int] = {}
        self._font = pdf_object({"Type": "/Font", "Subtype": "/Type0", "BaseFont": f"/{NAME}"})
        self.reference = document._add_object(self._font)

    def encode(self, text: str) -> str:
        codes = [self._codes.setdefault(character, len(self._codes) + 1) for character in text]
        if len(self._codes) > 0xFFFF:
            raise InputError("It has more than 65,535 different characters.", "Split it with --pages.")
        return "<" + "".join(f"{code:04X}" for code in codes) + ">"

    def embed(self) -> None:
        """Once all text is encoded."""
        pairs = [f"<{code:04X}> <{c.encode('utf-16-be').hex()}>\n" for c, code in self._codes.items()]
        groups = (pairs[start : start + 100] for start in range(0, len(pairs), 100))  # the format's limit
        cmap = _CMAP.format("".join(f"{len(g)} beginbfchar\n{''.join(g)}endbfchar\n" for g in groups))
        program = _font_program()
        descriptor = {
            "Type": "/FontDescriptor",
            "FontName": f"/{NAME}",
            "Flags": 5,
            "FontBBox": [0, -DESCENT, ADVANCE, ASCENT],
            "ItalicAngle": 0,
            "Ascent": ASCENT,
            "Descent": -DESCENT,
            "CapHeight": ASCENT,
            "StemV": 80,
            "FontFile2": add_stream(self._document, program, Length1=len(program)),
        }
        system = {
            "Registry": TextStringObject("Adobe"),
            "Ordering": TextStringObject("Identity"),
            "Supplement": 0,
        }
        glyphs = {
            "Type": "/Font",
            "Subtype": "/CIDFontType2",
            "BaseFont": f"/{NAME}",
            "CIDSystemInfo": system,
            "DW": ADVANCE,
            "CIDToGIDMap": add_stream(self._document, b"\0\1" * (len(self._codes) + 1)),
            "FontDescriptor": self._document._add_object(pdf_object(descriptor)),
        }
        entries = {
            "Encoding": "/Identity-H",
            "DescendantFonts": [self._document._add_object(pdf_object(glyphs))],
            "ToUnicode": add_stream(self._document, cmap.encode()),
        }
        self._font.update(pdf_object(entries))


def _font_program() -> bytes:
    # A line with no area: viewers take a character's selection box from its outline.
    pen = TTGlyphPen(None)
    pen.moveTo((0, -DESCENT))
    pen.lineTo((ADVANCE, ASCENT))
    pen.closePath()
    names = [".notdef", "blank"]
    builder = FontBuilder(ASCENT + DESCENT, isTTF=True)
    builder.updateHead(created=2**31, modified=2**31)  # the same input gives the same bytes
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({})
    builder.setupGlyf(dict.fromkeys(names, pen.glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys(names, (ADVANCE, 0)))
    builder.setupHorizontalHeader(ascent=ASCENT, descent=-DESCENT)
    builder.setupNameTable({"familyName": NAME, "styleName": "Regular"})
    builder.setupPost()
    program = io.BytesIO()
    builder.save(program)
    return program.getvalue()
