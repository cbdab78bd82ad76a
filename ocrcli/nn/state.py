"""Reads weights that `ocr train` wrote."""

from pathlib import Path

import safetensors.torch
from torch import Tensor, nn

from ocrcli.errors import WeightsError, describe

HINT = "Give --weights a folder as `ocr train` wrote it."


def read_state(path: Path) -> dict[str, Tensor]:
    try:
        return safetensors.torch.load(path.read_bytes())
    except safetensors.SafetensorError as error:
        raise WeightsError(f"Can't read {path}: {describe(error)}.", HINT) from error


def load_state(network: nn.Module, path: Path) -> None:
    try:
        network.load_state_dict(read_state(path))
    except RuntimeError as error:
        raise WeightsError(f"{path} does not fit its settings: {describe(error)[:200]}.", HINT) from error
