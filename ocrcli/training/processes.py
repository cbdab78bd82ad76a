"""Several training processes, as torchrun starts them. Alone, a process is rank 0 of 1."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
from torch import Tensor, distributed

from ocrcli.engines.devices import usable_cores

PATIENCE = timedelta(hours=2)  # the others wait while the first validates


def rank() -> int:
    return int(os.environ.get("RANK", 0)) if count() > 1 else 0


def count() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


def cores_each() -> int:
    return max(usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1)), 1)


@contextmanager
def joined(device_name: str) -> Iterator[torch.device]:
    """This process's device. Under torchrun, each takes the GPU of its number."""
    device = torch.device(device_name)
    if count() == 1:
        yield device
        return
    if device.type == "cuda":
        torch.cuda.set_device(device := torch.device("cuda", int(os.environ["LOCAL_RANK"])))
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=PATIENCE)
    try:
        yield device
    finally:
        distributed.destroy_process_group()


def averaged(value: Tensor) -> Tensor:
    """Over the processes, all of which must call this."""
    if count() == 1:
        return value
    total = value.detach().clone()
    distributed.all_reduce(total)
    return total / count()
