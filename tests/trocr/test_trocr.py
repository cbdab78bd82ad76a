"""The plugin on a tiny network with seeded weights, and on the real one from the Hub.

Transformers is imported within the tests, since the Hub's client must not read the user's environment.
"""

import json
import re
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from ocrcli.geometry.band import Band
from ocrcli.plugin import Task, Weights
from ocrcli_trocr import plugin
from support import WITH_PROGRESS_BARS, generation_of, ocr, shared, written

GENERATE = "ocrcli.models.pretrained.Generator.generate"
TOKENS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "He", "Ġsaid", "Ġ,", "Ġ(", "Ġcaf", "Ã", "©", "Ġ)", "Ġ."]
PAGE = np.array(written(["Some handwriting", "and more of it"]))
CPU = SimpleNamespace(device="cpu")


def band(length, top=45):
    return Band.around(np.array([[30.0, top], [30.0 + length, top]]), 30.0)


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    from transformers import TrOCRConfig, VisionEncoderDecoderConfig, VisionEncoderDecoderModel, ViTConfig

    folder = tmp_path_factory.mktemp("trocr")
    torch.manual_seed(0)
    encoder = ViTConfig(
        image_size=384,
        patch_size=96,
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
    )
    decoder = TrOCRConfig(
        vocab_size=len(TOKENS),
        d_model=8,
        decoder_layers=1,
        decoder_attention_heads=1,
        decoder_ffn_dim=8,
        init_std=1.0,
    )
    network = VisionEncoderDecoderModel(
        VisionEncoderDecoderConfig.from_encoder_decoder_configs(encoder, decoder)
    )
    network.generation_config.update(decoder_start_token_id=2, eos_token_id=2, pad_token_id=1)
    network.save_pretrained(folder)
    (folder / "vocab.json").write_text(json.dumps({token: at for at, token in enumerate(TOKENS)}))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    return Weights({path.name: path for path in folder.iterdir()}, {}, {"exact": True})


@pytest.fixture(scope="module")
def trocr(weights):
    return plugin.load(weights, Task.SPOT, CPU)


def test_generation_is_bounded_and_a_row_does_not_depend_on_its_batch(weights):
    from transformers import VisionEncoderDecoderModel

    from ocrcli.models.pretrained import Generator

    generator = Generator(VisionEncoderDecoderModel, weights, CPU)
    pixels = torch.randn(3, 3, 384, 384, generator=torch.Generator().manual_seed(0))
    together = generator.generate({"pixel_values": pixels}, 6)
    (alone,) = generator.generate({"pixel_values": pixels[2:]}, 6)
    assert alone.tokens == together[2].tokens and alone.scores == pytest.approx(together[2].scores, abs=1e-4)
    assert all(
        len(each.scores) == len(each.tokens) <= 6 and each.ended == (len(each.tokens) < 6)
        for each in together
    )


def test_lines_are_read_in_batches_and_answered_in_their_order(trocr, monkeypatch):
    sizes = []

    def generate(_, inputs, most_tokens):
        sizes.append(len(inputs["pixel_values"]))
        return [generation_of([6 if each.min() < 0 else 5], [0.9], True) for each in inputs["pixel_values"]]

    monkeypatch.setattr(GENERATE, generate)
    bands = [band(200), *(band(100, top=0) for _ in range(8))]
    assert [each.text for each in trocr.read(PAGE, bands)] == ["said"] + ["He"] * 8
    assert sizes == [8, 1]


def test_punctuation_is_closed_up_and_each_letter_has_its_tokens_score(trocr, monkeypatch):
    generation = generation_of([0, *range(5, 14)], [1, 0.5, *[0.9] * 8], True)
    monkeypatch.setattr(GENERATE, lambda *_: [generation])
    (reading,) = trocr.read(PAGE, [band(200)])
    assert reading.text == "He said, (café)."
    assert reading.scores == (0.5, 0.5, *[0.9] * 14)


@pytest.mark.parametrize(
    ("text", "closed"), [('a " b c " d', 'a "b c" d'), ('" a', '"a'), ('a "', 'a"'), ('a " b', 'a " b')]
)
def test_quotation_marks_are_closed_up_where_their_side_is_known(text, closed):
    from ocrcli_trocr.recogniser import loose_spaces

    assert "".join(each for at, each in enumerate(text) if at not in loose_spaces(text)) == closed


def test_a_loop_reads_as_nothing(trocr, monkeypatch):
    monkeypatch.setattr(GENERATE, lambda _, __, most: [generation_of([5] * most, [1] * most, False)])
    assert trocr.read(PAGE, [band(200)])[0].text == ""


@pytest.mark.hub
def test_the_real_handwriting_model_is_fetched_and_mends_a_page(tmp_path):
    page = shared("sets/real/handwriting/images/iam-00005.jpg")
    options = "-m", "auto:mini", "--recogniser", "trocr:handwritten", "-f", "text", "--threads", 1
    env = {"HF_HUB_OFFLINE": None, "HF_HOME": tmp_path} | WITH_PROGRESS_BARS
    run = ocr("spot", page, *options, env=env, timeout=3600)
    assert re.search(r"model\.safetensors: +\d+%", run.stderr)
    assert "by paralleling the last days of the" in run.stdout
