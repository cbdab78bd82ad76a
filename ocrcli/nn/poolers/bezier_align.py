"""BezierAlign (Liu et al. 2020): samples the band between two cubic curves into a rectangle."""

import torch
from torch import Tensor

from ocrcli.geometry.bezier import bernstein
from ocrcli.nn.poolers.base import Pooler, sample


class BezierAlign(Pooler):
    """Gradients reach the features, not the curves."""

    weights: Tensor

    def __init__(
        self, height: int, width: int, *, scale: float = 1, aligned: bool = True, ratio: int = 1
    ) -> None:
        """`ratio` squared samples are averaged for each output cell; 0 suits their number to each band."""
        super().__init__(height, width)
        self.scale, self.aligned, self.ratio = scale, aligned, ratio
        # Cells are sampled at their corners, so neither share reaches 1.
        along = torch.from_numpy(bernstein(torch.arange(width).numpy() / width)).float()  # (W, 4)
        down = (torch.arange(height) / height)[:, None, None]
        weights = torch.cat([(1 - down) * along, down * along.flip(1)], dim=2)  # (H, W, 8)
        self.register_buffer("weights", weights.flatten(0, 1), persistent=False)

    def pool(self, features: Tensor, curves: Tensor) -> Tensor:
        curves = curves.detach() * self.scale
        points = self.weights @ curves - (0.5 if self.aligned else 0)  # (K, H*W, 2)
        pooled = sample(features, points) if self.ratio == 1 else self._average(features, points, curves)
        return torch.unflatten(pooled.transpose(0, 1), 2, (self.height, self.width))  # from (C, K, H*W)

    def _average(self, features: Tensor, points: Tensor, curves: Tensor) -> Tensor:
        extent = torch.maximum((curves[:, 0] - curves[:, 3]).abs(), (curves[:, 7] - curves[:, 4]).abs())
        size = extent.new_tensor([self.width, self.height])
        cell = extent.clamp(min=0 if self.aligned else 1) / size  # (K, 2)
        counts = torch.full_like(cell, self.ratio) if self.ratio else cell.ceil()
        # All bands share one grid of steps; each uses only as many as it has.
        axes = (torch.arange(max(int(most), 1)) for most in counts.amax(0))
        steps = torch.cartesian_prod(*axes).to(cell)  # (S, 2)
        offsets = cell[:, None] * ((steps + 0.5) / counts[:, None].clamp(min=1) - 0.5)  # (K, S, 2)
        shares = (steps < counts[:, None]).all(-1) / counts.prod(-1, keepdim=True).clamp(min=1)  # (K, S)
        samples = sample(features, (points[:, :, None] + offsets[:, None]).flatten(1, 2))
        return (torch.unflatten(samples, 2, (-1, len(steps))) * shares[:, None]).sum(-1)
