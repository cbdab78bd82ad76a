"""What the user sees of a training run: a bar on a terminal, or plain lines in a log."""

import sys
import time
from collections.abc import Mapping
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from ocrcli.cli.terminal import notify
from ocrcli.training.curves import SCORES

LOG_SECONDS = 30


def summary(scores: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {value:.1f}" for name, value in scores.items() if name in SCORES)


class TrainingProgress:
    def __init__(self, steps: int, shown: bool) -> None:
        self._steps, self._shown, self._loss = steps, shown, ""
        self._start: tuple[int, float] | None = None
        self._logged = time.monotonic()
        self._bar = Progress(
            BarColumn(24),
            TextColumn("{task.description}"),
            console=Console(stderr=True),
            transient=True,
            disable=not (shown and sys.stderr.isatty()),
        )
        self._task = self._bar.add_task("", total=steps)

    def __enter__(self) -> Self:
        if not self._bar.disable:
            self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def report(self, step: int, values: Mapping[str, float]) -> None:
        now = time.monotonic()
        if self._start is None:
            self._start = step, now
            if step and self._shown:
                notify(f"Resuming after step {step}")
            return
        if values.keys() & SCORES:
            notify(f"Validation after step {step}: {summary(values)}")
        elif values:
            self._loss = f", loss {sum(values.values()):.3f}"
        left = (self._steps - step) * (now - self._start[1]) / (step - self._start[0])
        status = f"step {step}/{self._steps}{self._loss}, {timedelta(seconds=round(left))} left"
        self._bar.update(self._task, completed=step, description=status)
        if self._bar.disable and now - self._logged > LOG_SECONDS:
            notify(status)
            self._logged = now
