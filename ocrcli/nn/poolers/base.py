"""What the poolers share."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ocrcli.geometry.bezier import bernstein


class Pooler(nn.Module):
    def __init__(self, height: int, width: int) -> None:
        super().__init__()
        self.height, self.width = height, width

    def forward(self, features: Tensor, curves: Tensor, batch_index: Tensor | None = None) -> Tensor:
        """(B, C, M, N) and (K, 8, 2), clockwise from the top left -> (K, C, H, W).

        `batch_index` (K,) says which map each curve lies on; it is needed if there is more than one.
        """
        if batch_index is None:
            return self.pool(features, curves)
        with torch.autocast(features.device.type, enabled=False):  # coordinates need all their bits
            maps = enumerate(features.float().split(1))  # type: ignore[no-untyped-call]
            parts = [
                self.pool(one, curves[own]) for index, one in maps if (own := batch_index == index).any()
            ]
        return torch.cat(parts)[batch_index.argsort(stable=True).argsort()]

    def pool(self, features: Tensor, curves: Tensor) -> Tensor:
        """As `forward`, for a batch of one map."""
        raise NotImplementedError


class BoxPooler(Pooler):
    """Sees only the level box around each band."""

    along: Tensor

    def __init__(self, height: int, width: int) -> None:
        super().__init__(height, width)
        along = torch.from_numpy(bernstein(np.linspace(0, 1, 17))).float()
        self.register_buffer("along", torch.block_diag(along, along), persistent=False)  # type: ignore[no-untyped-call]

    def pool(self, features: Tensor, curves: Tensor) -> Tensor:
        outlines = self.along @ curves  # (K, 34, 2)
        return self.pool_boxes(features, torch.cat([outlines.amin(dim=1), outlines.amax(dim=1)], dim=1))

    def pool_boxes(self, features: Tensor, boxes: Tensor) -> Tensor:
        """(1, C, M, N) and (K, 4): left, top, right and bottom, where cell 0 reaches from 0 to 1."""
        raise NotImplementedError


def spread(start: Tensor, stop: Tensor, shares: Tensor) -> Tensor:
    """(K,), (K,) and (S,) -> (K, S) positions between each start and stop."""
    return start[:, None] + shares * (stop - start)[:, None]


def sample(features: Tensor, points: Tensor) -> Tensor:
    """(1, C, M, N) at (K, P, 2) -> (C, K, P). The border reaches one cell outwards; beyond it is zero."""
    rows, columns = features.shape[2:]
    x, y = points[..., 0], points[..., 1]
    inside = (x >= -1) & (x <= columns) & (y >= -1) & (y <= rows)
    # Clamping stands in for the padding mode "border", which older PyTorch lacks on MPS.
    x, y = x.clamp(0, columns - 1), y.clamp(0, rows - 1)
    grid = torch.stack([(2 * x + 1) / columns - 1, (2 * y + 1) / rows - 1], dim=-1)
    sampled = F.grid_sample(features.to(grid.dtype), grid[None], align_corners=False)
    return sampled[0] * inside
