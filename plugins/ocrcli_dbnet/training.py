"""How the detector and the reader are trained, side by side."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np
from numpy.random import Generator
from torch import Tensor, nn

from ocrcli.arrays import Array
from ocrcli.plugin import Weights
from ocrcli.training.augment import recoloured
from ocrcli.training.chance import one_of
from ocrcli.training.contract import Arrays, Batch, Recipe, State, Trained, Trainer, trained_state
from ocrcli.training.material import Material
from ocrcli.training.plan import Plan
from ocrcli.training.rows import drawn_batches, strip_arrays, strips_loss
from ocrcli.weights.description import read_description
from ocrcli_dbnet.loading import DESCRIPTION, classes_of
from ocrcli_dbnet.losses import db_losses, kernel_losses, trait_losses
from ocrcli_dbnet.network import DbNetwork
from ocrcli_dbnet.page_network import PageNetwork
from ocrcli_dbnet.settings import Settings
from ocrcli_dbnet.stages import Networks
from ocrcli_dbnet.strips import ROW, draw_strips, packed
from ocrcli_dbnet.targets import target_maps, trait_maps, turned_traits, weighted_kernels

LINE_ROW = 2 * ROW  # pixels, which hold a line of 150 characters
PAPER = Recipe(
    Settings(0.5, 0.5, deformable=True, reader_channels=160, reader_blocks=6),
    Plan(100_000, 16, 640, (10, 120), 0.007, "sgd", 1e-4, "poly"),
)
MINI = Recipe(
    Settings(
        0.45,
        0.5,
        zoom=1.15,
        tallest=48,
        leniency=0.1,
        backbone="page",
        channels=32,
        shrink_ratio=0.65,
        reader_channels=160,
        reader_blocks=6,
        dice=True,
        strips=4,
    ),
    Plan(11_000, 3, 256, (9, 56), 0.003, "muon", 0.05, "linear", warm_up=420, synthetic=0.65),
)


class DbNetTrainer(Trainer):
    recipes: ClassVar = {
        "mini": MINI,
        "resnet18": PAPER,
        "resnet50": replace(PAPER, settings=replace(PAPER.settings, backbone="resnet50")),
    }
    by_line = True
    class_tensors = ("recogniser.classify.", "recogniser.shortcut.")
    settings: Settings

    @classmethod
    def has_line_reader(cls, settings: Settings) -> bool:
        return settings.reader_blocks > 0

    @classmethod
    def open(cls, weights: Weights) -> Trained:
        state = trained_state(weights)
        settings, alphabet = read_description(weights.file(DESCRIPTION), Settings)
        plan = (MINI if settings.backbone in ("page", "light") else PAPER).plan
        return Trained(Recipe(settings, plan), alphabet, state)

    def classes(self) -> Sequence[str]:
        return classes_of(self.alphabet)

    def network(self) -> nn.Module:
        return Networks(self.settings, len(self.classes()))

    def load_backbone(self, network: nn.Module, imagenet: State) -> None:
        assert isinstance(network, Networks) and isinstance(network.detector, DbNetwork)
        network.detector.backbone.load_imagenet(imagenet)

    def batches(self, material: Material, rng: Generator, count: int) -> list[Arrays]:
        batches = (
            [{} for _ in range(count)]
            if self.plan.detector_only
            else self._reader_batches(material, rng, count)
        )
        if self.plan.reader_only:
            return batches
        if self.settings.backbone == "page":
            return [
                own | views
                for own, views in zip(batches, self._page_batches(material, rng, count), strict=True)
            ]
        for arrays in batches:
            scenes = [material.crop(rng) for _ in range(self.plan.batch)]
            arrays["images"] = np.stack([scene.pixels for scene in scenes])
            arrays["maps"] = np.stack([target_maps(scene, self.settings.shrink_ratio) for scene in scenes])
        return batches

    def _page_batches(self, material: Material, rng: Generator, count: int) -> Iterator[Arrays]:
        """Drawing costs more than learning, so each picture is shown twice: upright, and turned."""
        views: list[tuple[Array, Array, Array]] = []
        while len(views) < count * self.plan.batch:
            scene = material.page(rng)
            kernels, traits = weighted_kernels(scene, self.settings.shrink_ratio), trait_maps(scene)
            turns = one_of(rng, (1, 2, 2, 3))
            turned = recoloured(rng, np.rot90(scene.pixels, turns).copy())
            views += [
                (scene.pixels, kernels, traits),
                (turned, np.rot90(kernels, turns, (1, 2)), turned_traits(traits, turns)),
            ]
        for chosen in rng.permutation(count * self.plan.batch).reshape(count, -1):
            stacks = map(np.stack, zip(*(views[index] for index in chosen), strict=True))
            yield dict(zip(("images", "maps", "traits"), stacks, strict=True))

    def _reader_batches(self, material: Material, rng: Generator, count: int) -> list[Arrays]:
        width = self.plan.batch * self.settings.strips * ROW
        if self.settings.reader_blocks:
            rows = math.ceil(width / LINE_ROW)
            drawn = drawn_batches(material, rng, count, rows, LINE_ROW)
            return [strip_arrays(placed, rows, LINE_ROW, self.classes()) for placed in drawn]
        strips = draw_strips(material, rng, count * width)
        ids = {character: index for index, character in enumerate(self.classes())}
        return [packed(own, ids) if (own := strips[index::count]) else {} for index in range(count)]

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        assert isinstance(network, Networks)
        losses, detector = {}, network.detector
        if "images" in batch and isinstance(detector, PageNetwork):
            kernels, traits = detector.logits(batch["images"])
            losses = kernel_losses(kernels, batch["maps"]) | trait_losses(traits, batch["traits"])
        elif "images" in batch and isinstance(detector, DbNetwork):
            features = detector.features(batch["images"])
            maps = detector.probability(features), detector.threshold(features)
            losses = db_losses(*maps, batch["maps"], dice=self.settings.dice)
        if "rows" in batch:
            losses["ctc"] = strips_loss(network.recogniser.logits(batch["rows"]), batch, self.classes())
        return losses
