"""Keeps a bounded number of files in flight."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Protocol

from ocrcli.batch.finding import Input
from ocrcli.batch.worker import Outcome

BACKLOG_FILES = 16  # This many are queued for each file in work, so that a slow one holds up no other.


class WorkerPool(Protocol):
    """One local `Worker`, or a cluster of them."""

    capacity: int

    def process(self, item: Input) -> Outcome: ...


def run(
    items: Iterable[Input],
    start_workers: Callable[[], WorkerPool],
    is_done: Callable[[Input], bool],
    *,
    ordered: bool,
) -> Generator[Outcome]:
    """The workers start with the first file that needs work, so a finished job loads nothing."""
    workers, threads = None, None
    pending: list[Future[Outcome]] = []

    def collect(block: bool) -> Iterator[Outcome]:
        watched = pending[:1] if ordered else pending
        # The waits are short, since Windows delivers Ctrl-C only between them.
        for future in wait(watched, 0.5 if block else 0, FIRST_COMPLETED).done:
            pending.remove(future)
            yield future.result()

    try:
        for item in items:
            if item.error:
                pending.append(failed := Future[Outcome]())
                failed.set_result(Outcome(item, error=str(item.error)))
            elif is_done(item):
                yield Outcome(item, skipped=True)
            else:
                workers = workers or start_workers()
                threads = threads or ThreadPoolExecutor(workers.capacity)
                pending.append(threads.submit(workers.process, item))
            if pending:
                yield from collect(block=False)
            while workers and len(pending) >= BACKLOG_FILES * workers.capacity:
                yield from collect(block=True)
        while pending:
            yield from collect(block=True)
    finally:
        if threads:
            threads.shutdown(wait=False, cancel_futures=True)
