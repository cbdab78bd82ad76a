"""The four detection losses, and the attention decoder's."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ocrcli.training.processes import averaged
from ocrcli_abcnetv2.decoding import START
from ocrcli_abcnetv2.targets import IGNORED

ALPHA, GAMMA = 0.25, 2  # of the focal loss
RECOGNITION_WEIGHT = 0.05


def detection_losses(
    heads: Sequence[Tensor], owners: Tensor, targets: Tensor, beta: float
) -> dict[str, Tensor]:
    """`owners` (B, N) and `targets` (P, 20) are those of `cell_targets`, image after image."""
    outputs = torch.cat([head.flatten(2) for head in heads], dim=2).transpose(1, 2).float()  # (B, N, 22)
    positive = owners >= 0
    predicted = outputs[positive]
    across, down = targets[:, 0:4:2], targets[:, 1:4:2]
    centredness = (across.amin(1) / across.amax(1) * down.amin(1) / down.amax(1)).sqrt()
    count, weight = averaged(positive.sum().float()).clamp(min=1), averaged(centredness.sum()).clamp(min=1e-6)
    curve = F.smooth_l1_loss(predicted[:, 6:], targets[:, 4:], reduction="none", beta=beta).mean(dim=1)
    return {
        "class": (_focal(outputs[..., 0], positive) * (owners != IGNORED)).sum() / count,
        "box": (centredness * (1 - _generalised_iou(predicted[:, 2:6], targets[:, :4]))).sum() / weight,
        "centredness": F.binary_cross_entropy_with_logits(predicted[:, 1], centredness, reduction="sum")
        / count,
        "bezier": (centredness * curve).sum() / weight,
    }


def _focal(logits: Tensor, positive: Tensor) -> Tensor:
    right = torch.where(positive, logits, -logits)
    loss: Tensor = (
        -torch.where(positive, ALPHA, 1 - ALPHA) * torch.sigmoid(-right) ** GAMMA * F.logsigmoid(right)
    )
    return loss


def _generalised_iou(a: Tensor, b: Tensor) -> Tensor:
    """Of boxes given as distances from one point to their sides."""

    def area(box: Tensor) -> Tensor:
        return (box[:, 0] + box[:, 2]) * (box[:, 1] + box[:, 3])

    common, enclosing = area(torch.minimum(a, b)), area(torch.maximum(a, b))
    union = area(a) + area(b) - common
    return (common + 1) / (union + 1) - (enclosing - union) / enclosing


def attention_loss(
    decoder: nn.Module, encoded: Tensor, ids: Tensor, capitals: Tensor | None = None
) -> Tensor:
    """`ids` (K, T) is padded with the end token, and padding counts.

    `capitals` (K, classes) maps each class to the one that it counts as, for labels of unknown case.
    """
    token, state = torch.full_like(ids[:, 0], START), torch.zeros_like(encoded[:, 0])
    total = encoded.new_zeros((), dtype=torch.float32)
    for wanted in ids.T:
        log_probabilities, state, _ = decoder(token, state, encoded)
        if capitals is None:
            total = total + F.nll_loss(log_probabilities.float(), wanted)
        else:
            others = capitals != capitals.gather(1, wanted[:, None])
            total = total - log_probabilities.float().masked_fill(others, -torch.inf).logsumexp(dim=1).mean()
        own = decoder.training and torch.rand(()) < 0.5
        token = log_probabilities.argmax(dim=1) if own else wanted
    return RECOGNITION_WEIGHT * total
