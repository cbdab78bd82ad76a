"""The drawn lines that a line reader learns from."""

from itertools import islice

import numpy as np
import pytest

from ocrcli.evaluation.metrics import edit_distance
from ocrcli.geometry.band import Band
from ocrcli.nn.rows import FRAME, GAP
from ocrcli.training.lines import synthetic_strips
from ocrcli.training.material import Material
from ocrcli.training.rows import drawn_batches, strip_arrays
from ocrcli.training.synthetic.capture import warped
from ocrcli.training.synthetic.fields import fields
from ocrcli.training.synthetic.hands import Hand
from ocrcli.training.synthetic.prose import Prose
from ocrcli.training.synthetic.scribe import Scribe
from ocrcli.weights.description import ASCII
from ocrcli.writing.fonts import installed_fonts, pillows_font
from ocrcli.writing.shaping import typeface
from ocrcli_dbnet.loading import classes_of
from ocrcli_dbnet.training import MINI

TEXT = "the river passes stone markets and rests beside yellow windows"


def material_in(folder, text=TEXT, alphabet=ASCII):
    folder.mkdir(exist_ok=True)
    (folder / "plain.ttf").write_bytes(pillows_font())
    return Material([], None, MINI.plan, Scribe(Prose([text], alphabet), [folder]))


def lines_of(material, count):
    rng = np.random.default_rng(0)
    return [material.scribe.line(rng, 30) for _ in range(count)]


@pytest.mark.parametrize("hand", Hand)
def test_a_real_model_reads_each_hand_as_labelled(hand, published_recogniser, tmp_path):
    material, errors, length = material_in(tmp_path / hand), 0, 0
    assert hand in {line.hand for line in lines_of(material, 5)}
    for strip in islice(synthetic_strips(material, np.random.default_rng(0), 48, 320), 16):
        if strip.text:
            image = np.dstack([strip.pixels] * 3)
            (reading,) = published_recogniser.read(image, [Band.over(image).grown(0, -5)])
            errors, length = errors + edit_distance(strip.text, reading.text), length + len(strip.text)
    assert errors < 0.2 * length


def test_warping_moves_ink_only_a_little():
    ink = np.zeros((48, 700), np.uint8)
    ink[22:26] = 255
    bent = warped(np.random.default_rng(0), ink, strongly=True)
    assert not np.array_equal(bent, ink)
    assert bent[14:34].any(axis=0).all() and bent[14:34].sum() == bent.sum()


def test_a_sign_that_the_font_lacks_comes_from_another(tmp_path):
    fonts = (font for font in installed_fonts() if set("☐☑☒") <= typeface(font).characters)
    if not (signs := next(fonts, None)):
        pytest.skip("needs a font with checkboxes")
    (tmp_path / "signs.ttf").write_bytes(signs.read_bytes())
    seen = [line.seen for line in lines_of(material_in(tmp_path, "☑ yes ☐ no", ASCII + "☐☑"), 30)]
    assert {c for c in "".join(seen) if not c.isascii()} == {"☐", "☑"}


def test_strips_fill_their_rows_and_lie_where_their_places_say(tmp_path):
    classes = classes_of(ASCII)
    for placed in drawn_batches(material_in(tmp_path), np.random.default_rng(0), 3, 4, 640):
        arrays = strip_arrays(placed, 4, 640, classes)
        assert (arrays["rows"] > 0).mean() > 0.7
        for (*_, strip), (row, first, frames), ids in zip(
            placed, arrays["places"], arrays["ids"], strict=True
        ):
            assert "".join(classes[index] for index in ids) == strip.text
            columns = arrays["rows"][row, 0, FRAME * first :]
            assert columns[: strip.width].all() and not columns[strip.width :][:GAP].any()
            assert 0 <= FRAME * frames - strip.width < FRAME


def test_a_form_alternates_printed_labels_and_written_values():
    rng = np.random.default_rng(0)
    lines = [fields(rng, "name of the holder and place".split()) for _ in range(50)]  # noqa: SIM905
    assert all(line[-1][1] and word for line in lines for word, _ in line)
    assert {line[0][1] for line in lines} == {False, True}
    assert any(word[0].isdigit() for line in lines for word, by_hand in line if by_hand)
