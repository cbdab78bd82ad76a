"""A run's batches. They follow from the seed alone, so a resumed run sees what an unbroken one would."""

import math
from collections.abc import Iterator, Mapping
from itertools import chain, islice

import cv2
import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from ocrcli.arrays import Array
from ocrcli.training import processes
from ocrcli.training.contract import Batch, Trainer
from ocrcli.training.material import Material

ROUND_PIXELS = 3_000_000
ROUND_STEPS = 16
SHARED_BYTES = 4_000_000  # a larger array goes between processes in shared memory, since a pipe is slow

Drawn = Mapping[str, Array | torch.Tensor]


class _Rounds(Dataset[list[Drawn]]):
    """Batches are drawn several at a time, so that one picture's lines get spread over them."""

    def __init__(self, trainer: Trainer, material: Material) -> None:
        self.trainer, self.material, self.rank = trainer, material, processes.rank()
        self.steps = min(max(ROUND_PIXELS // (trainer.plan.batch * trainer.plan.crop**2), 1), ROUND_STEPS)

    def __getitem__(self, index: int) -> list[Drawn]:
        rng = np.random.default_rng([self.trainer.plan.seed, self.rank, index])
        return [
            {name: torch.from_numpy(a) if a.nbytes > SHARED_BYTES else a for name, a in arrays.items()}
            for arrays in self.trainer.batches(self.material, rng, self.steps)
        ]


def batches(trainer: Trainer, material: Material, done: int, workers: int) -> Iterator[Drawn]:
    """One for each step after the first `done`."""
    rounds, steps = _Rounds(trainer, material), trainer.plan.steps
    first, skipped = divmod(done, rounds.steps)
    wanted = range(first, math.ceil(steps / rounds.steps))
    loader = DataLoader(
        rounds, batch_size=None, sampler=wanted, num_workers=workers, collate_fn=list, worker_init_fn=_alone
    )
    return islice(chain.from_iterable(loader), skipped, skipped + max(steps - done, 0))


def _alone(worker: int) -> None:
    """Each worker has one core."""
    cv2.setNumThreads(0)


def as_batch(arrays: Drawn, device: torch.device) -> Batch:
    return {name: torch.as_tensor(array).to(device) for name, array in arrays.items()}
