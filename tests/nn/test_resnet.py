"""The ResNets and their convolutions."""

import pytest
import torch
from torch.nn import functional as F

from ocrcli.nn.conv import ConvNorm
from ocrcli.nn.resnet import BACKBONES


@pytest.mark.parametrize(("name", "published"), [("resnet18", 11_689_512), ("resnet50", 25_557_032)])
def test_resnets_have_the_published_size(name, published):
    backbone = BACKBONES[name]()
    classifier = 1000 * (backbone.channels[-1] + 1)
    assert sum(parameter.numel() for parameter in backbone.parameters()) + classifier == published


@pytest.mark.parametrize("stride", [2, (2, 1)])
def test_a_narrow_strided_shortcut_learns_as_a_plain_convolution(stride):
    torch.manual_seed(0)
    layer = ConvNorm(3, 6, 1, stride=stride, groups=0, relu=False).to(memory_format=torch.channels_last)
    x = torch.randn(3, 3, 9, 161, generator=torch.Generator().manual_seed(0))
    layer(x.contiguous(memory_format=torch.channels_last)).square().mean().backward()
    weight = layer.conv.weight.detach().double().requires_grad_()
    F.conv2d(x.double(), weight, stride=stride).square().mean().backward()
    torch.testing.assert_close(layer.conv.weight.grad, weight.grad.float())
