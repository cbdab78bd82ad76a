"""Finds ticked and empty boxes, which recognisers pass over or take for letters."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely

from ocrcli.layout.frame import Frame
from ocrcli.layout.grey_page import GreyPage
from ocrcli.layout.runs import TextRun, enclosing
from ocrcli.results import UNREAD, Region, Word
from ocrcli.writing.scripts import is_cjk

EMPTY, TICKED = "☐", "☑"
SIDES = (0.62, 1.6)  # in line heights; a small o is less
SMALLEST = 9  # pixels, below which a box can't be told from an o
CONTRAST = 18  # grey levels
REACH = 2.5  # line heights to its label
TICK = (0.07, 0.7)  # the share of a box that a tick fills
_SEEN_AS = "□☐☑☒■口回区凶囗✓✔√×"  # what a recogniser makes of a box
_TICKS = _SEEN_AS + UNREAD + "xXvV[]0ODI"  # and of a box with its tick, when that stands alone


def with_checkboxes(
    regions: Sequence[Region], words: Sequence[Sequence[TextRun]], sheet: GreyPage, frame: Frame
) -> list[Region]:
    """`words` are each region's. A box joins the line that it lies in or starts, if there is one."""
    result, reach = list(regions), REACH * sheet.line_height
    if not (boxes := list(_boxes(sheet))):
        return result
    lines = list(map(enclosing, words))
    tree = shapely.STRtree([shapely.box(line.left, line.top, line.right, line.bottom) for line in lines])
    for box in boxes:
        middle = (box.left + box.right) / 2
        near = tree.query(shapely.box(box.left - reach, box.middle, box.right + reach, box.middle)).tolist()
        if not any(any(map(str.isalpha, lines[index].text.strip(_TICKS))) for index in near):
            continue
        word = Word(frame.outline(box.left, box.top, box.right, box.bottom), box.text, 1.0)
        owners = (index for index in near if lines[index].left - 0.6 * reach < middle < lines[index].right)
        owner = min(owners, key=lambda index: lines[index].left, default=None)
        if owner is None:
            result.append(Region(word.polygon, 0, word.text, word.text_score, (word,)))
        else:
            result[owner] = _with_box(result[owner], frame.words(owner, result[owner]), box, word)
    return result


def _with_box(region: Region, places: Sequence[TextRun], box: TextRun, sign: Word) -> Region:
    words, middle = list(region.as_words()), (box.left + box.right) / 2
    at = sum((place.left + place.right) / 2 < middle for place in places)
    over = next((n for n, place in enumerate(places) if place.left < middle < place.right), None)
    if over is not None:
        text, place = words[over].text, places[over]
        if place.width < 2 * box.width and len(text) < 4:
            if text.strip(_TICKS):  # a letter or figure that was written in the box
                return region
            at = over
            del words[over]
        elif is_cjk(text.strip(_SEEN_AS)) or min(middle - place.left, place.right - middle) > 1.2 * box.width:
            return region  # a square character
        elif "ם" in text:  # Hebrew's final mem is square too
            return region
        else:
            words[over] = replace(words[over], text=text.strip(_SEEN_AS) or text)
    words.insert(at, sign)
    return replace(region, text=" ".join(word.text for word in words), words=tuple(words))


def _boxes(sheet: GreyPage) -> Iterator[TextRun]:
    grey, unit = sheet.grey, sheet.line_height * sheet.scale
    grey = grey if np.median(grey[::9, ::9]) > 110 else 255 - grey
    block = int(2 * unit) | 3
    ink = cv2.adaptiveThreshold(grey, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, block, CONTRAST)
    side = max(int(SIDES[0] * unit), SMALLEST)
    # Few letters have straight strokes that long in both directions.
    bars = [
        cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        for shape in ((1, side - 2 | 1), (side - 2 | 1, 1))
    ]
    contours, hierarchy = cv2.findContours(np.maximum(*bars), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for number in np.flatnonzero((hierarchy[0, :, 2] >= 0) & (hierarchy[0, :, 3] < 0)) if contours else ():
        x, y, width, height = cv2.boundingRect(contours[int(number)])
        if min(width, height) < side or max(width, height) > min(SIDES[1] * unit, 1.18 * min(width, height)):
            continue
        patch, rim = ink[y : y + height, x : x + width], min(width, height) // 8 + 1
        sides = patch[:2], patch[-2:], patch[:, :2].T, patch[:, -2:].T
        inset = min(width, height) // 16  # corners may be slightly rounded, but not as an O's are
        corners_inked = patch[[inset, -1 - inset]][:, [inset, -1 - inset]].sum() >= 3
        if not corners_inked or min(each.max(axis=0).mean() for each in sides) < 0.9:
            continue
        gap, level = max(width // 5, 2) + 1, ink[y : y + height]
        if level[:, max(x - gap, 0) : max(x - 1, 0)].any() or level[:, x + width + 1 : x + width + gap].any():
            continue  # a bold letter among others
        inside = grey[y + rim + 1 : y + height - rim - 1, x + rim + 1 : x + width - rim - 1]
        window = grey[y : y + height + 1, x : x + width + 1]
        filled = (inside < (int(window.min()) + int(window.max())) / 2).mean()
        if filled < TICK[1] and patch[rim + 1 : -rim - 1, rim + 1 : -rim - 1].mean() < TICK[1]:
            corners = np.array([(x, y), (x + width, y + height)]) / sheet.scale + sheet.origin
            yield TextRun((), TICKED if filled > TICK[0] else EMPTY, *corners.ravel().tolist())
