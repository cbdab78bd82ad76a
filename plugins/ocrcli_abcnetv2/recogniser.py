"""The recognition network: CoordConv, a CRNN encoder, and an attention or CTC decoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ocrcli.nn.conv import ConvNorm
from ocrcli.nn.poolers import Pooler
from ocrcli.nn.trunk import LineReader

NOISE = 6  # grey levels: fainter contrast is not amplified in full
DROPOUT = 0.1
READER_CHANNELS = 160


class CoordConv(nn.Module):
    """Lets features know where on the map they are (Liu et al. 2018)."""

    def __init__(self, channels: int = 256, depth: int = 4) -> None:
        super().__init__()
        self.convs = nn.Sequential(*(ConvNorm(channels + 2 * (i == 0), channels, 3) for i in range(depth)))

    def forward(self, features: Tensor, coordinates: Tensor) -> Tensor:
        """(B, C, H, W) and (B, 2, H, W) -> (B, C, H, W). Given its coordinates, a window of a map will do."""
        located: Tensor = features + self.convs(torch.cat([features, coordinates], dim=1))
        return located


class PixelBranch(nn.Module):
    """Pools the picture itself. A light backbone's maps are too coarse to hold small letters."""

    def __init__(self, pooler: type[Pooler], size: tuple[int, int], channels: int) -> None:
        super().__init__()
        self.pool = pooler(4 * size[0], 4 * size[1])
        self.convs = nn.Sequential(ConvNorm(3, 16, 3, stride=2), ConvNorm(16, channels, 3, stride=2))

    def forward(self, image: Tensor, curves: Tensor, batch_index: Tensor | None = None) -> Tensor:
        """(B, 3, M, N) and (K, 8, 2) in pixels -> (K, C, H, W), to be added to the pooled features."""
        crops = self.pool(image, curves, batch_index)
        crops = crops - crops.mean(dim=(2, 3), keepdim=True)
        crops = crops / ((crops * crops).mean(dim=(1, 2, 3), keepdim=True) + NOISE**2).sqrt()
        detail: Tensor = self.convs(crops.contiguous(memory_format=torch.channels_last))
        return detail


class Encoder(nn.Module):
    def __init__(self, in_channels: int, channels: int, tower_depth: int) -> None:
        super().__init__()
        self.tower = nn.Sequential(*(ConvNorm(in_channels, in_channels, 3) for _ in range(tower_depth)))
        self.flatten = nn.Sequential(
            *(ConvNorm(n, channels, 3, stride=(2, 1), groups=channels // 8) for n in (in_channels, channels))
        )
        self.lstm = nn.LSTM(channels, channels, bidirectional=True)
        self.project = nn.Linear(2 * channels, channels)

    def forward(self, pooled: Tensor) -> Tensor:
        columns = self.flatten(self.tower(pooled)).mean(dim=2)  # (K, C, H, W) -> (K, C, W)
        context, _ = self.lstm(columns.permute(2, 0, 1))  # (W, K, 2C)
        encoded: Tensor = self.project(context).transpose(0, 1)  # (K, W, C)
        return encoded


class Decoder(nn.Module):
    """One step. The caller loops, so it can stop as soon as a text ends."""

    def __init__(self, classes: int, channels: int = 256) -> None:
        super().__init__()
        self.embedding = nn.Embedding(classes, channels)
        self.attend = nn.Linear(channels, 1)
        self.combine = nn.Linear(2 * channels, channels)
        self.gru = nn.GRUCell(channels, channels)
        self.classify = nn.Linear(channels, classes)

    def forward(self, token: Tensor, state: Tensor, encoded: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """(K,), (K, C) and (K, W, C) -> log-probabilities (K, classes), the next state, attention (K, W)."""
        attention = self.attend(torch.tanh(state[:, None] + encoded))[..., 0].softmax(dim=1)
        context = (attention[:, None] @ encoded)[:, 0]  # (K, C)
        embedded = F.dropout(self.embedding(token), DROPOUT, self.training)
        state = self.gru(self.combine(torch.cat([embedded, context], dim=1)).relu(), state)
        return self.classify(state).log_softmax(dim=1), state, attention


class CtcDecoder(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        """(K, W, C) -> log-probabilities (K, W, classes)."""
        return super().forward(input).float().log_softmax(dim=-1)


class WordReader(LineReader):
    """Reads a word from the page's own pixels. It needs no detector, so it can learn from far more words."""

    def __init__(self, blocks: int, classes: int) -> None:
        super().__init__(READER_CHANNELS, blocks, classes, blank_first=False)

    def forward(self, rows: Tensor) -> Tensor:
        """uint8 (K, 48, W) -> log-probabilities (K, W/4, classes)."""
        return self.logits(rows).float().log_softmax(dim=-1)
