"""Loads things when they are first used, since most pages need only some of a model's networks."""

import threading
from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from ocrcli.engines.base import Build, Engine, Network, Stage

T = TypeVar("T")


class Lazy(Generic[T]):
    """Calls `load` once, whichever thread asks first."""

    def __init__(self, load: Callable[[], T]) -> None:
        self._load, self._loading = load, threading.Lock()
        self._loaded: list[T] = []

    def __call__(self) -> T:
        with self._loading:
            if not self._loaded:
                self._loaded.append(self._load())
        return self._loaded[0]


class LazyEngine:
    """It compiles an ONNX file at the network's first call."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self.device, self.int8 = engine, engine.device, engine.int8
        self.batch_size, self.streams = engine.batch_size, engine.streams

    def load(self, path: Path, **options: Any) -> Network:
        network = Lazy(partial(self._engine.load, path, **options))
        return lambda *inputs: network()(*inputs)

    def load_modules(
        self, key: str, build: Build, stages: Mapping[str, Stage], wanted: Collection[str]
    ) -> dict[str, Network]:
        return self._engine.load_modules(key, build, stages, wanted)
