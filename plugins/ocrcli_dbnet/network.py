"""DBNet (Liao et al. 2020): a ResNet, an FPN fused at quarter size, and two heads."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ocrcli.nn.conv import ConvNorm
from ocrcli.nn.resnet import BACKBONES
from ocrcli.training.backbones import IMAGENET_MEAN, IMAGENET_STD
from ocrcli_dbnet.settings import Settings


class FusedPyramid(nn.Module):
    def __init__(self, in_channels: Sequence[int], channels: int) -> None:
        super().__init__()
        self.laterals = nn.ModuleList(nn.Conv2d(count, channels, 1, bias=False) for count in in_channels)
        self.outputs = nn.ModuleList(
            nn.Conv2d(channels, channels // 4, 3, padding=1, bias=False) for _ in range(4)
        )

    def forward(self, maps: Sequence[Tensor]) -> Tensor:
        """Four maps at strides 4 to 32 -> (B, channels, H/4, W/4)."""
        levels = [lateral(x) for lateral, x in zip(self.laterals, maps, strict=True)]
        for level in (2, 1, 0):
            levels[level] = levels[level] + F.interpolate(levels[level + 1], scale_factor=2.0)
        finest, *coarser = (output(x) for output, x in zip(self.outputs, levels, strict=True))
        enlarged = (F.interpolate(x, scale_factor=2.0**level) for level, x in enumerate(coarser, 1))
        return torch.cat([finest, *enlarged], dim=1)


def head(channels: int) -> nn.Sequential:
    """(B, channels, H/4, W/4) -> logits (B, 1, H, W)."""
    inner, fine = max(channels // 4, 16), max(channels // 4, 8)
    return nn.Sequential(
        ConvNorm(channels, inner, 3),
        nn.ConvTranspose2d(inner, fine, 2, 2, bias=False),
        nn.BatchNorm2d(fine),
        nn.ReLU(inplace=True),
        nn.ConvTranspose2d(fine, 1, 2, 2),
    )


class DbNetwork(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.backbone = BACKBONES[settings.backbone]()
        if settings.deformable:
            self.backbone.make_deformable()
        self.pyramid = FusedPyramid(self.backbone.channels, settings.channels)
        self.probability, self.threshold = head(settings.channels), head(settings.channels)
        self.register_buffer("mean", torch.tensor(IMAGENET_MEAN)[:, None, None], persistent=False)
        self.register_buffer("std", torch.tensor(IMAGENET_STD)[:, None, None], persistent=False)

    def features(self, pixels: Tensor) -> Tensor:
        fused: Tensor = self.pyramid(
            self.backbone((pixels.permute(0, 3, 1, 2).float() - self.mean) / self.std)
        )
        return fused

    def forward(self, pixels: Tensor) -> Tensor:
        """uint8 RGB (B, H, W, 3), with sides that are multiples of 32 -> probabilities (B, 1, H, W)."""
        return torch.sigmoid(self.probability(self.features(pixels)))
