"""How the reader and the scout are trained, on the same rows of strips."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from ocrcli.nn.rows import STEP
from ocrcli.plugin import Weights
from ocrcli.training.contract import Arrays, Batch, Recipe, Trained, Trainer, trained_state
from ocrcli.training.lines import Strip
from ocrcli.training.material import Material
from ocrcli.training.plan import Plan
from ocrcli.training.rows import drawn_batches, strip_arrays, strips_loss
from ocrcli.weights.description import read_description
from ocrcli.writing.scripts import UNKNOWN
from ocrcli_scripts.loading import DESCRIPTION, classes_of
from ocrcli_scripts.network import Networks
from ocrcli_scripts.settings import SCRIPTS, Settings
from ocrcli_scripts.shading import sometimes_shaded

# `batch` counts rows of `crop` pixels.
MINI = Recipe(
    Settings(),
    Plan(20_000, 8, 1024, (15, 56), 0.002, "muon", 0.05, "linear", 300, synthetic=0.965, documents=0.82),
)
NEVER = -1e4  # a logit; with infinity, an empty rest would have no gradient
IGNORED = -100  # cross_entropy's own
_SCRIPT_IDS = {script: index for index, script in enumerate(SCRIPTS)}


class ScriptsTrainer(Trainer):
    recipes: ClassVar = {"mini": MINI}
    by_line = True
    class_tensors = ("reader.classify.",)
    settings: Settings

    @classmethod
    def has_line_reader(cls, settings: Settings) -> bool:
        return True

    @classmethod
    def open(cls, weights: Weights) -> Trained:
        state = trained_state(weights)
        settings, alphabet = read_description(weights.file(DESCRIPTION), Settings)
        return Trained(Recipe(settings, MINI.plan), alphabet, state)

    def classes(self) -> Sequence[str]:
        return classes_of(self.alphabet)

    def network(self) -> nn.Module:
        return Networks(self.settings, len(self.classes()))

    def batches(self, material: Material, rng: Generator, count: int) -> list[Arrays]:
        rows, width = self.plan.batch, self.plan.crop
        batches = []
        for drawn in drawn_batches(material, rng, count, rows, width):
            placed = [(row, first, sometimes_shaded(rng, strip)) for row, first, strip in drawn]
            scripts = np.full((rows, width // STEP), IGNORED)
            for row, first, strip in placed:
                own = _script_ids(strip)
                scripts[row, first // STEP :][: len(own)] = own
            batches.append(strip_arrays(placed, rows, width, self.classes()) | {"scripts": scripts})
        return batches

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        assert isinstance(network, Networks)
        characters, named = network.reader.characters_and_scripts(batch["rows"])
        scouted = network.scout.logits(F.avg_pool2d(batch["rows"].float(), 2).ceil())
        return {
            "reader's scripts": _script_loss(named, batch),
            "scout": _script_loss(scouted, batch),
            "ctc": strips_loss(*among_those_present(characters, batch, self.classes())),
        }


def among_those_present(
    logits: Tensor, batch: Batch, classes: Sequence[str]
) -> tuple[Tensor, Batch, list[str]]:
    """Merges the classes that no label of the batch has into one. The loss is the same, and far cheaper."""
    names = {classes[index] for index in batch["ids"].flatten().tolist()}
    # A caseless label is also met by the small letters. The blank is among the ids, as their padding.
    is_kept = torch.tensor([name in names or name.upper() in names for name in classes], device=logits.device)
    logits = logits.float()
    rest = logits.masked_fill(is_kept, NEVER).logsumexp(dim=-1, keepdim=True)
    kept = is_kept.nonzero()[:, 0]
    merged = torch.cat([logits.index_select(-1, kept), rest], dim=-1)
    ids = is_kept.cumsum(0)[batch["ids"]] - 1
    return merged, {**batch, "ids": ids}, [*(classes[index] for index in kept.tolist()), "the rest"]


def _script_ids(strip: Strip) -> list[int]:
    middles = np.arange(0, strip.width, STEP) + STEP / 2
    parts = strip.starts.searchsorted(middles, side="right") - 1
    return [_SCRIPT_IDS.get(strip.scripts[part], _SCRIPT_IDS[UNKNOWN]) for part in parts]


def _script_loss(logits: Tensor, batch: Batch) -> Tensor:
    return F.cross_entropy(logits.float().flatten(0, 1), batch["scripts"].flatten(), ignore_index=IGNORED)
