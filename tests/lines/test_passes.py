"""Each pass of the line pipeline by itself, with fake networks."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from ocrcli.geometry.band import Band
from ocrcli.lines import LineModel, curves, cutoff, direction, overlaps, rings, scales
from ocrcli.lines.line import Line
from ocrcli.lines.row_recogniser import reading_of
from ocrcli.lines.show_through import without_show_through
from ocrcli.plugin import Detection, Detector, Reading, Recogniser

pytestmark = pytest.mark.fast


class Blobs(Detector):
    """Finds dark boxes, but only those that are from 5 to `tallest` pixels high once scaled."""

    def __init__(self):
        self.scales = []

    def find(self, image, scale):
        self.scales.append(scale)
        boxes = cv2.connectedComponentsWithStats((image[..., 0] < 100).view(np.uint8))[2][1:, :4]
        return [found(*box) for box in boxes.tolist() if 5 <= min(box[2:]) * scale <= self.tallest]


class Reads(Recogniser):
    """Answers with `answer(image, band)`: a reading, or a text and a score."""

    def __init__(self, answer):
        self.answer, self.calls = answer, 0

    def read(self, image, bands):
        self.calls += len(bands)
        answers = (self.answer(image, band) for band in bands)
        return [each if isinstance(each, Reading) else Reading.of(*each) for each in answers]


def found(x, y, width, height, score=0.9):
    middle = np.array([x + width / 2, y + height / 2])
    half = np.array([width / 2, 0] if width >= height else [0, height / 2])
    return Detection(Band.around(np.array([middle - half, middle + half]), min(width, height)), score)


def line(text, x, y, width, height=20, score=0.99):
    return Line(direction.aligned(found(x, y, width, height), 0), Reading.of(text, score))


def page(*boxes, size=(600, 300)):
    image = np.full((size[1], size[0], 3), 255, np.uint8)
    for x, y, width, height in boxes:
        image[y : y + height, x : x + width] = 0
        for left in range(x, x + width - 6, 12) if width >= 100 and height > 4 else ():
            image[y + 2 : y + height // 2, left : left + 6] = 90  # text has edges both ways all along
    return image


def letters(x, y, count):
    return [(x + 10 * place, y + 3, 7, 14) for place in range(count)]


def heights(detections):
    return sorted(round(item.band.height) for item in detections)


def texts(lines):
    return [each.reading.text for each in lines]


def test_text_too_tall_for_the_overview_is_found_from_further_off():
    assert heights(scales.with_large_text(Blobs(), page((50, 50, 700, 300), size=(800, 600)), [])) == [300]
    detector, ordinary = Blobs(), [found(50, 50, 300, 20)]
    assert scales.with_large_text(detector, page(), ordinary) == ordinary
    assert not detector.scales


def test_a_page_of_small_text_gets_a_closer_look_and_no_line_twice():
    image = page(
        *[(100, 100 + 60 * row, 400, 14) for row in range(10)], (100, 900, 400, 8), size=(1500, 1500)
    )
    overview = Blobs().find(image, scales.overview_scale(Blobs(), image))
    assert heights(overview) == [14] * 10
    lines, scale = scales.with_small_text(Blobs(), image, overview)
    assert (heights(lines), scale) == ([8] + [14] * 10, 16 / 14)


def test_a_blurred_outline_gives_way_to_the_closer_one():
    image = page(*[(100, 100 + 200 * row, 400, 14) for row in range(10)], size=(3000, 3000))
    blurred = [found(100, 82 + 200 * row, 400, 50) for row in range(10)]
    assert heights(scales.with_small_text(Blobs(), image, blurred)[0]) == [14] * 10


def test_small_print_is_looked_for_only_where_known_lines_explain_nothing():
    image, headline = (
        page((100, 100, 900, 150), (1500, 1200, 200, 8), size=(2000, 1400)),
        found(100, 100, 900, 150),
    )
    detector = Blobs()
    assert heights(scales.small_print(detector, image, 0.44, [headline])) == [8]
    assert detector.scales == [1]
    assert not scales.small_print(detector, image, 0.9, [headline])


def test_a_detector_for_level_text_gets_a_sideways_page_turned():
    class Level(Blobs):
        finds_any_direction = False

        def find(self, image, scale):
            return [item for item in super().find(image, scale) if item.band.angle == 0]

    (region,) = LineModel(Level()).detect(page((100, 40, 20, 200)))
    np.testing.assert_allclose(sorted(region.polygon), [(100, 40), (100, 240), (120, 40), (120, 240)], atol=1)


def only_towards(angle, text="word"):
    return Reads(lambda image, band: (text, 0.99) if math.cos(band.angle - angle) > 0.9 else ("??", 0.4))


@pytest.mark.parametrize("degrees", [0, 180])
def test_the_pages_direction_and_an_upright_page_is_read_once(degrees):
    recogniser = only_towards(math.radians(degrees))
    lines, way = direction.read_in_direction(
        recogniser, page(), [found(0, 30 * row, 200, 20) for row in range(9)]
    )
    assert (texts(lines), round(math.degrees(way))) == (["word"] * 9, degrees)
    assert recogniser.calls == 9 + 4 * bool(degrees)


def test_short_tokens_take_the_direction_of_the_text_around_them():
    tall = [found(300 + 40 * column, 0, 14, 28) for column in range(8)]
    lines, _ = direction.read_in_direction(only_towards(0), page(), [found(0, 0, 80, 30), *tall])
    assert texts(lines) == ["word"] * 9


def test_a_page_of_lone_digits_runs_across_their_long_side():
    digits = [found(60 * column, 60 * row, 14, 40) for row in range(3) for column in range(3)]
    lines, way = direction.read_in_direction(Reads(lambda *_: ("7", 0.99)), page(), digits)
    lines = [direction.other_way_round(Reads(lambda *_: ("7", 0.99)), page(), each, way) for each in lines]
    assert {round(each.band.angle, 3) for each in lines} == {0}


@pytest.mark.parametrize(
    ("box", "degrees"), [((0, 0, 200, 20), 180), ((0, 0, 20, 200), -90), ((0, 0, 20, 44), 90)]
)
def test_a_line_that_is_turned_against_its_page(box, degrees):
    doubtful = line("ab", *box, score=0.4)
    assert (
        direction.other_way_round(only_towards(math.radians(degrees)), page(), doubtful, 0).reading.text
        == "word"
    )
    assert direction.other_way_round(Reads(lambda *_: ("cd", 0.5)), page(), doubtful, 0) is doubtful


def arc(radius, start, stop, thickness):
    angles = np.radians(np.linspace(start, stop, 49))
    return Band.around(200 + radius * np.column_stack([np.cos(angles), np.sin(angles)]), thickness)


def ring(start, stop):
    image = page(size=(400, 400))
    cv2.ellipse(image, (200, 200), (150, 150), 0, start, stop, (0, 0, 0), 8)
    return image


def test_a_curve_is_traced_along_its_guide():
    rough = Detection(arc(140, 210, 330, 40), 0.9, (arc(150, 190, 350, 70),))
    (traced,) = curves.traced_by_length(Blobs(), ring(200, 340), rough)
    np.testing.assert_allclose(np.hypot(*(traced.band.centre - 200).T), 150, atol=2)
    assert traced.band.length == pytest.approx(150 * math.radians(140), abs=15)
    for score, kept in ((0.99, 1), (0.75, 0)):

        def read(detections, score=score):
            return [Line(item, Reading.of("word", score)) for item in detections]

        assert (
            len(curves.traced_by_reading(Blobs(), ring(200, 340), Line(rough, Reading.of("word", 0.9)), read))
            == kept
        )


def test_a_ring_is_followed_to_both_its_ends():
    by_length = Reads(lambda image, band: ("x" * round(band.length / 20), 0.99))
    part = Line(Detection(arc(150, 150, 400, 24), 0.9), Reading.of("x" * 30, 0.99))
    image = np.minimum.reduce([ring(start, start + 8) for start in range(102, 430, 14)])
    for first in (part, line("O", 40, 40, 320, 320)):
        ends = rings.completed(by_length, image, first).band.centre[[0, -1]] - 200
        np.testing.assert_allclose(np.degrees(np.arctan2(ends[:, 1], ends[:, 0])), (102, 72), atol=6)


def test_of_two_findings_the_better_reading_stays():
    lines = [line("worse", 2, 0, 100, score=0.8), line("better", 0, 0, 100), line("other", 0, 40, 100)]
    assert texts(overlaps.best_readings(lines)) == ["better", "other"]


def test_a_line_that_runs_on_into_the_next_gives_up_what_both_have():
    lines = [line("650-0123 Rel", 0, 0, 240, score=0.9), line("Relationship to", 178, 0, 300)]
    first, second = sorted(overlaps.best_readings(lines), key=lambda each: each.band.centre[0, 0])
    assert texts([first, second]) == ["650-0123", "Relationship to"]
    assert 160 < first.band.centre[-1, 0] < 180


@pytest.mark.parametrize(
    ("text", "stays"), [("000000", True), ("******", True), ("*" * 40, False), ("C", False)]
)
def test_an_unsure_run_is_text_if_it_could_be_a_code(text, stays):
    assert bool(cutoff.without_rules_and_barcodes(page(), [line(text, 0, 0, 100, score=0.6)])) == stays


def test_paper_is_told_from_a_photo():
    rng = np.random.default_rng(0)
    scan = (page(*letters(20, 20, 30)) * 0.8 + rng.normal(20, 5, (300, 600, 1))).astype(np.uint8)
    photo = cv2.resize(rng.integers(0, 256, (12, 24, 3), np.uint8), (600, 300))
    assert (cutoff.is_on_paper(scan, []), cutoff.is_on_paper(photo, [])) == (True, False)


@pytest.mark.parametrize(
    ("on_paper", "min_score", "read", "unread"),
    [
        (True, None, ["sure", "doubtful", "7"], ["noise", ""]),
        (False, None, ["sure", "7"], ["doubtful", "noise", ""]),
        (False, 0.2, ["sure", "doubtful", "7", "noise"], [""]),
        (True, 0.985, ["sure"], ["doubtful", "7", "noise", ""]),
    ],
)
def test_what_is_found_is_read_or_listed_unless_it_is_a_rule(on_paper, min_score, read, unread):
    scores = {"sure": 0.99, "doubtful": 0.65, "7": 0.98, "noise": 0.3, "": 0, "-----": 0.99, "~~~~": 0.6}
    lines = [line(text, 0, 0, 100, score=score) for text, score in scores.items()]
    lines = cutoff.without_rules_and_barcodes(page(), lines)
    assert list(map(texts, cutoff.sifted(Recogniser(), lines, on_paper, min_score))) == [read, unread]


class Distant(Blobs):
    """From afar it takes everything for one large line."""

    tallest, misses_large_text = 48, True

    def find(self, image, scale):
        return super().find(image, scale) if scale > 0.5 else [found(20, 100, 300, 50)]


def test_rows_that_merge_from_afar_stay_rows():
    image, detector = page((20, 100, 300, 20), (20, 130, 300, 20)), Distant()
    assert heights(scales.with_large_text(detector, image, detector.find(image, 1))) == [20, 20]
    assert heights(scales.with_large_text(detector, image, [])) == [50]


def test_specks_are_dropped_but_not_a_lone_sign_a_small_figure_or_an_unread_line():
    kept = [
        line("a sure line", 0, 0, 200),
        line("-", 0, 30, 16, 16),
        line("2", 0, 60, 8, 8),
        line("", 0, 90, 200),
        line("-", 400, 7, 6, 6),
    ]
    specks = [line("-", 50, 30, 6, 6), line("u", 90, 18, 8, 8), line("", 50, 60, 20)]
    assert cutoff.without_specks(kept + specks) == kept


@pytest.mark.parametrize(("paper", "expected"), [(0.9, True), (0.1, False)])
def test_a_detector_may_say_whether_the_page_is_paper(paper, expected):
    assert cutoff.is_on_paper(page(), [replace(found(0, 0, 200, 20), paper=paper)]) is expected


def test_a_detector_that_takes_a_page_to_be_upside_down_is_checked_by_reading():
    recogniser = Reads(lambda image, band: ("upright", 0.99) if abs(band.angle) < 1 else ("", 0))
    told = [replace(found(20, y, 200, 20), direction=-1 + 0j) for y in (20, 60)]
    assert texts(direction.read_in_direction(recogniser, page(), told)[0]) == ["upright"] * 2


@pytest.mark.parametrize(("front", "kept"), [(0.99, ["front"]), (0.5, ["front", "tnirq bsrorrim", "88"])])
def test_print_from_the_back_is_left_out_beside_sure_print(front, kept):
    in_a_mirror = Reads(lambda image, band: ("mirrored print", 0.99) if band.length > 99 else ("88", 0.9))
    lines = [
        Line(found(0, 0, 200, 20, 0.96), Reading.of("front", front)),
        Line(found(0, 40, 200, 20, 0.8), Reading.of("tnirq bsrorrim", 0.75)),
        Line(found(0, 80, 30, 20, 0.6), Reading.of("88", 0.9)),
    ]
    assert texts(without_show_through(in_a_mirror, page(), lines)) == kept


def test_turned_column_heads_dont_tilt_the_pages_axis():
    level = [replace(found(0, 30 * row, 30, 24), direction=1 + 0j) for row in range(12)]
    turned = [replace(found(100 + 40 * column, 0, 24, 90), direction=-1j) for column in range(3)]
    assert direction.page_axis(level + turned) == pytest.approx(0, abs=1e-6)


def test_the_dot_of_an_i_is_not_written_twice():
    classes = ["", "i", "I", "\u0307"]
    peaks = [(index, frame, 0.9) for frame, index in enumerate((1, 3, 2, 3))]
    assert reading_of(peaks, lambda columns: columns / 16, classes).text == "iİ"
