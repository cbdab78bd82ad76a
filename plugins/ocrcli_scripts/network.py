"""The reader and the scout. Both are convolutions throughout, so a line may have any length."""

import math
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ocrcli.nn.conv import ConvNorm, fold_batch_norms
from ocrcli.nn.resnet import Basic
from ocrcli.nn.state import load_state
from ocrcli_scripts.rows import DEVIATION, HEIGHT, MIDDLE
from ocrcli_scripts.settings import SCRIPTS, Settings


class Block(nn.Module):
    """A ConvNeXt block (Liu et al. 2022) along the line."""

    def __init__(self, channels: int, reach: int, expansion: int) -> None:
        super().__init__()
        self.along = nn.Conv2d(channels, channels, (1, 2 * reach + 1), padding=(0, reach), groups=channels)
        self.norm = nn.LayerNorm(channels)
        self.expand = nn.Linear(channels, expansion * channels)
        self.reduce = nn.Linear(expansion * channels, channels)

    def forward(self, x: Tensor, inked: Tensor) -> Tensor:
        """(B, 1, T, C) both ways."""
        around = self.along((x * inked).permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        mixed: Tensor = x + self.reduce(F.gelu(self.expand(self.norm(around))))
        return mixed


class Trunk(nn.Module):
    def __init__(self, convs: nn.Sequential, column: int, blocks: list[Block]) -> None:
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
        x = self.project(features.permute(0, 3, 2, 1).flatten(2))[:, None]
        inked = inked[:, :, 0, ::8, None].to(x.dtype)
        for block in self.blocks:
            x = block(x, inked)
        normed: Tensor = self.norm(x[:, 0])
        return normed


class Reader(nn.Module):
    def __init__(self, settings: Settings, classes: int) -> None:
        super().__init__()
        wide = settings.channels
        convs = nn.Sequential(
            ConvNorm(1, wide // 8, 3, stride=2),
            Basic(wide // 8, wide // 4, 2),
            Basic(wide // 4, wide // 2, (2, 1)),
            Basic(wide // 2, wide, 2),  # 3 rows
        )
        self.trunk = Trunk(convs, 3 * wide, [Block(wide, 3, 3) for _ in range(settings.blocks)])
        self.split = nn.Linear(wide, 2 * wide)  # two frames a column, for narrow letters and marks
        self.classify = nn.Linear(wide, classes)
        self.classify.bias.data[0] = math.log(classes)  # most frames are blank, which takes long to learn
        self.name = nn.Linear(2 * wide, len(SCRIPTS))

    def logits(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """(B, 48, W) -> characters (B, W/4, classes) and scripts (B, W/16, scripts)."""
        columns = self.trunk(rows)
        count, _, channels = columns.shape
        frames = F.gelu(self.split(columns)).reshape(count, -1, channels)
        return self.classify(frames), self.name(columns.reshape(count, -1, 2 * channels))

    def forward(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        characters, scripts = self.logits(rows)
        return characters.softmax(dim=-1), scripts.softmax(dim=-1)


class Scout(nn.Module):
    """Names the script from a strip of half the size, at a thirtieth of the reader's cost."""

    def __init__(self) -> None:
        super().__init__()
        convs = nn.Sequential(
            ConvNorm(1, 16, 3, stride=2),
            ConvNorm(16, 32, 3, stride=2),
            ConvNorm(32, 64, 3, stride=(2, 1)),
            ConvNorm(64, 96, 3, stride=(1, 2)),  # 3 rows
        )
        self.trunk = Trunk(convs, 3 * 96, [Block(96, 2, 2) for _ in range(3)])
        self.name = nn.Linear(96, len(SCRIPTS))

    def logits(self, rows: Tensor) -> Tensor:
        """(B, 24, W) -> (B, W/8, scripts)."""
        logits: Tensor = self.name(self.trunk(rows))
        return logits

    def forward(self, rows: Tensor) -> Tensor:
        return self.logits(rows).softmax(dim=-1)


class Networks(nn.Module):
    def __init__(self, settings: Settings, classes: int) -> None:
        super().__init__()
        self.reader, self.scout = Reader(settings, classes), Scout()


def build_stages(
    path: Path, settings: Settings, classes: int
) -> dict[str, tuple[nn.Module, tuple[Tensor, ...]]]:
    networks = Networks(settings, classes)
    load_state(networks, path)
    fold_batch_norms(networks)
    return {
        "reader": (networks.reader, (torch.zeros(1, HEIGHT, 256, dtype=torch.uint8),)),
        "scout": (networks.scout, (torch.zeros(1, HEIGHT // 2, 128, dtype=torch.uint8),)),
    }
