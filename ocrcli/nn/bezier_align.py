"""BezierAlign (Liu et al. 2020): samples the band between two cubic curves into a rectangle."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ocrcli.geometry.bezier import bernstein


class BezierAlign(nn.Module):
    """Gradients reach the features, not the curves."""

    weights: Tensor

    def __init__(
        self, height: int, width: int, *, scale: float = 1, aligned: bool = True, ratio: int = 1
    ) -> None:
        """`ratio` squared samples are averaged for each output cell; 0 suits their number to each band."""
        super().__init__()
        self.height, self.width, self.scale, self.aligned, self.ratio = height, width, scale, aligned, ratio
        # Cells are sampled at their corners, so neither share reaches 1.
        along = torch.from_numpy(bernstein(torch.arange(width).numpy() / width)).float()  # (W, 4)
        down = (torch.arange(height) / height)[:, None, None]
        weights = torch.cat([(1 - down) * along, down * along.flip(1)], dim=2)  # (H, W, 8)
        self.register_buffer("weights", weights.flatten(0, 1), persistent=False)

    def forward(self, features: Tensor, curves: Tensor, batch_index: Tensor | None = None) -> Tensor:
        """(B, C, M, N) and (K, 8, 2), clockwise from the top left -> (K, C, H, W).

        `batch_index` (K,) says which map each curve lies on; it is needed if there is more than one.
        """
        if batch_index is None:
            return self._pool(features, curves)
        pooled = features.new_zeros(len(curves), features.shape[1], self.height, self.width)
        for index in batch_index.unique().tolist():  # type: ignore[no-untyped-call]
            pooled[batch_index == index] = self._pool(
                features[index : index + 1], curves[batch_index == index]
            )
        return pooled

    def _pool(self, features: Tensor, curves: Tensor) -> Tensor:
        curves = curves.detach() * self.scale
        points = self.weights @ curves - (0.5 if self.aligned else 0)  # (K, H*W, 2)
        pooled = _sample(features, points) if self.ratio == 1 else self._average(features, points, curves)
        return torch.unflatten(pooled.transpose(0, 1), 2, (self.height, self.width))  # from (C, K, H*W)

    def _average(self, features: Tensor, points: Tensor, curves: Tensor) -> Tensor:
        extent = torch.maximum((curves[:, 0] - curves[:, 3]).abs(), (curves[:, 7] - curves[:, 4]).abs())
        cell = extent.clamp(min=0 if self.aligned else 1) / extent.new_tensor(
            [self.width, self.height]
        )  # (K, 2)
        counts = torch.full_like(cell, self.ratio) if self.ratio else cell.ceil()
        # All bands share one grid of steps; each uses only as many as it has.
        steps = torch.cartesian_prod(*(torch.arange(max(int(most), 1)) for most in counts.amax(0))).to(
            cell
        )  # (S, 2)
        offsets = cell[:, None] * ((steps + 0.5) / counts[:, None].clamp(min=1) - 0.5)  # (K, S, 2)
        shares = (steps < counts[:, None]).all(-1) / counts.prod(-1, keepdim=True).clamp(min=1)  # (K, S)
        samples = _sample(features, (points[:, :, None] + offsets[:, None]).flatten(1, 2))
        return (torch.unflatten(samples, 2, (-1, len(steps))) * shares[:, None]).sum(-1)


def _sample(features: Tensor, points: Tensor) -> Tensor:
    """(1, C, M, N) at (K, P, 2) -> (C, K, P). The border reaches one cell outwards; beyond it is zero."""
    rows, columns = features.shape[2:]
    x, y = points[..., 0], points[..., 1]
    inside = (x >= -1) & (x <= columns) & (y >= -1) & (y <= rows)
    grid = torch.stack([(2 * x + 1) / columns - 1, (2 * y + 1) / rows - 1], dim=-1)
    sampled = F.grid_sample(features.to(grid.dtype), grid[None], padding_mode="border", align_corners=False)
    return sampled[0] * inside
