"""A font with no ink, for a PDF's invisible text. It covers every character and needs no file."""

import io
from functools import cache

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pikepdf import Dictionary, Name, Pdf

from ocrcli.errors import InputError
from ocrcli.outputs.pdf.layers import packed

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

    def __init__(self, document: Pdf, key: str = f"/{NAME}") -> None:
        """`key` is its name among a page's resources."""
        self._document, self.key = document, key
        self._codes: dict[str, int] = {}
        self.reference = document.make_indirect(
            Dictionary(Type=Name.Font, Subtype=Name.Type0, BaseFont=Name(f"/{NAME}"))
        )

    def encode(self, text: str) -> str:
        codes = [self._codes.setdefault(character, len(self._codes) + 1) for character in text]
        if len(self._codes) > 0xFFFF:
            raise InputError("It has more than 65,535 different characters.", "Split it with --pages.")
        return "<" + "".join(f"{code:04X}" for code in codes) + ">"

    def embed(self) -> None:
        """Writes the font into the document. Call it after all text is encoded."""
        pairs = [f"<{code:04X}> <{c.encode('utf-16-be').hex()}>\n" for c, code in self._codes.items()]
        groups = (pairs[start : start + 100] for start in range(0, len(pairs), 100))  # the format's limit
        cmap = _CMAP.format("".join(f"{len(g)} beginbfchar\n{''.join(g)}endbfchar\n" for g in groups))
        document, program = self._document, _font_program()
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=Name(f"/{NAME}"),
            Flags=5,
            FontBBox=[0, -DESCENT, ADVANCE, ASCENT],
            ItalicAngle=0,
            Ascent=ASCENT,
            Descent=-DESCENT,
            CapHeight=ASCENT,
            StemV=80,
            FontFile2=packed(document, program, Length1=len(program)),
        )
        glyphs = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=Name(f"/{NAME}"),
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            DW=ADVANCE,
            CIDToGIDMap=packed(document, b"\0\1" * (len(self._codes) + 1)),
            FontDescriptor=document.make_indirect(descriptor),
        )
        self.reference.Encoding = Name("/Identity-H")
        self.reference.DescendantFonts = [document.make_indirect(glyphs)]
        self.reference.ToUnicode = packed(document, cmap.encode())


@cache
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
