"""One page, from pixels to ordered regions."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.errors import InputError
from ocrcli.geometry.paper import is_paper
from ocrcli.geometry.polygons import bounds, elongation, shifted
from ocrcli.geometry.turning import FindRegions
from ocrcli.inputs.options import Crop
from ocrcli.inputs.page import PageImage
from ocrcli.layout.levels import with_bookmarks
from ocrcli.layout.order import laid_out
from ocrcli.lines.lone_line import set_apart
from ocrcli.lines.spotters.turning import whole_page
from ocrcli.plugin import Model, ScriptFinder, Task
from ocrcli.reading.typed import with_typed_text
from ocrcli.results import UNREAD, Page, Placeholder, Polygon, Region
from ocrcli.writing.scripts import COMMON, main_script


def read_page(
    model: Model,
    task: Task,
    image: PageImage,
    checker: ScriptFinder | None = None,
    crop: Crop | None = None,
    *,
    line: bool = False,
) -> Page:
    """With a `checker` for them, a PDF's own words are taken. With `line`, the page or crop is one line."""
    read: FindRegions = partial(_as_line, model) if line else whole_page(model, task)
    if crop:
        read = partial(_in_area, read, crop)
    if checker and task is Task.SPOT and image.pdf and image.pdf.words:
        words = [word for word in image.pdf.words if not crop or _holds(crop, word.polygon)]
        read = partial(with_typed_text, read, checker, replace(image.pdf, words=words))
    regions = read(image.pixels)

    def is_unread(region: Region) -> bool:
        unsure = region.text_score is not None and region.text_score < model.min_text_score
        return task is Task.SPOT and (region.text is None or unsure)

    height, width = image.pixels.shape[:2]
    unread, shown = list(filter(is_unread, regions)), [region for region in regions if not is_unread(region)]
    # In a photo most of what is left unread is clutter, so only paper has its places marked.
    # A texture or a picture can pass for one huge letter, but hardly for an oblong word.
    has_writing = shown or line or any(elongation(region.polygon) > 2 for region in unread)
    is_only_typed = image.pdf and not image.pdf.has_drawings and regions and all(r.typed for r in regions)
    on_paper = bool(is_only_typed) or is_paper(image.pixels, regions)
    if has_writing and on_paper:
        shown += (Region(region.polygon, 0, UNREAD, 0) for region in unread)
    layout = laid_out(shown, image.pixels, on_paper=on_paper)

    def onto_page(polygon: Polygon) -> Polygon:
        return tuple((min(max(float(x), 0.0), width), min(max(float(y), 0.0), height)) for x, y in polygon)

    def finished(region: Region) -> Region:
        # A typed line holds its words, and a book has many.
        is_within = region.typed and onto_page(region.polygon) == region.polygon
        # Control points stay as they are: they may lie outside the page while their curve is inside.
        within = region if is_within else replace(region.moved(onto_page), bezier=region.bezier)
        return replace(within, script=region.text and main_script(region.text), on_paper=None, face=None)

    clipped, placeholders = _placeholders_apart(map(finished, layout.regions))
    outlines = tuple(onto_page(region.polygon) for region in unread)
    causes = tuple(region.script or COMMON for region in unread)
    outlined = with_bookmarks(layout.blocks, image.pdf.bookmarks if image.pdf else ())
    blocks = tuple(replace(block, polygon=onto_page(block.polygon)) for block in outlined)
    return Page(
        image.index,
        width,
        height,
        clipped,
        layout.rotation,
        image.dpi,
        outlines,
        causes,
        blocks,
        placeholders,
    )


def _placeholders_apart(laid: Iterable[Region]) -> tuple[tuple[Region, ...], tuple[Placeholder, ...]]:
    regions: list[Region] = []
    placeholders = []
    for region in laid:
        if region.text == UNREAD and not region.text_score:
            placeholders.append(
                Placeholder(region.polygon, region.block or 0, region.line or 0, len(regions))
            )
        else:
            regions.append(region)
    return tuple(regions), tuple(placeholders)


def _as_line(model: Model, pixels: Pixels) -> list[Region]:
    alone, padding = set_apart(pixels)
    return [shifted(region, -padding, -padding) for region in model.spot_line(alone)]


def _in_area(read: FindRegions, crop: Crop, pixels: Pixels) -> list[Region]:
    left, top, width, height = crop
    area = np.ascontiguousarray(pixels[top : top + height, left : left + width])
    if not area.size:
        raise InputError("The crop lies outside its {1} x {0} pixels.".format(*pixels.shape), "Check --crop.")
    return [shifted(region, left, top) for region in read(area)]


def _holds(crop: Crop, polygon: Polygon) -> bool:
    left, top, right, bottom = bounds(polygon)
    return 0 <= (left + right) / 2 - crop[0] <= crop[2] and 0 <= (top + bottom) / 2 - crop[1] <= crop[3]
