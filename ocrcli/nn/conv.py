"""A convolution with its normalisation."""

from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils import fuse_conv_bn_eval


class ConvNorm(nn.Module):
    """Batch norm, or group norm if `groups` is given; none if that is 0. The padding keeps the size."""

    def __init__(
        self,
        in_channels: int,
        channels: int,
        kernel: int,
        *,
        stride: int | tuple[int, int] = 1,
        bias: bool = False,
        groups: int | None = None,
        relu: bool = True,
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(in_channels, channels, kernel, stride, kernel // 2, bias=bias)
        self.norm: nn.Module = nn.Identity()
        if groups != 0:
            self.norm = nn.GroupNorm(groups, channels) if groups else nn.BatchNorm2d(channels)
        self.relu = relu

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.norm(self._convolved(x))
        return y.relu_() if self.relu else y

    def _convolved(self, x: Tensor) -> Tensor:
        conv = self.conv
        if self.training and conv.kernel_size == (1, 1) and conv.stride != (1, 1):
            # Slicing gives the same result. With few channels, PyTorch's CPU gradient overruns its buffer.
            # Sliced with the channels last, so that the gradient keeps the memory layout of the others.
            sampled = x.permute(0, 2, 3, 1)[:, :: conv.stride[0], :: conv.stride[1]].permute(0, 3, 1, 2)
            return F.conv2d(sampled, conv.weight, conv.bias)
        y: Tensor = conv(x)
        return y


def fold_batch_norms(network: nn.Module) -> None:
    """For inference: each batch norm becomes part of the convolution before it."""
    for module in list(network.eval().modules()):
        if isinstance(module, ConvNorm) and isinstance(module.norm, nn.BatchNorm2d):
            module.conv, module.norm = fuse_conv_bn_eval(module.conv, module.norm), nn.Identity()
