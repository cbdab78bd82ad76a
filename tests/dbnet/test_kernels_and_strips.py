"""The plugin's parts, without its networks."""

import math
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrcli.errors import WeightsError
from ocrcli.geometry.band import Band
from ocrcli.lines.line import Line
from ocrcli.lines.words import as_region
from ocrcli.plugin import Detection, Reading
from ocrcli_dbnet import paddle_config
from ocrcli_dbnet.kernels import form_bands
from ocrcli_dbnet.preprocessing import PUBLISHED, STRIDE
from ocrcli_dbnet.recogniser import OVERLAP, CtcRecogniser, as_they_look, join_windows
from support import shared

pytestmark = pytest.mark.fast


def test_a_straight_kernel_is_unclipped_to_a_quadrilateral_and_a_weak_one_is_dropped():
    probability = np.zeros((100, 300), np.uint8)
    probability[20:31, 50:251], probability[70:80, 50:250] = 230, 70
    (found,) = form_bands(probability, 0.2, 0.45)
    assert found.score == pytest.approx(230 / 255)
    assert len(found.band.outline()) == 4
    assert (found.band.length, found.band.height) == pytest.approx((211, 21), abs=1)


@pytest.mark.parametrize("degrees", [90, 180, 300, 360])
def test_an_arc_or_a_ring_is_followed(degrees):
    probability = np.zeros((400, 400), np.uint8)
    cv2.ellipse(probability, (200, 200), (150, 150), 270, -degrees / 2, degrees / 2, 255, 10)
    (found,) = form_bands(probability, 0.2, 0.45)
    np.testing.assert_allclose(np.hypot(*(found.band.centre - 200).T), 150, atol=3)
    assert found.band.length == pytest.approx(150 * math.radians(degrees), abs=30)


def test_straightening_a_ring_makes_its_radius_the_rows():
    radius = np.hypot(*(np.mgrid[:400, :400] - 199.5))
    image = np.repeat(radius.clip(0, 255).astype(np.uint8)[..., None], 3, axis=2)
    angles = np.linspace(-4, 1, 49)
    band = Band.around(200 + 150 * np.column_stack([np.cos(angles), np.sin(angles)]), 48).smoothed(5)
    strip = band.straighten(image, 700, 48)[..., 0]
    np.testing.assert_allclose(
        strip, np.broadcast_to(np.arange(173, 125, -1)[:, None], strip.shape), atol=1.5
    )


@given(st.lists(st.integers(0, 3), min_size=100, max_size=100))
def test_windows_join_into_the_same_frames(classes):
    frames, shared_frames = np.array(classes)[:, None], OVERLAP // STRIDE
    windows = [frames[:70], frames[70 - shared_frames :]]
    assert join_windows(windows).tolist() == frames.tolist()


@pytest.mark.parametrize("mirrored", [False, True])
def test_arabic_comes_out_in_logical_order(mirrored):
    seen = "(2024) ماع رعس" if mirrored else ")2024( ماع رعس"
    positions = tuple((np.arange(len(seen)) + 0.5) / len(seen))
    band = Band.around(np.array([[0.0, 10], [280, 10]]), 20)
    region = as_region(
        Line(Detection(band, 1), Reading(as_they_look(seen), (1.0,) * len(seen), positions)), False
    )
    assert region.text == "سعر عام (2024)"
    assert [word.polygon[0][0] for word in region.words] == sorted(
        (w.polygon[0][0] for w in region.words), reverse=True
    )


@pytest.mark.parametrize(("variant", "classes", "wide_space"), [("tiny", 6906, 617), ("small", 18710, 1749)])
def test_the_published_character_lists(variant, classes, wide_space):
    alphabet = paddle_config.alphabet(shared(f"hub/PP-OCRv6_{variant}_rec_onnx/inference.yml"))
    assert len(set(alphabet)) == len(alphabet) == classes
    assert (alphabet[0], alphabet[wide_space], alphabet[-1]) == ("", "\u3000", " ")
    assert set("'\\0~") < set(alphabet)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_settings_file_as_windows_saves_it(encoding, tmp_path):
    (tmp_path / "a.yml").write_bytes(
        "PostProcess:\r\n  character_dict:\r\n  - 1\r\n  - ~\r\n  - é\r\n".encode(encoding)
    )
    assert paddle_config.alphabet(tmp_path / "a.yml") == ["", "1", "~", "é", " "]


@pytest.mark.parametrize("text", ["", "Global: {}", "<html>: [", "PostProcess: {character_dict: abc}"])
def test_a_wrong_settings_file(text, tmp_path):
    (tmp_path / "a.yml").write_text(text)
    with pytest.raises(WeightsError, match=r"a\.yml is not"):
        paddle_config.alphabet(tmp_path / "a.yml")


def test_a_strip_with_too_few_frames_is_read_again_wider_whatever_else_is_read():
    widths = []

    def thirty_letters(batch):
        widths.append(batch.shape[2])
        best = np.zeros((len(batch), batch.shape[2] // STRIDE), int)
        best[:, np.linspace(0, best.shape[1] - 2, 30).astype(int)] = np.arange(30) % 2 + 1
        return [best, np.ones(best.shape), np.zeros(best.shape), np.array([5])]

    engine = SimpleNamespace(batch_size=4, streams=1)
    recogniser = CtcRecogniser(thirty_letters, ["", "a", "b", "字", " "], engine, PUBLISHED)
    image, band = np.zeros((60, 400, 3), np.uint8), Band.around(np.array([[10.0, 30], [290, 30]]), 30)
    (alone,) = recogniser.read(image, [band])
    assert (alone.text, recogniser.scripts) == ("ab" * 15, {"Latn", "Hani"})
    assert widths[0] / STRIDE < 1.5 * 30 <= widths[1] / STRIDE
    assert recogniser.read(image, [band] * 40) == [alone] * 40
