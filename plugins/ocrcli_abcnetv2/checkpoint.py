"""Reads AdelaiDet checkpoints. The only place that knows the released names."""

import re
from contextlib import suppress
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from ocrcli.errors import WeightsError, describe
from ocrcli.files import is_sealed, replacing, seal

_RESNET = "backbone.bottom_up.backbone"
_HEAD = "proposal_generator.fcos_head"
_READER = "roi_heads.recognizer"
_BLOCK_PARTS = {"reduce": "conv1", "mix": "conv2", "expand": "conv3", "shortcut": "shortcut"}
_NODES = {
    "down": ("f0_0_9", "f1_1_8", "f2_2_7", "f3_3_6", "f4_4_5"),
    "up": ("f1_1_9_10", "f2_2_8_11", "f3_3_7_12", "f4_4_6_13", "f5_5_14"),
}
_HEAD_PARTS = {
    "class_tower": f"{_HEAD}.cls_tower",
    "box_tower": f"{_HEAD}.bbox_tower",
    "text": f"{_HEAD}.cls_logits",
    "centredness": f"{_HEAD}.ctrness",
    "box": f"{_HEAD}.bbox_pred",
    "curve": "top_module",
}
_DECODER_PARTS = {"embedding": "embedding", "attend": "vat", "combine": "attn_combine", "classify": "out"}
_SPARE = re.compile(r"pixel_mean|pixel_std|.*\.num_batches_tracked")
_HINT = "Give an ABCNet v2 checkpoint from AdelaiDet, and name the variant that it was trained as with -m."


def released_name(name: str) -> str:
    """The released key for one of our state dict's."""
    *module, leaf = name.split(".")
    norm = module[-1] == "norm"
    attached = f"norm.{leaf}" if norm else leaf  # where the norm hangs on its convolution
    listed = f"{int(norm)}.{leaf}"  # where it follows in a list
    match module:
        case ["detector", "backbone", "stem", _]:
            return f"{_RESNET}.stem.conv1.{attached}"
        case ["detector", "backbone", "stages", stage, block, part, _]:
            return f"{_RESNET}.res{int(stage) + 2}.{block}.{_BLOCK_PARTS[part]}.{attached}"
        case ["detector", "extra", _]:
            return f"backbone.bottom_up.res6.reduction.{attached}"
        case ["detector", "pyramid", repeat, "laterals", level, _]:
            return f"backbone.repeated_bifpn.{repeat}.lateral_{level}_f{level}.{attached}"
        case ["detector", "pyramid", repeat, way, level]:
            return f"backbone.repeated_bifpn.{repeat}.weights_{_NODES[way][int(level)]}"
        case ["detector", "pyramid", repeat, way, level, "output", _]:
            return f"backbone.repeated_bifpn.{repeat}.outputs_{_NODES[way][int(level)]}.{attached}"
        case ["detector", "head", tower, layer, _]:
            return f"{_HEAD_PARTS[tower]}.{3 * int(layer) + norm}.{leaf}"
        case ["detector", "head", part]:
            return f"{_HEAD_PARTS[part]}.{leaf}"
        case ["coordconv", "convs", layer, _]:
            return f"roi_heads.mask_head.mask_convs.{layer}.{listed}"
        case ["encoder", "tower", layer, _]:
            return f"roi_heads.tower.{layer}.{listed}"
        case ["encoder", "flatten", layer, _]:
            return f"{_READER}.CRNN.convs.{layer}.{listed}"
        case ["encoder", part]:
            return f"{_READER}.CRNN.rnn.{'rnn' if part == 'lstm' else 'embedding'}.{leaf}"
        case ["decoder", "gru"]:
            return f"{_READER}.attention.gru.{leaf}_l0"
        case ["decoder", part]:
            return f"{_READER}.attention.{_DECODER_PARTS[part]}.{leaf}"
    raise KeyError(name)


def load_checkpoint(network: nn.Module, path: Path, converted: Path | None) -> None:
    """`converted` is a cache of the weights alone, so that the large pickle is opened only once."""
    if converted and is_sealed(converted):
        network.load_state_dict(safetensors.torch.load_file(converted))
        return
    state = _translated(_unpickled(path), network.state_dict(), path)
    network.load_state_dict(state)
    if converted:
        tensors = {name: tensor.contiguous() for name, tensor in network.state_dict().items()}
        with suppress(OSError, safetensors.SafetensorError):  # only a cache
            with replacing(converted) as scratch:
                safetensors.torch.save_file(tensors, scratch)
            seal(converted)


def _unpickled(path: Path) -> dict[str, object]:
    try:
        with path.open("rb") as file:
            saved = torch.load(file, map_location="cpu", weights_only=True)
        return {key.removeprefix("module."): value for key, value in saved.get("model", saved).items()}
    except Exception as error:  # the unpickler raises many unrelated types
        is_refused = "weights_only" in str(error)
        cause = "it holds more than tensors, or is no checkpoint" if is_refused else describe(error)
        raise WeightsError(f"Can't read {path}: {cause[:200]}.", _HINT) from error


def _translated(saved: dict[str, object], ours: dict[str, Tensor], path: Path) -> dict[str, Tensor]:
    def mismatch(what: str) -> WeightsError:
        return WeightsError(f"{path} does not fit this model: {what}.", _HINT)

    state = dict(ours)
    for name, expected in ours.items():
        if _SPARE.fullmatch(key := released_name(name)):
            continue
        found = saved.pop(key, None)
        if not isinstance(found, Tensor):
            raise mismatch(f"it has no tensor {key}")
        if found.shape != expected.shape:
            raise mismatch(f"{key} has the shape {tuple(found.shape)}, not {tuple(expected.shape)}")
        state[name] = found
    if extra := next((key for key in saved if not _SPARE.fullmatch(key)), None):
        raise mismatch(f"{extra} is not part of it")
    return state
