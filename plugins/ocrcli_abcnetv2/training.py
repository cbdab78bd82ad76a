"""How ABCNet is trained: its recipes, its batches, and adaptive end-to-end training."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import ClassVar

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from ocrcli.arrays import Array
from ocrcli.errors import UsageError
from ocrcli.plugin import Weights
from ocrcli.training.backbones import IMAGENET_STD
from ocrcli.training.contract import Arrays, Batch, Recipe, State, Trained, Trainer, trained_state
from ocrcli.training.ctc import capitals_of, ctc_loss
from ocrcli.training.material import Material
from ocrcli.training.plan import Plan
from ocrcli.training.scene import Mark, Scene
from ocrcli_abcnetv2 import loading, pooling
from ocrcli_abcnetv2.checkpoint import load_checkpoint
from ocrcli_abcnetv2.instances import MEAN_BGR, find_instances
from ocrcli_abcnetv2.losses import attention_loss, detection_losses
from ocrcli_abcnetv2.network import build_network
from ocrcli_abcnetv2.settings import Settings
from ocrcli_abcnetv2.strips import ALONG, LONGEST, band_of, strips_of
from ocrcli_abcnetv2.targets import cell_targets, curve_of

DETECTION_THRESHOLD = 0.7  # for the detections that the recogniser learns from too
LEAST_HEIGHT = 7  # pixels
MOST_TEXTS = 64  # for each picture; bounds the recogniser's memory
BOW = 0.12  # in heights: how far a found curve's middle strays
UPSIDE_DOWN = 0.06  # the share of the word reader's words that are shown upside down
SYMMETRIC = set("abdhilmnopqsuwxz0125689.,-'")  # upside down, each can pass for a character

PAPER = Recipe(
    Settings(1000, 1824, 0.5, 0.5, 0.5, pool=(8, 32), steps=25, classes=0, backbone="resnet50"),
    Plan(260_000, 8, 768, (12, 160), 0.01, "sgd", 1e-4, "steps", documents=0.1, curved=0.4),
)
MINI = Recipe(
    Settings(
        min_size=768,
        max_size=1440,
        threshold=0.3,
        min_score=0.4,
        min_text_score=0.85,
        zooms=(1, 0.5, 0.25),
        nms=0.5,
        pool=(8, 32),
        steps=24,
        classes=0,
        backbone="light",
        levels=(3, 5),
        channels=48,
        passes=1,
        head_depth=2,
        head_groups=0,
        coordconv_depth=1,
        pixels=True,
        encoder_depth=1,
        encoder_channels=96,
        decoder="ctc",
        curve_beta=0.1,
        jitter=0.07,
        reader_blocks=6,
        spelling=True,
        cuts_long_words=True,
    ),
    Plan(
        17_000,
        4,
        256,
        (11, 60),
        0.003,
        "muon",
        0.05,
        "linear",
        warm_up=510,
        synthetic=0.75,
        documents=0.1,
        curved=0.4,
    ),
)


class AbcNetTrainer(Trainer):
    recipes: ClassVar = {"mini": MINI, "resnet50": PAPER}
    by_line = False
    class_tensors = ("decoder.embedding.", "decoder.classify.", "ctc.", "reader.classify.")
    settings: Settings

    def __init__(self, settings: Settings, alphabet: str, plan: Plan) -> None:
        super().__init__(replace(settings, classes=len(alphabet) + 2), alphabet, plan)
        if plan.batch == 1 and plan.crop <= 1 << settings.levels[1]:
            raise UsageError("One crop this small leaves batch norm a single value.", "Raise batch or crop.")
        self._end = len(alphabet) + 1
        self._ids = {character: index for index, character in enumerate(alphabet)}

    @classmethod
    def open(cls, weights: Weights) -> Trained:
        settings, alphabet = loading.described(weights)
        if loading.CHECKPOINT in weights.files:
            network = build_network(settings)
            load_checkpoint(network, weights.file(loading.CHECKPOINT), None)
            state = network.state_dict()
        else:
            state = trained_state(weights)
        plan = (MINI if settings.backbone == "light" else PAPER).plan
        return Trained(Recipe(settings, plan), alphabet, state)

    def classes(self) -> Sequence[str]:
        return [*self.alphabet, "unknown", "end"]

    def network(self) -> nn.Module:
        return build_network(self.settings)

    def load_backbone(self, network: nn.Module, imagenet: State) -> None:
        # Our input is BGR, and is not divided by its deviation.
        stem = (imagenet["conv1.weight"] / torch.tensor(IMAGENET_STD)[:, None, None]).flip(1)
        assert isinstance(network, nn.ModuleDict)
        network["detector"].backbone.load_imagenet(imagenet | {"conv1.weight": stem})  # type: ignore[union-attr,operator]

    def prepare(self, network: nn.Module) -> None:
        network.train()
        if self.settings.backbone == "light":
            return
        # Batches are too small for a pretrained ResNet's norms.
        for name, module in network.get_submodule("detector.backbone").named_modules():
            if name in ("stem", "stages.0") or name.endswith(".norm"):
                module.eval().requires_grad_(False)

    def batches(self, material: Material, rng: Generator, count: int) -> list[Arrays]:
        batches = []
        for _ in range(count):
            scenes = [material.crop(rng) for _ in range(self.plan.batch)]
            batch = self._batch(scenes, rng)
            batches.append(
                {**batch, **self._words(scenes, material, rng)} if self.settings.reader_blocks else batch
            )
        return batches

    def _words(self, scenes: Sequence[Scene], material: Material, rng: Generator) -> Arrays:
        """The word reader's strips, from the batch and more pictures, with errors like the detector's."""
        marks: list[Mark] = []
        strips, wanted = [], self.settings.reader_words
        for scene in chain(scenes, (material.crop(rng) for _ in range(wanted // 4))):
            legible = (mark for mark in scene.marks if self._is_legible(mark, scene))
            # Most words are short and small, and those teach least.
            own = [m for m in legible if rng.random() < len(m.text or "") / 4 * min(m.band.height / 14, 1)]
            own = own[: wanted - len(marks)]
            own = [self._as_found(mark, rng) for mark in own]
            strips.append(strips_of(scene.pixels, [mark.band for mark in own]))
            if len(marks := marks + own) == wanted:
                break
        return {
            "strips": np.concatenate(strips),
            "strip_ids": self._ids_of(marks),
            "strip_caseless": np.array([mark.caseless for mark in marks], bool),
        }

    def _as_found(self, mark: Mark, rng: Generator) -> Mark:
        """Jitters and bends the band, and moves its ends. A few are flipped, and labelled as empty."""
        height = mark.band.height
        curve = curve_of(mark.band) + self._shake(rng, height * rng.uniform(0.3, 1.7, 1))[0]
        curve[[1, 2, 5, 6]] += rng.normal(0, BOW * min(height, mark.band.length / 4), 2)
        band = band_of(curve)
        before, after = rng.triangular(-ALONG, 0, ALONG / 2, 2) * min(height / band.length, 0.5)
        band = band.section(-before, 1 + after)
        if rng.random() < UPSIDE_DOWN and len(set((mark.text or "").lower()) - SYMMETRIC) > 1:
            return Mark(band.flipped(), "")
        return replace(mark, band=band)

    def _is_legible(self, mark: Mark, scene: Scene) -> bool:
        fits = (
            0 < len(mark.text or "") <= min(self.settings.steps, LONGEST) and mark.band.height >= LEAST_HEIGHT
        )
        return fits and not mark.ignore and mark.is_within(*scene.pixels.shape[1::-1])

    def _ids_of(self, marks: Sequence[Mark]) -> Array:
        ids = np.full((len(marks), self.settings.steps), self._end)
        for row, mark in zip(ids, marks, strict=True):
            if mark.text and len(mark.text) <= len(row):
                row[: len(mark.text)] = [self._ids[character] for character in mark.text]
        return ids

    def _batch(self, scenes: Sequence[Scene], rng: Generator) -> Arrays:
        height, width = scenes[0].pixels.shape[:2]
        marks = [mark for scene in scenes for mark in scene.marks]
        image_index = np.repeat(np.arange(len(scenes)), [len(scene.marks) for scene in scenes])
        curves = np.reshape([curve_of(mark.band) for mark in marks], (-1, 8, 2))
        outlines = (np.vstack([mark.band.top, mark.band.bottom]) for mark in marks)
        boxes = np.reshape([(points.min(axis=0), points.max(axis=0)) for points in outlines], (-1, 2, 2))
        heights = np.array([mark.band.height for mark in marks])
        ignored = (heights < LEAST_HEIGHT) | np.array(
            [m.ignore or not m.is_within(width, height) for m in marks], bool
        )
        owners, targets = zip(
            *(
                cell_targets(
                    height, width, self.settings.levels[1] - 2, boxes[own], curves[own], ignored[own]
                )
                for own in image_index == np.arange(len(scenes))[:, None]
            ),
            strict=True,
        )
        ids = self._ids_of(marks)
        return {
            "images": np.stack([scene.pixels for scene in scenes]),
            "owners": np.stack(owners),
            "targets": np.vstack(targets),
            "curves": curves.astype(np.float32),
            "shaken": (curves + self._shake(rng, heights)).astype(np.float32),
            "image_index": image_index,
            "ids": ids,
            "readable": ~ignored & (ids[:, 0] != self._end),
            "caseless": np.array([mark.caseless for mark in marks], bool),
        }

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        assert isinstance(network, nn.ModuleDict)
        images = batch["images"].flip(-1) - torch.from_numpy(MEAN_BGR).to(batch["images"].device)
        images = images.permute(0, 3, 1, 2)
        outputs = network["detector"](images)
        losses = detection_losses(outputs[3:], batch["owners"], batch["targets"], self.settings.curve_beta)
        if len(batch.get("strips", ())):
            losses["reader"] = self._ctc(
                network["reader"](batch["strips"]), batch["strip_ids"], batch["strip_caseless"]
            )
        curves, labels = self._curves_to_read(outputs[3:], batch)
        if not len(labels):
            return losses
        encoded = self._encode(network, images, outputs[:3], curves, batch["image_index"][labels])
        ids, caseless = batch["ids"][labels], batch["caseless"][labels]
        if "decoder" in network:
            own = torch.arange(self.settings.classes, device=ids.device)
            capitals = torch.where(caseless[:, None], capitals_of(self.classes(), ids.device), own)
            losses["recognition"] = attention_loss(network["decoder"], encoded, ids, capitals)
        if "ctc" in network:
            losses["ctc"] = self._ctc(network["ctc"](encoded), ids, caseless)
        return losses

    def _ctc(self, log_probabilities: Tensor, ids: Tensor, caseless: Tensor) -> Tensor:
        frames = torch.full_like(ids[:, 0], log_probabilities.shape[1])
        return ctc_loss(log_probabilities, frames, ids, caseless, self.classes(), self._end)

    def _shake(self, rng: Generator, heights: Array) -> Array:
        """Errors such as the detector makes: each end moves, and each point by itself."""
        ends = rng.normal(0, 1, (len(heights), 2, 2))
        along = np.array([0, 1, 2, 3, 3, 2, 1, 0])[:, None] / 3
        moves = (1 - along) * ends[:, :1] + along * ends[:, 1:] + rng.normal(0, 1, (len(heights), 8, 2))
        shake: Array = moves * (self.settings.jitter * heights)[:, None, None] / np.sqrt(2)
        return shake

    def _curves_to_read(self, heads: Sequence[Tensor], batch: Batch) -> tuple[Tensor, Tensor]:
        """The true curves and the sure detections, each with the index of the nearest label."""
        curves, labels = [batch["shaken"]], [torch.arange(len(batch["curves"]), device=heads[0].device)]
        sure = replace(self.settings, threshold=DETECTION_THRESHOLD)
        for image in sorted(set(batch["image_index"].tolist())):
            found = find_instances(
                [head[image : image + 1].detach().float().cpu().numpy() for head in heads], sure
            )
            curves.append(torch.from_numpy(found.curves[:MOST_TEXTS]).to(batch["curves"]))
            own = labels[0][batch["image_index"] == image]
            labels.append(
                own[(curves[-1][:, None] - batch["curves"][own]).abs().sum(dim=(2, 3)).argmin(dim=1)]
            )
        label = torch.cat(labels)
        (kept,) = batch["readable"][label].nonzero(as_tuple=True)
        kept = kept[torch.randperm(len(kept))[: MOST_TEXTS * len(batch["images"])]]
        return torch.cat(curves)[kept], label[kept]

    def _encode(
        self,
        network: nn.ModuleDict,
        images: Tensor,
        maps: Sequence[Tensor],
        curves: Tensor,
        image_index: Tensor,
    ) -> Tensor:
        levels = torch.from_numpy(pooling.pool_levels(curves.cpu().numpy())).to(curves.device)
        parts = []
        for level, features in enumerate(maps):
            if (own := levels == level).any():
                place = torch.from_numpy(pooling.coordinates(*features.shape[2:])).to(features)
                located = network["coordconv"](features, place.expand(len(features), -1, -1, -1))
                cells = curves[own] / (self.settings.finest_stride << level)
                parts.append(network["align"](located, cells, image_index[own]))
        pooled = torch.cat(parts)[levels.argsort(stable=True).argsort()]
        if "pixels" in network:
            pooled = pooled + network["pixels"](images, curves, image_index)
        encoded: Tensor = network["encoder"](pooled.contiguous(memory_format=torch.channels_last))
        return encoded
