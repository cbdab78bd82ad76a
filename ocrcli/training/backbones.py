"""ImageNet weights for the ResNets."""

from collections.abc import Callable
from pathlib import Path

from torch import Tensor

from ocrcli.nn.state import read_state
from ocrcli.plugin import Task
from ocrcli.weights import read_catalog
from ocrcli.weights.store import gather

IMAGENET_MEAN = (123.675, 116.28, 103.53)  # RGB
IMAGENET_STD = (58.395, 57.12, 57.375)


def imagenet_state(
    backbone: str, weights_dir: Path | None, notify: Callable[[str], None]
) -> dict[str, Tensor] | None:
    """None for a backbone that has none."""
    if variant := read_catalog("backbones").variants.get(backbone):
        return read_state(gather(variant, Task.DETECT, weights_dir, None, notify).file("model.safetensors"))
    return None
