"""BiFPN (Tan et al. 2020) over six levels."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ocrcli.nn.conv import ConvNorm
from ocrcli.nn.resnet import halve


class Fusion(nn.Module):
    """A learned weighted mean of maps of one size, then a convolution."""

    def __init__(self, inputs: int, channels: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.ones(inputs))
        self.output = ConvNorm(channels, channels, 3, relu=False)

    def forward(self, *maps: Tensor) -> Tensor:
        weights = self.weights.relu()
        weights = weights / (weights.sum() + 1e-4)
        mean = sum((weights[index] * x for index, x in enumerate(maps[1:], 1)), weights[0] * maps[0])
        fused: Tensor = self.output(F.silu(mean))
        return fused


class BiFpnPass(nn.Module):
    """From the coarsest level down to the finest, and up again."""

    def __init__(self, in_channels: Sequence[int], channels: int) -> None:
        super().__init__()
        levels = len(in_channels)
        self.laterals = nn.ModuleList(
            nn.Identity() if count == channels else ConvNorm(count, channels, 1, bias=True, relu=False)
            for count in in_channels
        )
        # down[i] makes level i, and up[i] makes level i + 1.
        self.down = nn.ModuleList(Fusion(2, channels) for _ in range(levels - 1))
        self.up = nn.ModuleList(Fusion(3 if i < levels - 1 else 2, channels) for i in range(1, levels))

    def forward(self, maps: Sequence[Tensor]) -> list[Tensor]:
        """Finest first, each half the size of the one before -> the same sizes, (B, channels, H, W)."""
        maps = [lateral(x) for lateral, x in zip(self.laterals, maps, strict=True)]
        down = [maps[-1]]
        for level in reversed(range(len(self.down))):
            down.insert(0, self.down[level](maps[level], _doubled(down[0], maps[level])))
        outputs = [down[0]]
        for level, fusion in enumerate(self.up, 1):
            own = (maps[level], down[level]) if level < len(self.up) else (maps[level],)
            outputs.append(fusion(*own, halve(outputs[-1])))
        return outputs


def _doubled(coarse: Tensor, fine: Tensor) -> Tensor:
    """Cut to the finer map's size, which may be odd."""
    return F.interpolate(coarse, scale_factor=2.0)[..., : fine.shape[2], : fine.shape[3]]
