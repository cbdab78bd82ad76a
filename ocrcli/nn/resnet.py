"""ResNets (He et al. 2016), and a light one for CPUs."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from torch import Tensor, nn
from torch.nn import functional as F

from ocrcli.nn.conv import ConvNorm
from ocrcli.nn.deformable import DeformableConv


def halve(x: Tensor) -> Tensor:
    return F.max_pool2d(x, 3, stride=2, padding=1)  # (B, C, H, W) -> (B, C, ceil(H/2), ceil(W/2))


def _shortcut(in_channels: int, channels: int, stride: int | tuple[int, int]) -> nn.Module:
    same = in_channels == channels and stride == 1
    return nn.Identity() if same else ConvNorm(in_channels, channels, 1, stride=stride, relu=False)


class Basic(nn.Module):
    def __init__(self, in_channels: int, channels: int, stride: int | tuple[int, int]) -> None:
        super().__init__()
        self.reduce = ConvNorm(in_channels, channels, 3, stride=stride)
        self.mix = ConvNorm(channels, channels, 3, relu=False)
        self.shortcut = _shortcut(in_channels, channels, stride)

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(self.mix(self.reduce(x)) + self.shortcut(x))


class Bottleneck(nn.Module):
    """The paper has the stride in the first convolution; later ResNets moved it to the second."""

    def __init__(self, in_channels: int, channels: int, stride: int, *, stride_first: bool) -> None:
        super().__init__()
        self.reduce = ConvNorm(in_channels, channels // 4, 1, stride=stride if stride_first else 1)
        self.mix = ConvNorm(channels // 4, channels // 4, 3, stride=1 if stride_first else stride)
        self.expand = ConvNorm(channels // 4, channels, 1, relu=False)
        self.shortcut = _shortcut(in_channels, channels, stride)

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(self.expand(self.mix(self.reduce(x))) + self.shortcut(x))


class ResNet(nn.Module):
    def __init__(
        self,
        block: Callable[[int, int, int], nn.Module],
        blocks: Sequence[int],
        channels: Sequence[int],
        *,
        light_stem: bool = False,
    ) -> None:
        super().__init__()
        self.channels, self._pooled = list(channels), not light_stem
        width = channels[0] if light_stem else 64
        self.stem: nn.Module = (
            nn.Sequential(ConvNorm(3, 16, 3, stride=2), ConvNorm(16, width, 3, stride=2))
            if light_stem
            else ConvNorm(3, width, 7, stride=2)
        )
        self.stages = nn.ModuleList()
        for count, before, after in zip(blocks, [width, *channels], channels, strict=False):
            first = block(before, after, 2 if self.stages else 1)
            self.stages.append(nn.Sequential(first, *(block(after, after, 1) for _ in range(count - 1))))

    def forward(self, image: Tensor) -> list[Tensor]:
        """(B, 3, H, W) -> a map for each stage, at strides 4, 8, 16 and 32."""
        maps = [halve(self.stem(image)) if self._pooled else self.stem(image)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return maps[1:]

    def make_deformable(self) -> None:
        """Makes the last 3 x 3 convolution of each block deformable, in the last three stages."""
        for block in list(self.stages[1:].modules()):
            if isinstance(block, Basic | Bottleneck):
                plain = block.mix.conv
                block.mix.conv = DeformableConv(plain.in_channels, plain.out_channels, plain.stride[0])

    def load_imagenet(self, state: Mapping[str, Tensor]) -> None:
        """From the names that timm and torchvision use. These weights expect standardised RGB."""
        own = self.state_dict()
        self.load_state_dict(
            own | {name: state[_imagenet_name(name)] for name in own if ".steer." not in name}
        )


def _imagenet_name(name: str) -> str:
    *place, part, kind, leaf = re.sub(r"^stem", "reduce", name).split(".")
    prefix = f"layer{int(place[1]) + 1}.{place[2]}." if place else ""
    if part == "shortcut":
        return f"{prefix}downsample.{int(kind == 'norm')}.{leaf}"
    return f"{prefix}{'bn' if kind == 'norm' else 'conv'}{('reduce', 'mix', 'expand').index(part) + 1}.{leaf}"


_WIDE = (256, 512, 1024, 2048)
BACKBONES: Mapping[str, Callable[[], ResNet]] = {
    "light": partial(ResNet, Basic, (1, 1, 2, 1), (24, 48, 64, 96), light_stem=True),
    "resnet18": partial(ResNet, Basic, (2, 2, 2, 2), (64, 128, 256, 512)),
    "resnet50": partial(ResNet, partial(Bottleneck, stride_first=False), (3, 4, 6, 3), _WIDE),
    "resnet50-msra": partial(ResNet, partial(Bottleneck, stride_first=True), (3, 4, 6, 3), _WIDE),
}
