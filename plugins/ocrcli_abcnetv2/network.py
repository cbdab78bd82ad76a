"""The whole network, and its stages as an engine runs them."""

from pathlib import Path

import torch
from torch import Tensor, nn

from ocrcli.nn.bezier_align import BezierAlign
from ocrcli.nn.conv import fold_batch_norms
from ocrcli.nn.resnet import ResNet
from ocrcli_abcnetv2.checkpoint import load_checkpoint
from ocrcli_abcnetv2.detector import Detector
from ocrcli_abcnetv2.recogniser import CoordConv, Decoder, Encoder
from ocrcli_abcnetv2.settings import Settings


def released_network(settings: Settings) -> nn.ModuleDict:
    """The shape of the authors' checkpoints."""
    return nn.ModuleDict(
        {
            "detector": Detector(ResNet()),
            "coordconv": CoordConv(),
            "align": BezierAlign(*settings.pool),
            "encoder": Encoder(),
            "decoder": Decoder(settings.classes),
        }
    )


def build_stages(
    checkpoint: Path, settings: Settings, converted: Path | None
) -> dict[str, tuple[nn.Module, tuple[Tensor, ...]]]:
    network = released_network(settings)
    load_checkpoint(network, checkpoint, converted)
    fold_batch_norms(network)
    height, width = settings.pool
    window = torch.zeros(1, 256, 12, 20)
    examples = {
        "detector": (torch.zeros(1, 3, 288, 416),),
        "coordconv": (window, torch.zeros(1, 2, 12, 20)),
        "align": (window, torch.zeros(3, 8, 2)),
        "encoder": (torch.zeros(3, 256, height, width),),
        "decoder": (torch.zeros(3, dtype=torch.int64), torch.zeros(3, 256), torch.zeros(3, width, 256)),
    }
    return {name: (module, examples[name]) for name, module in network.items()}
