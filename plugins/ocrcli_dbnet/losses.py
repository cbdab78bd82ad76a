"""Differentiable binarization, and DBNet's three losses."""

import torch
from torch import Tensor
from torch.nn import functional as F

STEEPNESS = 50  # k
NEGATIVES = 3  # for each positive pixel
LEAST_NEGATIVES = 0.01  # of all pixels, so that a batch with no text still teaches
THRESHOLD_WEIGHT = 10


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


def mined_cross_entropy(logits: Tensor, kernels: Tensor, counted: Tensor) -> Tensor:
    """The mean over all positive pixels and the hardest negative ones."""
    errors = F.binary_cross_entropy_with_logits(logits, kernels, reduction="none")
    negative, positives = counted - kernels, int(kernels.sum())
    count = min(max(NEGATIVES * positives, int(LEAST_NEGATIVES * kernels.numel())), int(negative.sum()))
    hardest = torch.topk((errors * negative).flatten(), count, sorted=False).values
    return ((errors * kernels).sum() + hardest.sum()) / max(positives + count, 1)


def _dice(found: Tensor, wanted: Tensor) -> Tensor:
    return 1 - (2 * (found * wanted).sum() + 1) / (found.sum() + wanted.sum() + 1)
