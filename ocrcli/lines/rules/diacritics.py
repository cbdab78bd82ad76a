"""Vowel signs, tone marks and dots that were found apart from their line, which has read them already."""

from collections.abc import Sequence

import shapely

from ocrcli.geometry.polygons import shape
from ocrcli.lines.line import SLACK, Line
from ocrcli.lines.overlaps import SAME
from ocrcli.writing.scripts import COMMON, LATIN, is_vietnamese, main_script

_BARE = frozenset(
    {LATIN, COMMON, "Cyrl", "Grek", "Hang", "Hani", "Hira", "Kana"}
)  # they keep their marks close
LONGEST = 2  # characters that stray marks may pass for


def without_stray_marks(lines: Sequence[Line]) -> list[Line]:
    hosts = [line for line in lines if _has_marks(line)]
    if not hosts:
        return list(lines)
    zones = shapely.STRtree([_zone(host) for host in hosts])

    def is_stray(line: Line) -> bool:
        outline = shape(line.band.outline())
        if len(line.reading.ink_scores) > LONGEST:
            return False
        near = (index for index in zones.query(outline) if hosts[index].band.length > line.band.length)
        return any(outline.intersection(zones.geometries[i]).area > SAME * outline.area for i in near)

    return [line for line in lines if not is_stray(line)]


def _has_marks(line: Line) -> bool:
    text = line.reading.text
    return bool(line.reading.script) or main_script(text) not in _BARE or is_vietnamese(text)


def _zone(line: Line) -> shapely.Geometry:
    return shape(line.band.grown(0, 2 * SLACK * line.band.height).outline())
