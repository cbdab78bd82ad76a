"""Pads and tiles pages for models that resize their input to a fixed view."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from ocrcli.arrays import Pixels
from ocrcli.geometry.canvas import padded, resized
from ocrcli.geometry.polygons import affine, bounds, extent, shape, shifted, without_overlaps
from ocrcli.geometry.tiles import spans
from ocrcli.geometry.turning import FindRegions
from ocrcli.results import Region

TIGHT_PIXELS = 64  # a picture this low or narrow is taken to be cropped to its ink
MAX_SHRINK = 2.5  # a page may be shrunk this much before small text is lost
TILE_OVERLAP = 0.25  # of a tile's side
SAME_SHARE = 0.4  # of the smaller region: two regions with more in common are the same text
SCALE_STEP = 4  # a huge page is also read at a size this many times smaller
BLANK_LEVELS = 8  # a picture whose values span less is blank


def in_frames(run: FindRegions, view: int, image: Pixels) -> Sequence[Region]:
    height, width = image.shape[:2]
    if min(height, width) < TIGHT_PIXELS:
        margin = TIGHT_PIXELS // 2
        framed = padded(image, margin, margin)
        return [shifted(region, -margin, -margin) for region in in_frames(run, view, framed)]
    if max(height, width) <= MAX_SHRINK * view:
        return run(image)
    seen = list(_in_tiles(run, view, image))
    whole = [region for region, is_cut in seen if not is_cut]
    cut = [region for region, is_cut in seen if is_cut]
    whole += _across_seams(run, image, _outside(cut, whole))
    # Text too large for a tile is whole at a coarser scale.
    smaller = resized(image, math.ceil(width / SCALE_STEP), math.ceil(height / SCALE_STEP))
    enlarge = affine(np.diag([width / smaller.shape[1], height / smaller.shape[0], 0])[:2])
    coarse = (region.moved(enlarge) for region in in_frames(run, view, smaller))
    large = [region for region in coarse if min(extent(region.polygon)) > TILE_OVERLAP * view / 2]
    ranked = sorted(whole + large, key=lambda region: -shape(region.polygon).area) + cut
    return without_overlaps(ranked, SAME_SHARE)


def _in_tiles(run: FindRegions, view: int, image: Pixels) -> Iterator[tuple[Region, bool]]:
    """Each region, and whether it reaches an edge where its tile cut the page."""
    height, width = image.shape[:2]
    for y in spans(height, view, round(TILE_OVERLAP * view)):
        for x in spans(width, view, round(TILE_OVERLAP * view)):
            tile = image[y.start : y.stop, x.start : x.stop]
            if np.ptp(tile.reshape(-1, 3), axis=0).max() < BLANK_LEVELS:
                continue
            for found in run(np.ascontiguousarray(tile)):
                region = shifted(found, x.start, y.start)
                left, top, right, bottom = bounds(region.polygon)
                near = min(extent(region.polygon))  # a gap this wide could be a space within the text
                cut = (
                    (x.start > 0 and left < x.start + near)
                    or (y.start > 0 and top < y.start + near)
                    or (x.stop < width and right > x.stop - near)
                    or (y.stop < height and bottom > y.stop - near)
                )
                yield region, cut


def _outside(pieces: Sequence[Region], whole: Sequence[Region]) -> list[Region]:
    """The cut pieces that lie in no region that another tile saw whole."""
    tree = shapely.STRtree([shape(region.polygon) for region in whole])
    return [piece for piece in pieces if not tree.query(shape(piece.polygon).centroid, "within").size]


def _across_seams(run: FindRegions, image: Pixels, pieces: Sequence[Region]) -> Iterator[Region]:
    """Read again, in one frame, each line that is longer than the tiles' overlap."""
    for line in shapely.get_parts(shapely.union_all([shape(piece.polygon) for piece in pieces])):
        margin = 4 * line.area / line.length  # twice its height
        left, top, right, bottom = (max(round(edge), 0) for edge in line.buffer(margin).bounds)
        for found in run(np.ascontiguousarray(image[top:bottom, left:right])):
            region = shifted(found, left, top)
            if line.contains(shape(region.polygon).centroid):
                yield region
