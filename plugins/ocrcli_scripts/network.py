"""The reader, and the scout: a much smaller network that only names the script."""

from pathlib import Path

import torch
from torch import Tensor, nn

from ocrcli.nn.conv import ConvNorm, fold_batch_norms
from ocrcli.nn.rows import HEIGHT
from ocrcli.nn.state import load_state
from ocrcli.nn.trunk import ConvNextBlock, LineReader, Trunk
from ocrcli_scripts.settings import SCRIPTS, Settings


class ScriptReader(LineReader):
    """A line reader with a second head, which names the script."""

    def __init__(self, settings: Settings, classes: int) -> None:
        super().__init__(settings.channels, settings.blocks, classes)
        self.name = nn.Linear(2 * settings.channels, len(SCRIPTS))

    def characters_and_scripts(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """(B, 48, W) -> logits of characters (B, W/4, classes) and of scripts (B, W/16, scripts)."""
        columns = self.trunk(rows)
        count, _, channels = columns.shape
        return self.characters(columns), self.name(columns.reshape(count, -1, 2 * channels))

    def forward(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        characters, scripts = self.characters_and_scripts(rows)
        return characters.softmax(dim=-1), scripts.softmax(dim=-1)


class Scout(nn.Module):
    """Names the script from a strip of half the size, at a thirtieth of the reader's cost."""

    def __init__(self) -> None:
        super().__init__()
        convs = nn.Sequential(
            ConvNorm(1, 16, 3, stride=2),
            ConvNorm(16, 32, 3, stride=2),
            ConvNorm(32, 64, 3, stride=(2, 1)),
            ConvNorm(64, 96, 3, stride=(1, 2)),  # 3 rows
        )
        self.trunk = Trunk(convs, 3 * 96, [ConvNextBlock(96, 2, 2) for _ in range(3)])
        self.name = nn.Linear(96, len(SCRIPTS))

    def logits(self, rows: Tensor) -> Tensor:
        """(B, 24, W) -> (B, W/8, scripts)."""
        logits: Tensor = self.name(self.trunk(rows))
        return logits

    def forward(self, rows: Tensor) -> Tensor:
        return self.logits(rows).softmax(dim=-1)


class Networks(nn.Module):
    def __init__(self, settings: Settings, classes: int) -> None:
        super().__init__()
        self.reader, self.scout = ScriptReader(settings, classes), Scout()


def build_stages(
    path: Path, settings: Settings, classes: int
) -> dict[str, tuple[nn.Module, tuple[Tensor, ...]]]:
    networks = Networks(settings, classes)
    load_state(networks, path)
    fold_batch_norms(networks)
    return {
        "reader": (networks.reader, (torch.zeros(1, HEIGHT, 256, dtype=torch.uint8),)),
        "scout": (networks.scout, (torch.zeros(1, HEIGHT // 2, 128, dtype=torch.uint8),)),
    }
