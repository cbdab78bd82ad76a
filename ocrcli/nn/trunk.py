"""From grey strips to features along them. It is convolutions throughout, so a strip may have any length."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ocrcli.nn.conv import ConvNorm
from ocrcli.nn.levels import DEVIATION, MIDDLE
from ocrcli.nn.resnet import Basic


class ConvNextBlock(nn.Module):
    """A ConvNeXt block (Liu et al. 2022) along the line."""

    def __init__(self, channels: int, reach: int, expansion: int) -> None:
        super().__init__()
        self.along = nn.Conv2d(channels, channels, (1, 2 * reach + 1), padding=(0, reach), groups=channels)
        self.norm = nn.LayerNorm(channels)
        self.expand = nn.Linear(channels, expansion * channels)
        self.reduce = nn.Linear(expansion * channels, channels)

    def forward(self, x: Tensor, inked: Tensor) -> Tensor:
        """(B, T, C) -> the same shape. `inked` is 0 in the gaps between strips, and 1 elsewhere."""
        with torch.autocast("cpu", enabled=False):  # a CPU trains it twice as fast in 32 bits
            # With a fourth axis throughout, OpenVINO would normalise one value at a time.
            around = self.along((x * inked).float()[:, None].permute(0, 3, 1, 2))[:, :, 0].transpose(1, 2)
        mixed: Tensor = x + self.reduce(F.gelu(self.expand(self.norm(around))))
        return mixed


class Trunk(nn.Module):
    def __init__(self, convs: nn.Sequential, column: int, blocks: list[ConvNextBlock]) -> None:
        """The convolutions take 8 pixels to one column of `column` features."""
        super().__init__()
        channels = blocks[0].along.in_channels
        self.convs, self.blocks = convs, nn.ModuleList(blocks)
        self.project, self.norm = nn.Linear(column, channels), nn.LayerNorm(channels)

    def forward(self, rows: Tensor) -> Tensor:
        """uint8 (B, H, W) -> (B, W/8, C)."""
        pixels = rows[:, None].float()
        inked = pixels.clamp(max=1)
        features = self.convs((pixels - MIDDLE) / DEVIATION * inked)
        x = self.project(features.permute(0, 3, 2, 1).flatten(2))
        inked = inked[:, 0, 0, ::8, None].to(x.dtype)
        for block in self.blocks:
            x = block(x, inked)
        normed: Tensor = self.norm(x)
        return normed


class LineReader(nn.Module):
    """A trunk for strips 48 pixels high, with a CTC head."""

    def __init__(self, channels: int, blocks: int, classes: int, *, blank_first: bool = True) -> None:
        super().__init__()
        convs = nn.Sequential(
            ConvNorm(1, channels // 8, 3, stride=2),
            Basic(channels // 8, channels // 4, 2),
            Basic(channels // 4, channels // 2, (2, 1)),
            Basic(channels // 2, channels, 2),  # 3 rows
        )
        self.trunk = Trunk(convs, 3 * channels, [ConvNextBlock(channels, 3, 3) for _ in range(blocks)])
        self.split = nn.Linear(channels, 2 * channels)  # two frames a column, for narrow letters and marks
        self.classify = nn.Linear(channels, classes)
        if blank_first:  # most frames are blank, and starting with that bias saves many steps
            self.classify.bias.data[0] = math.log(classes)

    def characters(self, columns: Tensor) -> Tensor:
        """The trunk's (B, W/8, C) -> logits (B, W/4, classes)."""
        count, _, channels = columns.shape
        logits: Tensor = self.classify(F.gelu(self.split(columns)).reshape(count, -1, channels))
        return logits

    def logits(self, rows: Tensor) -> Tensor:
        """uint8 (B, 48, W) -> (B, W/4, classes)."""
        return self.characters(self.trunk(rows))

    def forward(self, rows: Tensor) -> Tensor | tuple[Tensor, ...]:
        return self.logits(rows).softmax(dim=-1)
