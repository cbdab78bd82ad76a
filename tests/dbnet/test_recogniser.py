"""The CTC recogniser, without its network."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrcli.geometry.band import Band
from ocrcli.lines.line import Line
from ocrcli.lines.words import as_region
from ocrcli.plugin import Detection, Reading
from ocrcli_dbnet.preprocessing import PUBLISHED, STRIDE
from ocrcli_dbnet.recogniser import OVERLAP, CtcRecogniser, as_they_look, join_windows

pytestmark = pytest.mark.fast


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


def test_a_strip_with_too_few_frames_is_read_again_wider_whatever_else_is_read():
    widths = []

    def thirty_letters(batch):
        widths.append(batch.shape[2])
        best = np.zeros((len(batch), batch.shape[2] // STRIDE), int)
        best[:, np.linspace(0, best.shape[1] - 2, 30).astype(int)] = np.arange(30) % 2 + 1
        return [best, np.ones(best.shape), np.zeros(best.shape), np.array([5])]

    engine = SimpleNamespace(batch_size=4, streams=1, device="cpu")
    recogniser = CtcRecogniser(thirty_letters, ["", "a", "b", "字", " "], engine, PUBLISHED)
    image, band = np.zeros((60, 400, 3), np.uint8), Band.around(np.array([[10.0, 30], [290, 30]]), 30)
    (alone,) = recogniser.read(image, [band])
    assert (alone.text, recogniser.scripts) == ("ab" * 15, {"Latn", "Hani"})
    assert widths[0] / STRIDE < 1.5 * 30 <= widths[1] / STRIDE
    assert recogniser.read(image, [band] * 40) == [alone] * 40
