"""ALTO 3, with the elements that Tesseract writes."""

from collections import Counter
from collections.abc import Iterable
from html import escape
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ocrcli.outputs.writer import Emit, Subject, TextualWriter, blocks_of, pixel_box, plain
from ocrcli.results import Page, Polygon, Region
from ocrcli.version import __version__

_HEAD = """\
<?xml version="1.0" encoding="UTF-8"?>
<alto xmlns="http://www.loc.gov/standards/alto/ns-v3#" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
 xsi:schemaLocation="http://www.loc.gov/standards/alto/ns-v3# http://www.loc.gov/alto/v3/alto-3-0.xsd">
<Description>
 <MeasurementUnit>pixel</MeasurementUnit>
 <sourceImageInformation><fileName>{name}</fileName></sourceImageInformation>
 <OCRProcessing ID="OCR_0"><ocrProcessingStep><processingSoftware>
  <softwareName>ocrcli {version}</softwareName>
 </processingSoftware></ocrProcessingStep></OCRProcessing>
</Description>
<Layout>
"""


class AltoWriter(TextualWriter):
    between = "\n"

    def __init__(self, subject: Subject, suffix: str, emit: Emit) -> None:
        super().__init__(subject, suffix, emit)
        self._counts = Counter[str]()  # An ID must be unique in the whole file.

    def page(self, page: Page) -> str:
        size = {"WIDTH": str(page.width), "HEIGHT": str(page.height)}
        root = Element("Page", size, PHYSICAL_IMG_NR=str(page.index), ID=f"page_{page.index}")
        space = SubElement(root, "PrintSpace", {"HPOS": "0", "VPOS": "0"} | size)
        for _, lines in blocks_of(page):
            polygons = [region.polygon for line in lines for region in line]
            area = self._child(space, "ComposedBlock", "cblock", polygons)
            block = self._child(area, "TextBlock", "block", polygons)
            for line in lines:
                self._add_line(block, line)
        indent(root, " ")
        return tostring(root, "unicode")

    def ends(self) -> tuple[str, str]:
        head = _HEAD.format(name=escape(plain(self.subject.source), quote=False), version=__version__)
        return head, "\n</Layout>\n</alto>\n"

    def _add_line(self, block: Element, regions: list[Region]) -> None:
        line = self._child(block, "TextLine", "line", [region.polygon for region in regions])
        last = None
        for word in (word for region in regions for word in region.as_words()):
            box = pixel_box([word.polygon])
            if last:  # The later word may stand on either side.
                start, stop = min(last[2], box[2]), max(last[0], box[0])
                SubElement(line, "SP", WIDTH=str(max(stop - start, 0)), VPOS=str(last[1]), HPOS=str(start))
            string = self._child(line, "String", "string", [word.polygon])
            string.attrib |= {"WC": f"{word.text_score:.2f}", "CONTENT": plain(word.text)}
            last = box

    def _child(self, parent: Element, tag: str, kind: str, polygons: Iterable[Polygon]) -> Element:
        left, top, right, bottom = pixel_box(polygons)
        place = {"HPOS": left, "VPOS": top, "WIDTH": right - left, "HEIGHT": bottom - top}
        attributes = {"ID": f"{kind}_{self._counts[kind]}"} | {
            name: str(each) for name, each in place.items()
        }
        self._counts[kind] += 1
        return SubElement(parent, tag, attributes)
