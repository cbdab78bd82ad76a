"""The CTC loss, also for labels whose case is unknown."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F


def ctc_loss(
    log_probabilities: Tensor,  # (K, T, C)
    frames: Tensor,  # (K,) how many of the T count
    ids: Tensor,  # (K, S), padded with the blank
    caseless: Tensor,  # (K,)
    classes: Sequence[str],
    blank: int,
) -> Tensor:
    """The mean for each character, with one more counted for each text, which may be empty."""
    log_probabilities = log_probabilities.float()
    if caseless.any():
        either = _capitals_for_both(log_probabilities, classes)
        log_probabilities = torch.where(caseless[:, None, None], either, log_probabilities)
    lengths = (ids != blank).sum(dim=1)
    device = log_probabilities.device
    place = "cpu" if device.type == "mps" else device  # MPS has no kernel for it
    by_frame = log_probabilities.transpose(0, 1).to(place)
    total = F.ctc_loss(
        by_frame,
        ids.to(place),
        frames.to(place),
        lengths.to(place),
        blank,
        reduction="sum",
        zero_infinity=True,
    )
    return total.to(device) / (lengths + 1).sum()


def capitals_of(classes: Sequence[str], device: torch.device) -> Tensor:
    """For each class, that of its capital, or itself."""
    place = {name: index for index, name in enumerate(classes)}
    return torch.tensor([place.get(name.upper(), place[name]) for name in classes], device=device)


def _capitals_for_both(log_probabilities: Tensor, classes: Sequence[str]) -> Tensor:
    """Each small letter's probability moves to its capital. The sum stays 1, as torch's gradient needs."""
    capitals = capitals_of(classes, log_probabilities.device)
    return (torch.zeros_like(log_probabilities).index_add(2, capitals, log_probabilities.exp()) + 1e-30).log()
