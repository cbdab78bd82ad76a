"""The recognition network: CoordConv, a CRNN encoder and an attention decoder."""

import torch
from torch import Tensor, nn

from ocrcli.nn.conv import ConvNorm


class CoordConv(nn.Module):
    """Lets features know where on the map they are (Liu et al. 2018)."""

    def __init__(self, channels: int = 256, depth: int = 4) -> None:
        super().__init__()
        self.convs = nn.Sequential(*(ConvNorm(channels + 2 * (i == 0), channels, 3) for i in range(depth)))

    def forward(self, features: Tensor, coordinates: Tensor) -> Tensor:
        """(B, C, H, W) and (B, 2, H, W) -> (B, C, H, W). Given its coordinates, a window of a map will do."""
        located: Tensor = features + self.convs(torch.cat([features, coordinates], dim=1))
        return located


class Encoder(nn.Module):
    def __init__(self, channels: int = 256, tower_depth: int = 2, groups: int = 32) -> None:
        super().__init__()
        self.tower = nn.Sequential(*(ConvNorm(channels, channels, 3) for _ in range(tower_depth)))
        self.flatten = nn.Sequential(
            *(ConvNorm(channels, channels, 3, stride=(2, 1), groups=groups) for _ in range(2))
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
        state = self.gru(self.combine(torch.cat([self.embedding(token), context], dim=1)).relu(), state)
        return self.classify(state).log_softmax(dim=1), state, attention
