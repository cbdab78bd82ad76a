"""The program of a pool's further processes. They only read pages; the first one decodes and writes."""

from collections.abc import Callable

from ocrcli.models.choice import ChosenModel
from ocrcli.processes.memory import return_large_blocks
from ocrcli.processes.remote import serve
from ocrcli.processes.runtime import tune_process
from ocrcli.reading.executor import InProcess
from ocrcli.results import Page


def _make_reader(chosen: ChosenModel, streams: int) -> Callable[..., Page]:
    (executor := InProcess(chosen)).prepare(streams)
    return executor.read_page


if __name__ == "__main__":
    tune_process()
    return_large_blocks()
    serve(_make_reader)
