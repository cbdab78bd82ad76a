"""Modulated deformable convolution (Zhu et al. 2019), from operators that every runtime has."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class DeformableConv(nn.Conv2d):
    """A 3 x 3 convolution whose offsets start at zero, so that it can take pretrained plain weights."""

    def __init__(self, in_channels: int, channels: int, stride: int = 1) -> None:
        super().__init__(in_channels, channels, 3, stride, 1, bias=False)
        self.steer = nn.Conv2d(in_channels, 27, 3, stride, 1)
        for parameter in self.steer.parameters():
            nn.init.zeros_(parameter)

    def forward(self, input: Tensor) -> Tensor:
        steering = self.steer(input)
        return self.deformed(input, steering[:, :18], 2 * steering[:, 18:].sigmoid())

    def deformed(self, x: Tensor, offsets: Tensor, mask: Tensor) -> Tensor:
        """`offsets` (B, 18, H, W) has y then x for each tap, and `mask` (B, 9, H, W) its weight."""
        rows, columns = (torch.arange(size, device=x.device) * self.stride[0] for size in mask.shape[2:])
        taps = []
        for tap in range(9):
            down = offsets[:, 2 * tap].float() + (rows[:, None] + (tap // 3 - 1))
            across = offsets[:, 2 * tap + 1].float() + (columns + (tap % 3 - 1))
            grid = torch.stack([(2 * across + 1) / x.shape[3] - 1, (2 * down + 1) / x.shape[2] - 1], dim=-1)
            taps.append(F.grid_sample(x.float(), grid, align_corners=False) * mask[:, tap : tap + 1])
        weight = self.weight.permute(0, 2, 3, 1).reshape(self.out_channels, -1, 1, 1)  # (C_out, 9 C_in, 1, 1)
        return F.conv2d(torch.cat(taps, dim=1), weight, self.bias)
