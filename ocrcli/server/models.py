"""The models that the server holds: one copy of its own, and those of languages while they are in use."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageDraw

from ocrcli.errors import Notify, UsageError, WeightsError, describe
from ocrcli.inputs.options import DEFAULTS
from ocrcli.inputs.page import PageImage
from ocrcli.models import zoo
from ocrcli.models.choice import ChosenModel, ModelChoice
from ocrcli.reading.pool import Pool

CALM_ROUNDS = 30  # After this many calls of `tidy` without a need for it, a loaded model is given up.
RENEWAL_REQUESTS = 50  # So many varied requests can leave hundreds of megabytes in the networks' caches.


@dataclass(eq=False)
class _Loaded:
    pool: Pool
    users: int = 0
    idle_rounds: int = 0
    requests: int = 0


class Models:
    """Any thread may borrow a model. One thread calls `tidy` at regular times."""

    def __init__(self, choice: ModelChoice, notify: Notify) -> None:
        self._choice, self._notify = choice, notify
        self.chosen = choice.resolve(notify, notify, fall_back=True)
        self._own = _Loaded(_warm_pool(self.chosen, under_load=False))
        self.capacity = self._own.pool.capacity
        self._by_files = {self._files(choice.lang): self.chosen}
        self._languages: dict[tuple[str, ...], _Loaded] = {}
        self._retired: list[_Loaded] = []
        self._lending, self._fetching = threading.Lock(), threading.Lock()
        self._may_reload = self.chosen.device.name == "cpu"
        self._is_under_load, self._rounds_since_load = False, CALM_ROUNDS

    @contextmanager
    def borrowed(self, lang: str | None) -> Iterator[Pool]:
        chosen = self._chosen_for(lang) if lang else self.chosen
        with self._lending:
            if (key := _digests(chosen)) == _digests(self.chosen):
                loaded = self._own
            else:
                loaded = self._languages[key] = self._languages.get(key) or _Loaded(Pool(chosen))
            loaded.users, loaded.idle_rounds = loaded.users + 1, 0
            loaded.requests += 1
        try:
            yield loaded.pool
        finally:
            with self._lending:
                loaded.users -= 1

    def tidy(self) -> bool:
        """Suit the model to the load, and drop what is no longer used. Tell whether anything was dropped."""
        self._reload_if_due()
        with self._lending:
            self._own.idle_rounds += not self._own.users
            for key, loaded in list(self._languages.items()):
                loaded.idle_rounds += not loaded.users
                if loaded.idle_rounds >= CALM_ROUNDS:
                    self._retired.append(self._languages.pop(key))
        unused = [loaded for loaded in self._retired if not loaded.users]
        for loaded in unused:
            self._retired.remove(loaded)
            loaded.pool.close()
        return bool(unused)

    def _reload_if_due(self) -> None:
        """A network's cores per page are fixed when it is compiled, so another load needs another copy.

        A copy that has done much work is also replaced when it is idle, since only that empties its caches.
        Requests go on with the old copy while the new one is loaded, and the old one is then dropped.
        """
        self._rounds_since_load = 0 if self._own.users > 1 else self._rounds_since_load + 1
        under_load = self._rounds_since_load < CALM_ROUNDS and self.chosen.device.threads > 1
        has_grown = self._own.requests >= RENEWAL_REQUESTS and self._own.idle_rounds >= CALM_ROUNDS
        if not (self._may_reload and (has_grown or under_load != self._is_under_load)):
            return
        try:
            suited = _Loaded(_warm_pool(self.chosen, under_load))
        except Exception as error:  # The weights may have been moved. The loaded copy still works.
            self._may_reload = False
            self._notify(f"The model can't be loaded again, so it stays as it is: {describe(error)}.")
            return
        with self._lending:
            self._retired.append(self._own)
            self._own, self._is_under_load = suited, under_load

    def _chosen_for(self, lang: str) -> ChosenModel:
        """Only the few languages that have weights of their own need another model."""
        if (files := self._files(lang)) not in self._by_files:
            with self._fetching:
                if files not in self._by_files:
                    self._by_files[files] = self._fetched(lang)
        return self._by_files[files]

    def _fetched(self, lang: str) -> ChosenModel:
        try:
            chosen = replace(self._choice, lang=lang).resolve(self._notify, self._notify, fall_back=True)
        except WeightsError as error:
            self._notify(error.message)  # It names hosts and paths, which only the server's owner may see.
            raise UsageError(
                f"This server has no weights for the language '{lang}', and can't fetch them.",
                "Leave out `lang`, or ask the server's owner to fetch them.",
            ) from error
        return replace(chosen, expected=())

    def _files(self, lang: str | None) -> frozenset[str]:
        entries = zoo.with_parts(zoo.find(self._choice.model, lang), lang)
        return frozenset(file.name for entry in entries for file in entry.variant.files.values())


def _digests(chosen: ChosenModel) -> tuple[str, ...]:
    return tuple(model.weights.digest for model in (chosen, *chosen.parts.values()))


def _warm_pool(chosen: ChosenModel, under_load: bool) -> Pool:
    """Under load each page gets one core, and otherwise all of them.

    The pool has read one picture, so that the first request does not wait to compile.
    """
    (pool := Pool(chosen)).prepare(chosen.device.threads if under_load else 1)
    picture = Image.new("RGB", (320, 64), "white")
    ImageDraw.Draw(picture).text((12, 16), "Ready to read", "black", font_size=28)
    pool.submit(PageImage(0, np.array(picture)), None, DEFAULTS, lambda page: None).result()
    return pool
