"""Precise RoI Pooling (Jiang et al. 2018): each bin's exact mean of the bilinearly interpolated map."""

import torch
from torch import Tensor

from ocrcli.nn.poolers.base import BoxPooler, spread


class PreciseRoiPool(BoxPooler):
    """Differentiable in the box too. The map is zero beyond its edge."""

    def pool_boxes(self, features: Tensor, boxes: Tensor) -> Tensor:
        channels, rows, columns = features.shape[1:]
        down = _shares(boxes[:, 1], boxes[:, 3], self.height, rows)  # (K, H, M)
        across = _shares(boxes[:, 0], boxes[:, 2], self.width, columns)  # (K, W, N)
        strips = down @ features[0].transpose(0, 1).flatten(1)  # (K, H, C*N)
        pooled = strips.reshape(-1, self.height * channels, columns) @ across.transpose(1, 2)
        return torch.unflatten(pooled, 1, (self.height, channels)).transpose(1, 2)


def _shares(start: Tensor, stop: Tensor, count: int, size: int) -> Tensor:
    """Interpolation puts a tent on each cell. This is each tent's mean over each bin."""
    edges = spread(start, stop, torch.arange(count + 1).to(start) / count)
    offset = (edges[..., None] - (torch.arange(size, device=start.device) + 0.5)).clamp(-1, 1)
    area = offset - offset * offset.abs() / 2  # under the tent, from its middle
    return (area[:, 1:] - area[:, :-1]) * (count / (stop - start).clamp(min=1e-6))[:, None, None]
