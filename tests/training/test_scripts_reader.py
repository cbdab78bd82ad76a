"""What the reader of scripts learns from, and its loss."""

import numpy as np
import pytest
import torch

from ocrcli.training.lines import Strip
from ocrcli.training.rows import strip_arrays, strips_loss
from ocrcli.training.synthetic.habits import Habits, footnote_marks
from ocrcli.training.synthetic.prose import Prose
from ocrcli.weights.description import ASCII
from ocrcli.writing.shaping import typeface
from ocrcli_scripts.loading import classes_of
from ocrcli_scripts.shading import sometimes_shaded
from ocrcli_scripts.training import among_those_present
from support import noto


def strip_of(text, script="Latn", caseless=False):
    pixels = np.full((48, 96), 250, np.uint8)
    pixels[20:28] = 10
    return Strip(pixels, text, np.zeros(1), [script], caseless)


def lines_of(text, alphabet):
    prose, rng = Prose([text], ASCII + alphabet), np.random.default_rng(0)
    return [" ".join(prose.line(rng, prose.texts[0], 20)) for _ in range(100)]


@pytest.mark.parametrize("alphabet", [ASCII, "ABab"])
def test_merging_the_absent_classes_changes_neither_the_loss_nor_its_gradient(alphabet):
    classes, placed = classes_of(alphabet), [(0, 0, strip_of("aab")), (1, 0, strip_of("BA", caseless=True))]
    batch = {name: torch.from_numpy(each) for name, each in strip_arrays(placed, 2, 128, classes).items()}
    logits = torch.randn(2, 32, len(classes), generator=torch.Generator().manual_seed(0), requires_grad=True)
    fewer = among_those_present(logits, batch, classes)
    assert fewer[2][:-1] == ["", *"ABab"]
    whole, merged = strips_loss(logits, batch, classes), strips_loss(*fewer)
    torch.testing.assert_close(merged, whole)
    torch.testing.assert_close(torch.autograd.grad(merged, logits), torch.autograd.grad(whole, logits))


def test_only_latin_strips_are_shaded():
    rng = np.random.default_rng(0)
    latin, han = (
        min(sometimes_shaded(rng, strip_of("a", script)).pixels[:16].mean() for _ in range(60))
        for script in ("Latn", "Hani")
    )
    assert latin < 220 < han == 250


def test_only_greek_gets_cursive_forms():
    rng, face = np.random.default_rng(0), typeface(noto("Sans"))
    greek, cyrillic = ([Habits.of(rng, script, face).forms for _ in range(40)] for script in ("Grek", "Cyrl"))
    assert {forms.get("θ") for forms in greek} == {None, "ϑ"} and not any(cyrillic)


def test_latin_words_do_not_lie_in_a_column():
    assert Habits(is_column=True).lying("年の3D。") == {0, 1, 4}
    assert not Habits().lying("年の")


def test_a_footnotes_mark_has_arabic_digits():
    assert footnote_marks("باب(١٢) f(1)") == [3, 4, 5, 6]


def test_greek_capitals_lose_their_accents_and_breathings():
    lines = "".join(lines_of("ἄρχῃ τῶν θεῶν " * 20, ""))
    assert "ΑΡΧΗ ΤΩΝ" in lines and "ἄρχῃ τῶν" in lines


def test_a_wide_stop_has_no_space_beside_it():
    lines = "\n".join(lines_of("你好。\n再见，\n" * 20, ""))
    assert "。再" in lines and "。 " not in lines
