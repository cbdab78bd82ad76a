"""The whole network, and its stages as an engine runs them."""

from pathlib import Path

import torch
from torch import Tensor, nn

from ocrcli.nn.conv import fold_batch_norms
from ocrcli.nn.poolers import POOLERS
from ocrcli.nn.rows import HEIGHT
from ocrcli.nn.state import load_state
from ocrcli_abcnetv2.checkpoint import load_checkpoint
from ocrcli_abcnetv2.detector import Detector
from ocrcli_abcnetv2.recogniser import CoordConv, CtcDecoder, Decoder, Encoder, PixelBranch, WordReader
from ocrcli_abcnetv2.settings import Settings
from ocrcli_abcnetv2.strips import WIDTH


def build_network(settings: Settings) -> nn.ModuleDict:
    pooler, hidden = POOLERS[settings.pooler], settings.encoder_channels
    network = nn.ModuleDict(
        {
            "detector": Detector(settings),
            "coordconv": CoordConv(settings.channels, settings.coordconv_depth),
            "align": pooler(*settings.pool),
            "encoder": Encoder(settings.channels, hidden, settings.encoder_depth),
        }
    )
    if settings.pixels:
        network["pixels"] = PixelBranch(pooler, settings.pool, settings.channels)
    if settings.decoder == "attention":
        network["decoder"] = Decoder(settings.classes, hidden)
    if settings.decoder == "ctc" or settings.auxiliary_ctc:
        network["ctc"] = CtcDecoder(hidden, settings.classes)
    if settings.reader_blocks:
        network["reader"] = WordReader(settings.reader_blocks, settings.classes)
    return network


def build_stages(
    path: Path, settings: Settings, *, released: bool, converted: Path | None = None
) -> dict[str, tuple[nn.Module, tuple[Tensor, ...]]]:
    """`released`: the file is in the authors' format, not ours."""
    network = build_network(settings)
    if released:
        load_checkpoint(network, path, converted)
    else:
        load_state(network, path)
    fold_batch_norms(network)
    if settings.auxiliary_ctc and settings.decoder != "ctc":  # only training needs it
        del network["ctc"]
    height, width = settings.pool
    image, curves = torch.zeros(1, 3, 288, 416), torch.zeros(3, 8, 2)
    window = torch.zeros(1, settings.channels, 12, 20)
    encoded = torch.zeros(3, width, settings.encoder_channels)
    examples = {
        "detector": (image,),
        "coordconv": (window, torch.zeros(1, 2, 12, 20)),
        "align": (window, curves),
        "pixels": (image, curves),
        "encoder": (torch.zeros(3, settings.channels, height, width),),
        "decoder": (torch.zeros(3, dtype=torch.int64), encoded[:, 0].clone(), encoded),
        "ctc": (encoded,),
        "reader": (torch.zeros(3, HEIGHT, WIDTH, dtype=torch.uint8),),
    }
    return {name: (module, examples[name]) for name, module in network.items()}
