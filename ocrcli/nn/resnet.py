"""ResNet with bottleneck blocks (He et al. 2016)."""

from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn import functional as F

from ocrcli.nn.conv import ConvNorm


def halve(x: Tensor) -> Tensor:
    return F.max_pool2d(x, 3, stride=2, padding=1)  # (B, C, H, W) -> (B, C, ceil(H/2), ceil(W/2))


class Bottleneck(nn.Module):
    """The stride is in the first convolution, as in the paper; later ResNets moved it to the second."""

    def __init__(self, in_channels: int, channels: int, stride: int) -> None:
        super().__init__()
        self.reduce = ConvNorm(in_channels, channels // 4, 1, stride=stride)
        self.mix = ConvNorm(channels // 4, channels // 4, 3)
        self.expand = ConvNorm(channels // 4, channels, 1, relu=False)
        same = in_channels == channels and stride == 1
        self.shortcut = (
            nn.Identity() if same else ConvNorm(in_channels, channels, 1, stride=stride, relu=False)
        )

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(self.expand(self.mix(self.reduce(x))) + self.shortcut(x))


class ResNet(nn.Module):
    def __init__(self, blocks: Sequence[int] = (3, 4, 6, 3), width: int = 64) -> None:
        super().__init__()
        self.channels = [4 * width * 2**stage for stage in range(len(blocks))]
        self.stem = ConvNorm(3, width, 7, stride=2)
        self.stages = nn.ModuleList()
        for count, before, after in zip(blocks, [width, *self.channels], self.channels, strict=False):
            first = Bottleneck(before, after, stride=2 if self.stages else 1)
            self.stages.append(nn.Sequential(first, *(Bottleneck(after, after, 1) for _ in range(count - 1))))

    def forward(self, image: Tensor) -> list[Tensor]:
        """(B, 3, H, W) -> a map for each stage, at strides 4, 8, 16 and 32."""
        maps = [halve(self.stem(image))]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return maps[1:]
