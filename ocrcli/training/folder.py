"""A training run's folder: the weights, the curves, and the checkpoint to resume from."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from filelock import FileLock, Timeout
from torch import nn

from ocrcli.errors import UsageError, WeightsError, describe
from ocrcli.files import replacing, storing, write_durably
from ocrcli.plugin import Weights
from ocrcli.training.contract import Trainer
from ocrcli.training.curves import Record, plot
from ocrcli.weights.description import STATE, write_description

SCHEMA = 1
CHECKPOINT = "checkpoint.pt"
LOCK = ".lock"


def checkpoint_in(folder: Path) -> dict[str, Any] | None:
    """None if the folder is new. Raises if it holds anything but a run."""
    path, hint = folder / CHECKPOINT, "Choose a new or empty folder."
    if not path.exists():
        if folder.is_file() or any(not file.name.startswith(".") for file in folder.glob("*")):
            raise UsageError(f"{folder} is in use.", hint)
        return None
    try:
        saved: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
        if saved["schema"] != SCHEMA:
            raise ValueError(f"its schema is {saved['schema']}, and this version reads {SCHEMA}")
    except Exception as error:  # the unpickler raises many unrelated types
        raise WeightsError(f"Can't resume from {path}: {describe(error)[:200]}.", hint) from error
    return saved


@dataclass(frozen=True, slots=True)
class RunFolder:
    path: Path
    plugin_name: str
    identity: dict[str, Any]  # what must be the same for a run to be resumed

    @contextmanager
    def claimed(self) -> Iterator[None]:
        with storing(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.path / LOCK, timeout=0):
                yield
        except Timeout:
            raise UsageError(f"Another run is training in {self.path}.", "Choose another folder.") from None

    def checkpoint(self) -> dict[str, Any] | None:
        """None if the folder is new. Raises if it holds anything but this run."""
        if (saved := checkpoint_in(self.path)) is None:
            return None
        if changed := [key for key, value in saved["identity"].items() if self.identity.get(key) != value]:
            raise UsageError(
                f"{self.path} holds a run that differs in: {', '.join(changed)}.",
                "Repeat its command to resume it, or choose a new folder.",
            )
        return saved

    def save(
        self, trainer: Trainer, network: nn.Module, history: list[Record], progress: dict[str, Any]
    ) -> None:
        """The checkpoint goes first: with it, a rerun makes all the rest again."""
        state = {name: tensor.detach().cpu().contiguous() for name, tensor in network.state_dict().items()}
        saved = {
            "schema": SCHEMA,
            "identity": self.identity,
            "network": state,
            "history": history,
            **progress,
        }
        with storing(self.path):
            with replacing(self.path / CHECKPOINT) as scratch, scratch.open("wb") as file:
                torch.save(saved, file)
                file.flush()
                os.fsync(file.fileno())
            write_description(self._description, trainer.settings, trainer.alphabet)
            for name, data in (
                (STATE, safetensors.torch.save(state)),
                ("history.jsonl", "".join(json.dumps(record) + "\n" for record in history).encode()),
                ("curves.png", plot(history)),
            ):
                with replacing(self.path / name) as scratch:
                    write_durably(scratch, data)

    def weights(self) -> Weights:
        return Weights({path.name: path for path in (self.path / STATE, self._description)}, {}, {})

    @property
    def _description(self) -> Path:
        return self.path / f"{self.plugin_name}.json"
