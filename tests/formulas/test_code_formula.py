"""The plugin on a tiny network with seeded weights.

Transformers is imported within the tests, since the Hub's client must not read the user's environment.
"""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

from ocrcli.plugin import Task, Weights
from ocrcli_formulas import plugin
from support import generation_of, written

GENERATE = "ocrcli.models.pretrained.Generator.generate"
TOKENS = ["?", "<image>", "<end_of_utterance>", "x", "y"]
SHORT, LONG = (np.array(written([text], at=(0, 0))) for text in ("x = y", "x + y = " * 12))


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    from tokenizers import Tokenizer, models
    from transformers import Idefics3Config, Idefics3ForConditionalGeneration

    folder = tmp_path_factory.mktemp("formulas")
    torch.manual_seed(0)
    tiny = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = Idefics3Config(
        vision_config=tiny | {"image_size": 512, "patch_size": 32},
        text_config=tiny | {"vocab_size": len(TOKENS), "num_key_value_heads": 1, "pad_token_id": 0},
        image_token_id=1,
        pad_token_id=0,
    )
    network = Idefics3ForConditionalGeneration(config)
    network.generation_config.update(eos_token_id=2, pad_token_id=0)
    network.save_pretrained(folder)
    tokenizer = Tokenizer(models.WordLevel({token: at for at, token in enumerate(TOKENS)}, "?"))
    tokenizer.add_special_tokens(TOKENS[1:3])
    tokenizer.save(str(folder / "tokenizer.json"))
    weights = Weights({path.name: path for path in folder.iterdir()}, {}, {})
    return plugin.load(weights, Task.SPOT, SimpleNamespace(device="cpu"))


def test_an_untrained_network_takes_the_tiles_and_is_not_believed(reader, monkeypatch):
    monkeypatch.setattr("ocrcli_formulas.reader.MOST_TOKENS", 8)
    assert reader.read([SHORT, LONG]) == [None, None]


def test_only_a_long_formula_is_tiled_and_answers_keep_their_order(reader, monkeypatch):
    shapes = []

    def generate(_, inputs, most_tokens):
        count, tiles = inputs["pixel_values"].shape[:2]
        shapes.append((count, tiles))
        return [generation_of([3 if tiles == 1 else 4], [1], True)] * count

    monkeypatch.setattr(GENERATE, generate)
    assert reader.read([SHORT, LONG, SHORT]) == ["x", "y", "x"]
    assert shapes == [(2, 1), (1, 5)]


@pytest.mark.parametrize("generation", [generation_of([3], [1], False), generation_of([3], [0.9], True)])
def test_an_endless_or_unsure_answer_is_dropped(reader, monkeypatch, generation):
    monkeypatch.setattr(GENERATE, lambda *_: [generation])
    assert reader.read([SHORT]) == [None]


@pytest.mark.parametrize(
    ("answer", "latex"),
    [
        (r"<loc_0><loc_500>\sin x ^ { 1 0 } \ y</formula>", r"\sin x^{10}\ y"),
        (r"x \text {for all } y", r"x\text {for all }y"),
        (r"\begin{matrix} 0 & 0 \\ 0 & 0 \end{matrix} \\", r"\begin{matrix}0&0\\ 0&0\end{matrix}"),
        (r"a & = b \\ & = c", r"\begin{aligned}a&=b\\ &=c\end{aligned}"),
        (r"a = b \\ a = b \\", None),
    ],
)
def test_tidied(answer, latex):
    from ocrcli_formulas.reader import tidied

    assert tidied(answer) == latex
