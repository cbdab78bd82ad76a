"""A DBNet that is light enough for a CPU. Its finest map is a quarter of the picture's size."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ocrcli.nn.conv import ConvNorm
from ocrcli.nn.resnet import Basic
from ocrcli_dbnet.traits import TRAITS

STRIDE = 4  # of the finest map
PRIOR_LOGIT = -2.5  # few pixels are kernels, and a new network starts out knowing that


class TopDown(nn.Module):
    """Adds a coarse map to the next finer one."""

    def __init__(self, coarse_channels: int, channels: int) -> None:
        super().__init__()
        self.narrow = ConvNorm(coarse_channels, channels, 1, relu=False)
        self.mix = ConvNorm(channels, channels, 3)

    def forward(self, fine: Tensor, coarse: Tensor) -> Tensor:
        mixed: Tensor = self.mix(fine + F.interpolate(self.narrow(coarse), scale_factor=2.0))
        return mixed


class PageNetwork(nn.Module):
    def __init__(self, channels: int) -> None:
        """`channels` are those of the finest map."""
        super().__init__()
        a, b, c, d = channels, 3 * channels // 2, 5 * channels // 2, 3 * channels
        stem = nn.Conv2d(3, a, STRIDE + 2, STRIDE, padding=1, bias=False)
        self.stages = nn.ModuleList(
            [
                nn.Sequential(stem, nn.BatchNorm2d(a), nn.ReLU(inplace=True), ConvNorm(a, a, 3)),
                nn.Sequential(ConvNorm(a, b, 3, stride=2), Basic(b, b, 1)),
                nn.Sequential(ConvNorm(b, c, 3, stride=2), Basic(c, c, 1)),
                nn.Sequential(ConvNorm(c, d, 3, stride=2), Basic(d, d, 1), Basic(d, d, 1)),
            ]
        )
        self.top_down = nn.ModuleList([TopDown(d, c), TopDown(c, b), TopDown(b, a)])
        self.kernels = nn.Conv2d(a, STRIDE**2, 1)
        self.traits = nn.Sequential(ConvNorm(b, b, 1), nn.Conv2d(b, len(TRAITS), 1))
        assert self.kernels.bias is not None
        nn.init.constant_(self.kernels.bias, PRIOR_LOGIT)

    def logits(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """uint8 RGB (B, H, W, 3) -> kernels (B, 16, H/4, W/4) and traits (B, 4, H/8, W/8).

        Each cell of the kernels answers for its 4 x 4 pixels.
        """
        x, maps = pixels.permute(0, 3, 1, 2).float() / 64 - 2, []
        for stage in self.stages:
            maps.append(x := stage(x))
        for step, fine in zip(self.top_down, maps[-2::-1], strict=True):
            coarse, x = x, step(fine, x)
        return self.kernels(x), self.traits(coarse)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """With sides that are multiples of 32 -> the kernels' probabilities (B, 1, H, W), and the traits."""
        kernels, traits = self.logits(pixels)
        return F.pixel_shuffle(torch.sigmoid(kernels), STRIDE), traits
