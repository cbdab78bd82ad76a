"""Scores of one image's regions against its labels. Scores of images add up to the set's."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import StrEnum

import shapely

from ocrcli.evaluation.label_formats import Label
from ocrcli.geometry.polygons import shape
from ocrcli.results import Polygon, Region

MIN_IOU = 0.5
MIN_OVERLAP = 0.25  # Two outlines can share characters if they overlap in this share of the smaller.
_IDEOGRAPH = re.compile("([\u3040-\u30ff\u3400-\u9fff])")  # Each kana or Han letter counts as a word.


@dataclass(frozen=True, slots=True)
class Counts:
    right: float = 0
    found: int = 0
    wanted: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.right + other.right, self.found + other.found, self.wanted + other.wanted)

    @property
    def precision(self) -> float:
        return 100 * self.right / (self.found or 1)

    @property
    def recall(self) -> float:
        return 100 * self.right / (self.wanted or 1)

    @property
    def hmean(self) -> float:
        return 200 * self.right / (self.found + self.wanted or 1)

    @property
    def errors(self) -> float:
        return self.found + self.wanted - 2 * self.right


@dataclass(frozen=True, slots=True)
class Scores:
    detect: Counts = Counts()  # It counts one-to-one matches of outlines.
    spot: Counts = Counts()  # It counts matches that also have the same text.
    read: Counts = Counts()  # It counts right words, wherever they are.
    characters: Counts = Counts()  # It counts characters in the right place and order.
    likeness: float = 0  # It sums 1 - normalised edit distance over the matches.

    def __add__(self, other: "Scores") -> "Scores":
        return Scores(
            self.detect + other.detect,
            self.spot + other.spot,
            self.read + other.read,
            self.characters + other.characters,
            self.likeness + other.likeness,
        )

    @property
    def one_minus_ned(self) -> float:
        """Whatever has no match, label or prediction, counts as wholly wrong."""
        return 100 * self.likeness / (self.detect.found + self.detect.wanted - self.detect.right or 1)


class _Piece:
    def __init__(self, polygon: Polygon, text: str | None) -> None:
        self.shape = shape(polygon) if len(polygon) > 2 else shapely.Polygon()
        self.polygon, self.written = polygon, text or ""
        self.words = words_of(text or "")
        self.text = "".join(self.words)


def words_of(text: str) -> list[str]:
    """Split a text into words, without case or punctuation."""
    spaced = _IDEOGRAPH.sub(r" \1 ", unicodedata.normalize("NFKC", text).casefold())
    return re.sub(r"[^\w\s]|_", "", spaced).split()


@dataclass(frozen=True, slots=True)
class LabelStyle:
    """How a set was labelled. What its labels leave out can't be scored."""

    by_line: bool
    cased: bool = True
    punctuated: bool = True

    @classmethod
    def of(cls, labels: Iterable[Label]) -> "LabelStyle":
        texts = [label.text for label in labels if not label.ignore]
        written = "".join("".join(texts).split())
        lower, upper = sum(map(str.islower, written)), sum(map(str.isupper, written))
        return cls(
            by_line=4 * sum(len(words_of(text)) > 1 for text in texts) > len(texts),
            cased=100 * min(lower, upper) > lower + upper,  # A stray letter does not count.
            punctuated=not all(map(str.isalnum, written)),
        )

    def characters_of(self, text: str) -> list[str]:
        text = unicodedata.normalize("NFKC", text)
        kept = "".join((text if self.cased else text.casefold()).split())
        return [character for character in kept if self.punctuated or character.isalnum()]


class Verdict(StrEnum):
    HIT = "hit"
    MISREAD = "misread"
    MISSED = "missed"
    FALSE = "not labelled"


def _pieces(
    regions: Sequence[Region], labels: Sequence[Label]
) -> tuple[list[_Piece], list[_Piece], list[_Piece]]:
    """Return the labels, the regions and the regions' words, apart from those on illegible text."""
    wanted = [_Piece(label.polygon, label.text) for label in labels if not label.ignore]
    illegible = shapely.union_all([_Piece(label.polygon, None).shape for label in labels if label.ignore])

    def counted(pieces: Sequence[_Piece]) -> list[_Piece]:
        if illegible.is_empty:  # GEOS can't intersect an empty shape with an outline that crosses itself.
            return list(pieces)
        return [piece for piece in pieces if 2 * piece.shape.intersection(illegible).area <= piece.shape.area]

    lines = counted([_Piece(region.polygon, region.text) for region in regions])
    words = counted([_Piece(word.polygon, word.text) for region in regions for word in region.as_words()])
    return wanted, lines, words


def verdicts(
    regions: Sequence[Region], labels: Sequence[Label], style: LabelStyle
) -> Iterator[tuple[Verdict, Polygon, str]]:
    """Yield a verdict and a caption for each prediction, and for each label that has no prediction."""
    wanted, lines, words = _pieces(regions, labels)
    units, is_read = lines if style.by_line else words, any(region.text for region in regions)
    matches = dict(_pairs(units, wanted, lambda unit, label: True))
    for unit in units:
        if unit not in matches:
            yield Verdict.FALSE, unit.polygon, unit.written
        elif unit.text == matches[unit].text or not is_read:
            yield Verdict.HIT, unit.polygon, ""
        else:
            yield Verdict.MISREAD, unit.polygon, f"{unit.written} ≠ {matches[unit].written}"
    found = set(matches.values())
    yield from ((Verdict.MISSED, label.polygon, label.written) for label in wanted if label not in found)


def score_image(regions: Sequence[Region], labels: Sequence[Label], style: LabelStyle) -> Scores:
    wanted, lines, words = _pieces(regions, labels)
    units = lines if style.by_line else words
    got, expected = (Counter(word for piece in pieces for word in piece.words) for pieces in (lines, wanted))
    placed = _pairs(units, wanted, lambda unit, label: True)
    spotted = _pairs(units, wanted, lambda unit, label: unit.text == label.text)
    return Scores(
        Counts(len(placed), len(units), len(wanted)),
        Counts(len(spotted), len(units), len(wanted)),
        Counts((got & expected).total(), got.total(), expected.total()),
        _characters(units, wanted, style),
        sum(1 - edit_distance(a.text, b.text) / max(len(a.text), len(b.text), 1) for a, b in placed),
    )


def _characters(units: Sequence[_Piece], labels: Sequence[_Piece], style: LabelStyle) -> Counts:
    """Count the characters that overlapping pairs have in the same order, taking the closest pairs first.

    So a line that is split or joined loses nothing, and a character counts only once.
    """
    got, expected = ([style.characters_of(piece.written) for piece in pieces] for pieces in (units, labels))
    found, wanted = sum(map(len, got)), sum(map(len, expected))
    tree = shapely.STRtree([unit.shape for unit in units])
    pairs = []
    for second, label in enumerate(labels):
        for first in tree.query(label.shape).tolist():
            common, area = units[first].shape.intersection(label.shape).area, units[first].shape.area
            if common > MIN_OVERLAP * min(area, label.shape.area):
                pairs.append((-common / (area + label.shape.area - common), first, second))
    for _, first, second in sorted(pairs):
        a, b = got[first], expected[second]
        for i, j, size in reversed(SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks()):
            del a[i : i + size], b[j : j + size]
    return Counts(found - sum(map(len, got)), found, wanted)


def edit_distance(a: str, b: str) -> int:
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b):
            row.append(min(above[j] + (x != y), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def _pairs(
    units: Sequence[_Piece], labels: Sequence[_Piece], agree: Callable[[_Piece, _Piece], bool]
) -> list[tuple[_Piece, _Piece]]:
    """As in ICDAR's protocol, each label in turn takes the first free prediction that overlaps enough."""
    tree = shapely.STRtree([unit.shape for unit in units])
    paired: dict[int, _Piece] = {}
    for label in labels:
        near = (int(index) for index in sorted(tree.query(label.shape)) if index not in paired)
        match = next((i for i in near if agree(units[i], label) and _overlap(units[i], label)), None)
        if match is not None:
            paired[match] = label
    return [(units[index], label) for index, label in paired.items()]


def _overlap(a: _Piece, b: _Piece) -> bool:
    common = a.shape.intersection(b.shape).area
    return bool(common >= MIN_IOU * (a.shape.area + b.shape.area - common))
