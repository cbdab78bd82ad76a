"""The detection network: a ResNet, BiFPN, and an FCOS head that also predicts Bezier control points."""

import math

import torch
from torch import Tensor, nn

from ocrcli.nn.conv import ConvNorm
from ocrcli.nn.resnet import BACKBONES, halve
from ocrcli_abcnetv2.pyramid import BiFpnPass
from ocrcli_abcnetv2.settings import Settings

PRIOR = 0.01  # the probability of text that an untrained head gives


class Head(nn.Module):
    """FCOS (Tian et al. 2019), with the same weights on every level."""

    def __init__(self, channels: int, depth: int, groups: int) -> None:
        super().__init__()
        self.class_tower, self.box_tower = (
            nn.Sequential(*(ConvNorm(channels, channels, 3, bias=True, groups=groups) for _ in range(depth)))
            for _ in range(2)
        )
        self.text, self.centredness, self.box, self.curve = (
            nn.Conv2d(channels, outputs, 3, padding=1) for outputs in (1, 1, 4, 16)
        )
        assert self.text.bias is not None and self.box.bias is not None
        nn.init.constant_(self.text.bias, math.log(PRIOR / (1 - PRIOR)))
        nn.init.constant_(self.box.bias, 2)  # behind the ReLU, a negative start would never learn

    def forward(self, features: Tensor) -> Tensor:
        """(B, C, H, W) -> (B, 22, H, W): two logits, a box and eight points, in strides from the cell."""
        shape = self.box_tower(features)
        text = self.text(self.class_tower(features))
        return torch.cat([text, self.centredness(shape), self.box(shape).relu(), self.curve(shape)], dim=1)


class Detector(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.finest, self.coarsest = settings.levels
        channels = settings.channels
        self.backbone = BACKBONES[settings.backbone]()
        if self.coarsest > 5:
            self.extra = ConvNorm(self.backbone.channels[-1], channels, 1, relu=False)
        first = [*self.backbone.channels, channels, channels][self.finest - 2 : self.coarsest - 1]
        self.pyramid = nn.Sequential(
            *(BiFpnPass([channels] * len(first) if i else first, channels) for i in range(settings.passes))
        )
        self.head = Head(channels, settings.head_depth, settings.head_groups)

    def levels(self, image: Tensor) -> list[Tensor]:
        """The backbone's maps, where level l has stride 2^l."""
        maps: list[Tensor] = self.backbone(image)
        for level in range(6, self.coarsest + 1):
            maps.append(halve(self.extra(maps[-1]) if level == 6 else maps[-1]))
        return maps[self.finest - 2 :]

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        """(B, 3, H, W) -> the three finest levels for the recogniser, then the head's output from P3 on."""
        pyramid = self.pyramid(self.levels(image))
        return *pyramid[:3], *(self.head(features) for features in pyramid[3 - self.finest :])
