"""What the user sees of a job: a bar on a terminal or plain lines in a log, failures, and a summary."""

import sys
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from ocrcli.batch.finding import Input, Passed
from ocrcli.batch.worker import Outcome
from ocrcli.cli.terminal import notify

LOG_SECONDS = 10
BAR_SECONDS = 1  # A shorter job shows no bar, and so saves the import of Rich.


class Progress:
    def __init__(self) -> None:
        self.done = self.skipped = self.pages = 0
        self.failures: list[str] = []
        self._passed = Counter[Passed]()
        self._in_work: dict[str, tuple[int, int]] = {}  # It maps a file to its finished and total pages.
        self._total: int | None = None
        self._start = time.monotonic()

    def inputs_among(self, found: Iterable[Input | Passed]) -> Iterator[Input]:
        for item in found:
            if isinstance(item, Input):
                yield item
            else:
                self._passed[item] += 1

    def on_page(self, item: Input, done: int, total: int) -> None:
        if total > 1:
            self._in_work[item.source] = done, total

    def add(self, outcome: Outcome) -> None:
        self._in_work.pop(outcome.item.source, None)
        if outcome.error:
            self.failures.append(f"{outcome.item.source}: {outcome.error}")
            notify(f"error: {self.failures[-1]}")
        elif outcome.skipped:
            self.skipped += 1
        else:
            self.done += 1
        self.pages += outcome.pages
        for notice in outcome.notices:
            notify(f"{outcome.item.source}: {notice}")

    @property
    def finished(self) -> int:
        return self.done + self.skipped + len(self.failures)

    def summary(self, verb: str = "done") -> str:
        text = f"{self.done} {verb}, {self.skipped} skipped, {len(self.failures)} failed"
        if self.pages:
            text += f" ({self.pages} page{'s' * (self.pages > 1)} in {time.monotonic() - self._start:.1f} s)"
        if self._passed:
            text += "; passed over: " + ", ".join(f"{count} {why}" for why, count in self._passed.items())
        return text

    @contextmanager
    def shown(self, found: Iterable[Input | Passed], *, bar: bool) -> Iterator[None]:
        """`found` is walked a second time, for the total, so that the work need not wait for a count."""
        self._start = time.monotonic()
        stop = threading.Event()

        def count() -> None:
            self._total = sum(isinstance(item, Input) for item in found)

        def log() -> None:
            while not stop.wait(LOG_SECONDS):
                notify(self._status())

        def draw() -> None:
            if bar and not stop.wait(BAR_SECONDS):
                with self._bar():
                    stop.wait()

        threading.Thread(target=count, daemon=True).start()
        (showing := threading.Thread(target=draw if sys.stderr.isatty() else log, daemon=True)).start()
        try:
            yield
        finally:
            stop.set()
            showing.join()  # The bar must be wiped, and the cursor shown again.

    @contextmanager
    def _bar(self) -> Iterator[None]:
        from rich.console import Console
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        def render() -> Table:
            row = Table.grid(padding=(0, 1))
            begun = sum(done / total for done, total in list(self._in_work.values()))
            row.add_row(ProgressBar(self._total, self.finished + begun, width=24), self._status())
            return row

        with Live(
            console=Console(stderr=True, soft_wrap=True),
            get_renderable=render,
            transient=True,
            redirect_stdout=False,
        ):
            yield

    def _status(self) -> str:
        text = f"{self.finished}/{'?' if self._total is None else self._total} files"
        in_work = list(self._in_work.values())
        written, pages = sum(done for done, _ in in_work), sum(total for _, total in in_work)
        if in_work:
            text += f", page {min(written + 1, pages)}/{pages}"
        begun = sum(done / total for done, total in in_work)
        if self.done + begun:  # Skipped files take no time, so they don't count towards the rate.
            seconds = time.monotonic() - self._start
            rate = (self.pages + written) / seconds
            text += f", {1 / rate:.1f} s a page" if 0 < rate < 1 else f", {rate:.1f} pages/s"
            if self._total:
                left = max(self._total - self.finished - begun, 0) * seconds / (self.done + begun)
                text += f", {timedelta(seconds=round(left))} left"
        return text
