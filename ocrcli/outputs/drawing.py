"""The drawn image: outlines on the page, with the text beside them or on a sheet alongside."""

import math
from itertools import cycle
from statistics import median

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageDraw

from ocrcli.geometry.canvas import resized
from ocrcli.geometry.paper import has_even_background
from ocrcli.geometry.polygons import extent, heading
from ocrcli.inputs.page import PageImage
from ocrcli.outputs.labels import Label, beside, covered_share, on_sheet
from ocrcli.outputs.marks import marked_picture
from ocrcli.outputs.writer import Writer, plain
from ocrcli.results import Block, Kind, Page, Polygon

COLOURS = ("#d81b60", "#1565c0", "#00873e", "#d84a00", "#7b1fa2", "#00838f")
BLOCK_COLOUR = "#37474f"
UNREAD_COLOUR = (240, 170, 0)
SMALLEST_TYPE = 12
FEW_REGIONS = 4  # with no more, labels go on the picture even if it is print
MANY_REGIONS = 60  # with so many, labels go on a sheet even if it is a photo
MAX_COVERED = 0.01  # of the writing: labels that hide more go on a sheet
MAX_SIDE = 16_000  # within every picture format's limit
MAX_AREA = 40_000_000


class DrawingWriter(Writer):
    def add(self, page: Page, image: PageImage) -> None:
        picture = draw(page, image)
        picture.thumbnail((MAX_SIDE, MAX_SIDE))
        kind = Image.registered_extensions()[self.suffix.lower()]
        data = marked_picture(picture, kind, **({"quality": 90, "subsampling": 0} if kind == "JPEG" else {}))
        self.emit(data, f".page{page.index + 1}" if image.page_count > 1 else "")


def draw(page: Page, image: PageImage) -> Image.Image:
    scale = _scale(page)
    width, height = max(round(page.width * scale), 1), max(round(page.height * scale), 1)
    pixels = resized(image.pixels, width, height).copy()
    outlines = [region.polygon for region in page.regions]
    polygons = [tuple((x * scale, y * scale) for x, y in outline) for outline in outlines]
    usual = max(SMALLEST_TYPE + 2, round(math.sqrt(width * height) / 45))
    for polygon, colour in zip(polygons, cycle(COLOURS), strict=False):
        thickness = max(1, round(min(usual / 8, min(extent(polygon)) / 12)))
        points = np.rint(polygon).astype(np.int32)
        cv2.polylines(pixels, [points], True, ImageColor.getrgb(colour), thickness, cv2.LINE_AA)
    for outline in page.unread:  # crossed out, with no label
        points = np.rint(np.multiply(outline, scale)).astype(np.int32)
        cv2.polylines(pixels, [points], True, UNREAD_COLOUR, max(1, usual // 12), cv2.LINE_AA)
        for start, stop in ((0, len(points) // 2), (len(points) // 2 - 1, -1)):
            cv2.line(pixels, points[start].tolist(), points[stop].tolist(), UNREAD_COLOUR, 1, cv2.LINE_AA)
    picture = Image.fromarray(pixels)
    for block in page.blocks:
        _mark_block(ImageDraw.Draw(picture), block, scale)
    texts = [plain(region.text or "") for region in page.regions]
    if not any(texts):
        return picture

    labels = [_fitted(text, polygon) for text, polygon in zip(texts, polygons, strict=True)]
    # Print always has its labels on a sheet. A photo has them on it, if there is room between its lines.
    if len(texts) < MANY_REGIONS and not _is_print(outlines, image):
        sized = [Label(label.text, min(max(label.size, usual * 2 // 3), usual)) for label in labels]
        placed = list(beside(sized, polygons, width, height))
        if len(texts) <= FEW_REGIONS or covered_share(placed, polygons) <= MAX_COVERED:
            for label, colour in zip(placed, cycle(COLOURS), strict=False):
                label.draw(ImageDraw.Draw(picture), "white", colour)
            return picture

    labels = on_sheet(labels, polygons)
    right = math.ceil(max(width, *(label.x + label.width for label in labels)))
    bottom = math.ceil(max(height, *(label.y + label.height for label in labels)))
    x, y = (0, height + 2) if width > 2 * height else (width + 2, 0)
    pair = Image.new("RGB", (x + right, y + bottom), "#888")
    sheet = Image.new("RGB", (right, bottom), "white")
    for label, colour in zip(labels, cycle(COLOURS), strict=False):
        label.draw(ImageDraw.Draw(sheet), colour)
    pair.paste(picture)
    pair.paste(sheet, (x, y))
    return pair


def _is_print(outlines: list[Polygon], image: PageImage) -> bool:
    angles = np.array(list(map(heading, outlines)))
    parallel = np.cos(angles - np.median(angles)) > math.cos(math.radians(2))
    is_aligned = len(outlines) > FEW_REGIONS and parallel.mean() > 0.8
    return is_aligned and has_even_background(image.pixels, map(np.array, outlines))


def _mark_block(canvas: ImageDraw.ImageDraw, block: Block, scale: float) -> None:
    """Outlines the block and its cells, and labels its kind. Plain paragraphs are left unmarked."""
    if block.kind is Kind.PARAGRAPH:
        return
    for outline in (block.polygon, *(cell.polygon for cell in block.cells or ())):
        points = [(x * scale, y * scale) for x, y in outline]
        canvas.line([*points, points[0]], BLOCK_COLOUR, 2 if outline is block.polygon else 1)
    tag = Label(f"{block.kind.replace('_', ' ')} {block.level or ''}".strip(), SMALLEST_TYPE)
    x, y = (scale * value for value in block.polygon[0])
    corner = (x - tag.width, max(y, 0)) if x > tag.width else (x, max(y - tag.height, 0))
    Label(tag.text, tag.size, *corner).draw(canvas, "white", BLOCK_COLOUR)


def _scale(page: Page) -> float:
    """Fine print is enlarged until its labels fit; a huge page is shrunk."""
    heights = [min(extent(region.polygon)) for region in page.regions if region.text]
    wanted = min(max(1.5 * SMALLEST_TYPE / max(median(heights), 1), 1), 3) if heights else 1
    largest = min(MAX_SIDE / max(page.width, page.height), math.sqrt(MAX_AREA / (page.width * page.height)))
    return min(wanted, largest)


def _fitted(text: str, polygon: Polygon) -> Label:
    """A label about as high as the writing, and no longer than it."""
    length, thickness = sorted(extent(polygon), reverse=True)
    size = min(0.7 * thickness, 100 * length / Label(text, 100).width, 200)
    return Label(text, max(int(size), SMALLEST_TYPE))
