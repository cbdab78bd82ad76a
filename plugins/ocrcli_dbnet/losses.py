"""Differentiable binarization, and DBNet's three losses."""

import torch
from torch import Tensor
from torch.nn import functional as F

from ocrcli_dbnet.page_network import STRIDE
from ocrcli_dbnet.targets import PLAIN_WEIGHT

STEEPNESS = 50  # k
NEGATIVES = 3  # for each positive pixel
LEAST_NEGATIVES = 0.01  # of all pixels, so that a batch with no text still teaches
THRESHOLD_WEIGHT = 10
TRAIT_WEIGHTS = {"direction": 0.3, "height": 0.3, "paper": 0.1}


def db_losses(probability: Tensor, threshold: Tensor, targets: Tensor, *, dice: bool) -> dict[str, Tensor]:
    """The two heads' logits (B, 1, H, W), and `target_maps` (B, 4, H, W)."""
    kernels, counted, wanted_threshold, border = targets.unbind(dim=1)
    probability, threshold = probability[:, 0].float(), threshold[:, 0].float().sigmoid()
    binary = STEEPNESS * (probability.sigmoid() - threshold)  # the approximate binary map's logits
    shrunk = mined_cross_entropy(probability, kernels, counted)
    distance = ((threshold - wanted_threshold).abs() * border).sum() / border.sum().clamp(min=1)
    return {
        "probability": 5 * shrunk if dice else shrunk,
        "binary": _dice(binary.sigmoid() * counted, kernels)
        if dice
        else mined_cross_entropy(binary, kernels, counted),
        "threshold": THRESHOLD_WEIGHT * distance,
    }


def kernel_losses(logits: Tensor, targets: Tensor) -> dict[str, Tensor]:
    """For the page network's logits (B, 16, H/4, W/4), and `weighted_kernels` (B, 2, H, W).

    It has no map of thresholds, and mines no negatives: at full size those would cost more than the network.
    """
    # All three get the same layout in memory, (B, H/4, W/4, 16), which makes this several times as fast.
    cells = F.pixel_unshuffle(targets.transpose(0, 1)[:, :, None], STRIDE).permute(0, 1, 3, 4, 2)
    kernels, weights = cells.contiguous().float()
    logits, weights = logits.permute(0, 2, 3, 1).float().contiguous(), weights / PLAIN_WEIGHT
    errors = F.binary_cross_entropy_with_logits(logits, kernels, weights)
    return {"probability": 5 * errors, "binary": _dice(logits.sigmoid() * weights.sign(), kernels)}


def trait_losses(found: Tensor, targets: Tensor) -> dict[str, Tensor]:
    """For the page network's traits (B, 4, H/8, W/8), and `trait_maps` (B, 5, H/8, W/8)."""
    found, counted = found.float(), targets[:, -1]
    errors = {
        "direction": (found[:, :2] - targets[:, :2]).square().sum(dim=1),
        "height": F.smooth_l1_loss(found[:, 2], targets[:, 2], reduction="none", beta=0.1),
        "paper": F.binary_cross_entropy_with_logits(found[:, 3], targets[:, 3], reduction="none"),
    }
    cells = counted.sum().clamp(min=1)
    return {name: TRAIT_WEIGHTS[name] * (error * counted).sum() / cells for name, error in errors.items()}


def mined_cross_entropy(logits: Tensor, kernels: Tensor, counted: Tensor) -> Tensor:
    """The mean over all positive pixels and the hardest negative ones."""
    errors = F.binary_cross_entropy_with_logits(logits, kernels, reduction="none")
    negative, positives = counted - kernels, int(kernels.sum())
    count = min(max(NEGATIVES * positives, int(LEAST_NEGATIVES * kernels.numel())), int(negative.sum()))
    hardest = torch.topk((errors * negative).flatten(), count, sorted=False).values
    return ((errors * kernels).sum() + hardest.sum()) / max(positives + count, 1)


def _dice(found: Tensor, wanted: Tensor) -> Tensor:
    return 1 - (2 * (found * wanted).sum() + 1) / (found.sum() + wanted.sum() + 1)
