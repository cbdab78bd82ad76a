"""The detection network: a ResNet, BiFPN, and an FCOS head that also predicts Bezier control points."""

import torch
from torch import Tensor, nn

from ocrcli.nn.conv import ConvNorm
from ocrcli.nn.resnet import ResNet, halve
from ocrcli_abcnetv2.pyramid import BiFpnPass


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

    def forward(self, features: Tensor) -> Tensor:
        """(B, C, H, W) -> (B, 22, H, W): two logits, a box and eight points, in strides from the cell."""
        shape = self.box_tower(features)
        text = self.text(self.class_tower(features))
        return torch.cat([text, self.centredness(shape), self.box(shape).relu(), self.curve(shape)], dim=1)


class Detector(nn.Module):
    def __init__(
        self, backbone: ResNet, channels: int = 256, passes: int = 2, tower_depth: int = 4, groups: int = 32
    ) -> None:
        super().__init__()
        self.backbone = backbone
        self.extra = ConvNorm(backbone.channels[-1], channels, 1, relu=False)
        first = [*backbone.channels, channels, channels]
        self.pyramid = nn.Sequential(
            *(BiFpnPass(first if i == 0 else [channels] * 6, channels) for i in range(passes))
        )
        self.head = Head(channels, tower_depth, groups)

    def levels(self, image: Tensor) -> list[Tensor]:
        """The backbone's maps at strides 4 to 128."""
        maps = self.backbone(image)
        coarse = halve(self.extra(maps[-1]))
        return [*maps, coarse, halve(coarse)]

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        """(B, 3, H, W) -> P2 to P4 for the recogniser, then the head's output on P3 to P7."""
        pyramid = self.pyramid(self.levels(image))
        return *pyramid[:3], *(self.head(features) for features in pyramid[1:])
