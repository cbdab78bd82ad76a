"""Runs a network of Hugging Face Transformers that writes text, for a plugin that has `runs_pytorch`."""

import threading
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import logging

from ocrcli.engines import Engine
from ocrcli.plugin import Weights

_one_at_a_time = threading.Lock()  # Each call uses all the cores, and parallel calls would crash MPS.


@dataclass(frozen=True, slots=True)
class Generation:
    tokens: list[int]  # without the end token
    scores: list[float]  # the probability of each
    ended: bool  # False: it ran out of steps


class Generator:
    """Decodes greedily, on the core's device and in its precision. Threads may share it."""

    def __init__(self, architecture: Any, weights: Weights, engine: Engine) -> None:
        """`architecture` is the network's class. No code from the weights' repository is run."""
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self.folder = weights.file("config.json").parent
        self._device, self._dtype = engine.device, _dtype(engine.device, weights.settings.get("exact", False))
        # The warnings are about old names in the model's configuration, which the user can't change.
        with _one_at_a_time, warnings.catch_warnings(action="ignore", category=FutureWarning):
            network = architecture.from_pretrained(self.folder, dtype=self._dtype, use_safetensors=True)
            self._network = network.to(self._device)

    def generate(self, inputs: Mapping[str, Tensor], most_tokens: int) -> list[Generation]:
        """One generation for each row of the batch."""
        steps: list[Tensor] = []

        def note_scores(_: Tensor, logits: Tensor) -> Tensor:
            steps.append(logits.softmax(dim=-1).amax(dim=-1))  # (B, vocabulary) -> (B,)
            return logits

        placed = {
            name: value.to(self._device, self._dtype if value.is_floating_point() else None)
            for name, value in inputs.items()
        }
        with _one_at_a_time:
            sequences = self._network.generate(
                **placed, max_new_tokens=most_tokens, use_cache=True, logits_processor=[note_scores]
            )
        end, found = self._network.generation_config.eos_token_id, []
        rows = zip(sequences[:, -len(steps) :].tolist(), torch.stack(steps, 1).tolist(), strict=True)
        for tokens, scores in rows:
            length = tokens.index(end) if end in tokens else len(tokens)
            found.append(Generation(tokens[:length], scores[:length], end in tokens))
        return found


def _dtype(device: str, exact: bool) -> torch.dtype:
    """bfloat16 is used only where the hardware has it, since emulating it is slower than float32."""
    if device.startswith("cuda"):
        is_fast = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_fast = device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if is_fast and not exact else torch.float32
