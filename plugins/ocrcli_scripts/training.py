"""How the reader and the scout are trained, on the same rows of strips."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from ocrcli.errors import UsageError
from ocrcli.nn.levels import levelled
from ocrcli.nn.state import read_state
from ocrcli.plugin import Weights
from ocrcli.training.contract import Arrays, Batch, Recipe, Trained, Trainer
from ocrcli.training.ctc import ctc_loss
from ocrcli.training.lines import Strip, real_strips, synthetic_strips
from ocrcli.training.material import Material
from ocrcli.training.plan import Plan
from ocrcli.weights.description import STATE, read_description
from ocrcli.writing.scripts import UNKNOWN
from ocrcli_scripts.loading import DESCRIPTION, classes_of
from ocrcli_scripts.network import Networks
from ocrcli_scripts.rows import HEIGHT, STEP, packed, room_for
from ocrcli_scripts.settings import SCRIPTS, Settings

# `batch` counts rows of `crop` pixels.
MINI = Recipe(
    Settings(),
    Plan(20_000, 8, 1024, (15, 56), 0.002, "muon", 0.05, "linear", 300, synthetic=0.965, documents=0.82),
)
IGNORED = -100  # cross_entropy's own
FULL = 1.02  # of the rows' width is drawn, since a row's last gap is free
_SCRIPT_IDS = {script: index for index, script in enumerate(SCRIPTS)}


class ScriptsTrainer(Trainer):
    recipes: ClassVar = {"mini": MINI}
    by_line = True
    class_tensors = ("reader.classify.",)
    settings: Settings

    @classmethod
    def open(cls, weights: Weights) -> Trained:
        if STATE not in weights.files:
            raise UsageError(
                "These weights are ONNX, which can't be trained.",
                "Fine-tune scripts:mini or a folder from `ocr train`, or start anew with --recipe.",
            )
        settings, alphabet = read_description(weights.file(DESCRIPTION), Settings)
        return Trained(Recipe(settings, MINI.plan), alphabet, read_state(weights.file(STATE)))

    def classes(self) -> Sequence[str]:
        return classes_of(self.alphabet)

    def network(self) -> nn.Module:
        return Networks(self.settings, len(self.classes()))

    def batches(self, material: Material, rng: Generator, count: int) -> list[Arrays]:
        return [self._batch(material, rng) for _ in range(count)]

    def _batch(self, material: Material, rng: Generator) -> Arrays:
        size, width = self.plan.batch, self.plan.crop
        real = sum(not material.is_synthetic(rng) for _ in range(size))
        rows = self._rows(synthetic_strips(material, rng, HEIGHT, width), size - real)
        rows += self._rows(real_strips(material, rng, HEIGHT, width), real)
        ids = {character: index for index, character in enumerate(self.classes())}
        pixels = np.zeros((size, HEIGHT, width), np.uint8)
        scripts = np.full((size, width // STEP), IGNORED)
        texts = {}
        for index, row in enumerate(rows):
            for first, strip in row:
                pixels[index, :, first:][:, : strip.pixels.shape[1]] = levelled(strip.pixels)
                own = _script_ids(strip)
                scripts[index, first // STEP :][: len(own)] = own
            # A row is one text to CTC. The gaps keep each strip's characters within it.
            if all(strip.text is not None for _, strip in row):
                texts[index] = [ids[character] for _, strip in row for character in strip.text or ""]
        padded = np.zeros((len(texts), max(map(len, texts.values()), default=0) + 1), np.int64)
        for line, text in zip(padded, texts.values(), strict=True):
            line[: len(text)] = text
        return {"rows": pixels, "scripts": scripts, "taught": np.array(list(texts), np.int64), "ids": padded}

    def _rows(self, source: Iterator[Strip], count: int) -> list[list[tuple[int, Strip]]]:
        """Each with its strips from left to right, and their first columns."""
        strips, left = [], FULL * count * self.plan.crop
        while left > 0:
            strips.append(next(source))
            left -= room_for(strips[-1].pixels.shape[1])
        rows: list[list[tuple[int, Strip]]] = [[] for _ in range(count)]
        places = packed([strip.pixels.shape[1] for strip in strips], self.plan.crop)
        for (row, first), index in sorted(zip(places, range(len(strips)), strict=True)):
            if row < count:
                rows[row].append((first, strips[index]))
        return rows

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        assert isinstance(network, Networks)
        rows, taught = batch["rows"], batch["taught"]
        characters, named = network.reader.logits(rows)
        scouted = network.scout.logits(F.avg_pool2d(rows.float(), 2).ceil())
        losses = {"reader's scripts": _script_loss(named, batch), "scout": _script_loss(scouted, batch)}
        if len(taught):
            frames = torch.full_like(taught, characters.shape[1])
            own = characters[taught].float().log_softmax(dim=-1)
            losses["ctc"] = ctc_loss(own, frames, batch["ids"], torch.tensor(False), self.classes(), blank=0)
        return losses


def _script_ids(strip: Strip) -> list[int]:
    middles = np.arange(0, strip.pixels.shape[1], STEP) + STEP / 2
    parts = strip.starts.searchsorted(middles, side="right") - 1
    return [_SCRIPT_IDS.get(strip.scripts[part], _SCRIPT_IDS[UNKNOWN]) for part in parts]


def _script_loss(logits: Tensor, batch: Batch) -> Tensor:
    return F.cross_entropy(logits.float().flatten(0, 1), batch["scripts"].flatten(), ignore_index=IGNORED)
