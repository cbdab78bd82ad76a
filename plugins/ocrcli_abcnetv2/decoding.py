"""From the decoders' output to text."""

from dataclasses import dataclass

import numpy as np

from ocrcli.arrays import Array
from ocrcli.engines import Network
from ocrcli_abcnetv2.alphabet import UNKNOWN

START = 0  # also an ordinary character


@dataclass(frozen=True, slots=True)
class Reading:
    text: str
    score: float  # mean probability of its characters, or of its end if it has none
    truncated: bool


def decode_ctc(log_probabilities: Array, alphabet: str) -> list[Reading]:
    """(K, W, classes), with the blank last. A run of equal columns is one character."""
    readings = []
    for ids, scores in zip(
        log_probabilities.argmax(axis=2), np.exp(log_probabilities.max(axis=2)), strict=True
    ):
        starts = np.flatnonzero(np.diff(ids, prepend=-1))
        written = ids[starts] <= len(alphabet)
        text = "".join((alphabet + UNKNOWN)[index] for index in ids[starts][written])
        score = np.maximum.reduceat(scores, starts)[written].mean() if text else 0
        readings.append(Reading(text, float(score), truncated=False))
    return readings


def decode(decoder: Network, encoded: Array, alphabet: str, steps: int) -> list[Reading]:
    """Runs the attention decoder on (K, W, C). Texts that have ended leave the batch."""
    count = len(encoded)
    end = len(alphabet) + 1
    ids, probabilities = np.full((count, steps), end), np.zeros((count, steps))
    active = np.arange(count)
    tokens, state = np.full(count, START, np.int64), np.zeros_like(encoded[:, 0])
    for step in range(steps):
        log_probabilities, state, _ = decoder(tokens, state, encoded)
        ids[active, step] = tokens = log_probabilities.argmax(axis=1)
        probabilities[active, step] = np.exp(log_probabilities.max(axis=1))
        if not (going := tokens != end).any():
            break
        active, tokens, state, encoded = active[going], tokens[going], state[going], encoded[going]
    characters = alphabet + UNKNOWN
    texts = ["".join(characters[index] for index in row if index != end) for row in ids]
    return [
        Reading(text, float(row[: max(len(text), 1)].mean()), truncated=len(text) == steps)
        for text, row in zip(texts, probabilities, strict=True)
    ]
