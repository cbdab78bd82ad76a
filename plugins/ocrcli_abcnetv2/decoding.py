"""From the decoders' output to text."""

from dataclasses import dataclass

import numpy as np

from ocrcli.arrays import Array
from ocrcli.engines import Network
from ocrcli.writing.ctc import best_path
from ocrcli_abcnetv2.alphabet import UNKNOWN

START = 0  # the attention decoder's first input; this class is also an ordinary character


@dataclass(frozen=True, slots=True)
class Transcript:
    text: str
    score: float  # mean probability of its characters, or of its end if it has none
    truncated: bool = False


def decode_ctc(log_probabilities: Array, alphabet: str) -> list[Transcript]:
    """Decodes (K, W, classes), whose last class is the blank."""
    readings = []
    for frames in log_probabilities:
        ids, scores = frames.argmax(axis=1), np.exp(frames.max(axis=1))
        peaks, _ = best_path(ids, scores, blank=len(alphabet) + 1)
        text = "".join((alphabet + UNKNOWN)[index] for index in ids[peaks])
        readings.append(Transcript(text, float(scores[peaks].mean()) if text else 0.0))
    return readings


def decode(decoder: Network, encoded: Array, alphabet: str, steps: int) -> list[Transcript]:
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
        Transcript(text, float(row[: max(len(text), 1)].mean()), truncated=len(text) == steps)
        for text, row in zip(texts, probabilities, strict=True)
    ]
