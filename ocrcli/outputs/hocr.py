"""hOCR 1.2, as XHTML."""

import math
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring
from xml.sax.saxutils import escape

from ocrcli.geometry.polygons import corners, extent, heading
from ocrcli.outputs.writer import TextualWriter, blocks_of, pixel_box, plain
from ocrcli.results import Page, Polygon, Region
from ocrcli.version import __version__
from ocrcli.writing.bidi import is_right_to_left
from ocrcli.writing.scripts import COMMON, main_script

OVERLAP = 0.2  # of the larger box, which is what hocr-check allows
BASELINE = 0.8  # of a line's height, from its top: models give no baseline, and this is where it usually lies
_HEAD = """\
<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN"
  "http://www.w3.org/TR/xhtml1/DTD/xhtml1-transitional.dtd">
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
<title>{title}</title>
<meta http-equiv="Content-Type" content="text/html;charset=utf-8"/>
<meta name="ocr-system" content="ocrcli {version}"/>
<meta name="ocr-capabilities"
  content="ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_dir ocrp_lang ocrp_wconf"/>
<meta name="ocr-scripts" content="{scripts}"/>
<meta name="ocr-number-of-pages" content="{count}"/>
</head>
<body>
"""


class HocrWriter(TextualWriter):
    between = "\n"
    _scripts: frozenset[str] = frozenset()

    def page(self, page: Page) -> str:
        # hOCR tools split properties at every semicolon and know no escapes.
        name = plain(self.subject.source).replace('"', "%22").replace(";", "%3B")
        title = f'image "{name}"; bbox 0 0 {page.width} {page.height}; ppageno {page.index}'
        if page.dpi:
            title += f"; scan_res {round(page.dpi)} {round(page.dpi)}"
        root = Element("div", {"class": "ocr_page", "id": f"page_{page.index + 1}", "title": title})
        self._scripts |= {region.script for region in page.regions if region.script} - {COMMON}
        for b, (properties, block) in enumerate(_areas(page), 1):
            place = f"{page.index + 1}_{b}"
            polygons = [region.polygon for line in block for region in line]
            area = _child(root, "div", "ocr_carea", f"block_{place}", polygons, properties)
            paragraph = _child(area, "p", "ocr_par", f"par_{place}", polygons)
            text = "".join(region.text or "" for line in block for region in line)
            if (script := main_script(text)) != COMMON:
                paragraph.set("lang", f"und-{script}")  # BCP 47 for "some language in this script"
            if is_right_to_left(text):
                paragraph.set("dir", "rtl")
            for n, line in enumerate(block, 1):
                _add_line(paragraph, f"{place}_{n}", line)
        indent(root, " ")
        return tostring(root, "unicode", short_empty_elements=False)  # HTML parsers misread <div/>

    def ends(self) -> tuple[str, str]:
        title = escape(plain(self.subject.source))
        scripts = " ".join(sorted(self._scripts)) or COMMON
        head = _HEAD.format(title=title, version=__version__, scripts=scripts, count=self.count)
        return head, "\n</body>\n</html>\n"


def _areas(page: Page) -> list[tuple[str, list[list[Region]]]]:
    """Each block's properties and lines. hOCR has level boxes only, so blocks that overlap are joined."""
    areas: list[tuple[str, list[list[Region]]]] = []
    boxes: list[tuple[int, int, int, int]] = []
    for block, lines in blocks_of(page):
        properties = f"; x_kind {block.kind}" + (f"; x_level {block.level}" if block.level else "")
        while True:
            box = pixel_box(region.polygon for line in lines for region in line)
            first = next((index for index, other in enumerate(boxes) if _overlap(box, other)), None)
            if first is None:
                break
            properties, lines = "", [line for _, own in areas[first:] for line in own] + lines
            del areas[first:], boxes[first:]
        areas.append((properties, lines))
        boxes.append(box)
    return areas


def _overlap(a: Sequence[int], b: Sequence[int]) -> bool:
    width, height = (max(min(a[n + 2], b[n + 2]) - max(a[n], b[n]), 0) for n in (0, 1))
    return width * height > OVERLAP * max((box[2] - box[0]) * (box[3] - box[1]) for box in (a, b))


def _add_line(paragraph: Element, place: str, regions: list[Region]) -> None:
    angle = round(-math.degrees(heading(regions[0].polygon))) % 360  # hOCR counts anticlockwise
    polygons = [region.polygon for region in regions]
    course = f"; textangle {angle}" if 3 < angle < 357 else _baseline(polygons)
    line = _child(paragraph, "span", "ocr_line", f"line_{place}", polygons, course)
    for w, word in enumerate((word for region in regions for word in region.as_words()), 1):
        confidence = f"; x_wconf {round(100 * word.text_score)}"
        element = _child(line, "span", "ocrx_word", f"word_{place}_{w}", [word.polygon], confidence)
        element.text = plain(word.text)


def _baseline(polygons: Sequence[Polygon]) -> str:
    """Its slope, and its offset from the bottom left of the line's box. PDF renderers place text by it."""
    left, _, _, bottom = pixel_box(polygons)
    longest = max(polygons, key=lambda polygon: extent(polygon)[0])
    top_left, _, _, bottom_left = corners(longest)
    x, y = top_left + BASELINE * (bottom_left - top_left)
    slope = math.tan(heading(longest))
    return f"; baseline {slope:z.3f} {y + slope * (left - x) - bottom:z.0f}" if abs(slope) < 1 else ""


def _child(
    parent: Element, tag: str, kind: str, id: str, polygons: Iterable[Polygon], more: str = ""
) -> Element:
    title = "bbox {} {} {} {}".format(*pixel_box(polygons)) + more
    return SubElement(parent, tag, {"class": kind, "id": id, "title": title})
