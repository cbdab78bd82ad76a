"""Runs a job's files as Ray tasks. Ray schedules them, and retries those of a worker that is lost."""

import logging
import os
import secrets
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any
from unittest.mock import patch

from ocrcli.batch.destinations import Destination
from ocrcli.batch.finding import Input
from ocrcli.batch.provenance import Provenance
from ocrcli.batch.worker import OnPage, Outcome, Worker
from ocrcli.engines.devices import FEEDERS, fault_of
from ocrcli.errors import DeviceError, Notify, OcrError, UsageError, WeightsError, describe
from ocrcli.inputs.options import ReadOptions
from ocrcli.models.choice import ChosenModel, ModelChoice

RETRIES = 3
MAX_TASK_PAGES = 16  # One task reads at most this many pages of a long file.

_Reply = tuple[Outcome | OcrError, list[str]]  # The list holds the worker's warnings.


@dataclass(frozen=True, slots=True)
class _Assignment:
    id: str
    choice: ModelChoice
    provenance: str
    options: ReadOptions
    destination: Destination


class Cluster:
    def __init__(self, ray: Any, assignment: _Assignment, warn: Notify, on_page: OnPage) -> None:
        resources = ray.cluster_resources()
        choice = assignment.choice
        cores, gpus = (
            int(resources.get("CPU", 0)),
            0 if choice.device == "cpu" else int(resources.get("GPU", 0)),
        )
        if choice.device == "cuda" and not gpus:
            raise DeviceError("The Ray cluster has no GPU.", "Use --device cpu.")
        # Ray counts every card, whether or not this PyTorch can use it.
        if gpus and choice.device == "auto":
            with _reporting_faults(ray):
                fault = ray.get(ray.remote(num_cpus=0, num_gpus=1)(_gpu_fault).remote())
            if fault:
                warn(f"Using the CPU, since {fault}. --device cpu skips this check.")
                gpus = 0
        threads = choice.threads or (2 if gpus else 1)
        largest = max(int(node["Resources"].get("CPU", 0)) for node in ray.nodes())
        threads = min(threads, largest or threads)  # With more, no node could ever take a task.
        workers = max(min(cores // threads, FEEDERS * gpus or cores), 1)
        self.capacity = 2 * workers  # Each worker has a next file waiting.
        choice = replace(choice.absolute(), device=choice.device if gpus else "cpu", threads=threads)
        self._ray, self._warn, self._on_page = ray, warn, on_page
        self._assignment = ray.put(replace(assignment, choice=choice))
        # max_calls=0 keeps a GPU worker, and so its model, from one task to the next.
        self._task = ray.remote(
            num_cpus=threads, num_gpus=min(gpus, 1 / FEEDERS), max_retries=RETRIES, max_calls=0
        )(_process)

    def process(self, item: Input) -> Outcome:
        """A long file's pages are read by all workers, and then written by one."""
        outcome = self._outcome(item, self._task.remote(self._assignment, item, sharing=True))
        if not (pages := outcome.to_share):
            return outcome
        size = min(max(len(pages) // self.capacity, 1), MAX_TASK_PAGES)
        shares = [pages[first : first + size] for first in range(0, len(pages), size)]
        tasks = [self._task.remote(self._assignment, item, share) for share in shares]
        for number, task in enumerate(tasks):
            self._on_page(item, number * size, len(pages))
            if (outcome := self._outcome(item, task)).error:
                return outcome
        return self._outcome(item, self._task.remote(self._assignment, item))

    def _outcome(self, item: Input, task: Any) -> Outcome:
        faults = self._ray.exceptions
        with _reporting_faults(self._ray):
            try:
                result: _Reply = self._ray.get(task)
            except (faults.WorkerCrashedError, faults.OutOfMemoryError):
                error = f"It took down {RETRIES + 1} workers. Read it on a machine with more memory."
                return Outcome(item, error=error)
        outcome, warnings = result
        for warning in warnings:
            self._warn(f"A worker says: {warning}")
        if isinstance(outcome, OcrError):
            raise outcome
        return outcome


@contextmanager
def _reporting_faults(ray: Any) -> Iterator[None]:
    try:
        yield
    except ray.exceptions.RayError as error:
        hint = "Check that each node has this version of ocrcli, then run the command again."
        raise DeviceError(f"The Ray cluster failed: {describe(error)[-300:]}.", hint) from error


@contextmanager
def joined(
    address: str,
    choice: ModelChoice,
    model: ChosenModel,
    options: ReadOptions,
    destination: Destination,
    warn: Notify,
    on_page: OnPage,
) -> Iterator[Cluster]:
    if choice.device not in ("auto", "cpu", "cuda"):
        raise UsageError(f"Ray can't be told to use {choice.device}.", "Choose auto, cpu or cuda.")
    if address == "local":
        # Ray reads these when it is imported. They keep it on loopback, and keep other users out.
        os.environ.update(
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex()
        )
    try:
        import ray
    except ImportError:
        raise UsageError(
            "Ray is not installed.", 'Install ocrcli with its extra: pip install ".[ray]".'
        ) from None
    quietly: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        if address == "local":
            # Even with the dashboard and usage reports off, Ray's API server asks cloud metadata
            # addresses where it runs. Tasks don't need that server, and Ray has no switch for it.
            with patch("ray._private.node.Node.start_api_server"):
                context = ray.init(
                    "local", include_dashboard=False, object_store_memory=200 * 2**20, **quietly
                )
        else:
            ray.init(address, **quietly)
    except Exception as error:  # Ray raises many unrelated types.
        raise DeviceError(f"Can't use Ray at {address}: {describe(error)}.") from error
    try:
        choice = replace(choice.fixed_to(model), device=choice.device_for(model.entry))
        assignment = _Assignment(
            uuid.uuid4().hex, choice, Provenance.of(model, options).digest, options, destination
        )
        yield Cluster(ray, assignment, warn, on_page)
    finally:
        ray.shutdown()
        if address == "local":
            shutil.rmtree(context.address_info["session_dir"], ignore_errors=True)


_workers: dict[str, Worker] = {}  # This keeps the process's worker between tasks.


def _gpu_fault() -> str | None:
    return fault_of("cuda")


def _process(
    assignment: _Assignment, item: Input, pages: Sequence[int] = (), sharing: bool = False
) -> _Reply:
    warnings: list[str] = []
    try:
        if assignment.id not in _workers:
            model = assignment.choice.resolve(lambda notice: None, warnings.append)
            if Provenance.of(model, assignment.options).digest != assignment.provenance:
                raise WeightsError(
                    "A worker has other weights or another version than this machine.",
                    "Install the same version on each node, and share one --weights-dir.",
                )
            _workers.clear()
            _workers[assignment.id] = Worker(model, assignment.options, assignment.destination, files=1)
        worker = _workers[assignment.id]
        return worker.read_ahead(item, pages) if pages else worker.process(item, sharing=sharing), warnings
    except OcrError as error:  # It is returned, since Ray would wrap a raised error in a traceback.
        return error, warnings
