"""The work on one file of a job. The local runner and Ray's workers both call it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ocrcli.batch.destinations import Delivery, Destination, storing
from ocrcli.batch.finding import Input
from ocrcli.batch.journal import LONG, Journal
from ocrcli.batch.recipe import Recipe
from ocrcli.batch.records import digest_of
from ocrcli.errors import InputError, OcrError, unexpected
from ocrcli.files import sha256_of
from ocrcli.inputs.options import ReadOptions
from ocrcli.inputs.page import PageImage
from ocrcli.models.choice import ChosenModel
from ocrcli.reading.pool import PooledService
from ocrcli.reading.service import PageLog
from ocrcli.results import Page

OnPage = Callable[[Input, int, int], None]  # how many of that input's pages are done, and how many it has


@dataclass(frozen=True, slots=True)
class Outcome:
    item: Input
    pages: int = 0
    printed: bytes = b""  # for standard output
    error: str | None = None
    skipped: bool = False
    notices: tuple[str, ...] = ()
    to_share: Sequence[int] = ()  # pages that must be read first; then nothing was written


class _TooLong(Exception):
    """For one worker. Its argument is the pages that are left."""


class Worker:
    """As many threads as its `capacity` may call it."""

    def __init__(
        self,
        model: ChosenModel,
        options: ReadOptions,
        destination: Destination,
        files: int | None,
        on_page: OnPage = lambda item, done, total: None,
    ) -> None:
        self._model, self._options, self._destination, self._on_page = model, options, destination, on_page
        self._service = PooledService(model, destination.suffixes, files)
        self.capacity = self._service.capacity

    def process(self, item: Input, *, sharing: bool = False) -> Outcome:
        """A fault of this file is in the outcome. A fault that would hit every file is raised."""
        delivery, suffixes, log = Delivery(), self._destination.suffixes, self._log(item, sharing)
        with _faults_of(item) as failures:
            with self._destination.receiving(item, delivery) as receive:
                summary = self._service.write(
                    Path(item.path), item.source, self._options, suffixes, receive, log
                )
                delivery.failed = summary.is_mostly_unread
            log.close()
        if failures:
            return failures[0]
        error = summary.unread_notice if delivery.failed else None
        notices = summary.other_notices if delivery.failed else summary.all_notices
        printed = b"".join(delivery.printed)
        return Outcome(item, summary.pages, printed, error, notices=(*notices, *delivery.notices))

    def read_ahead(self, item: Input, pages: Sequence[int]) -> Outcome:
        """Into the journal, for `process` to find."""
        options = self._options.only(pages)
        with _faults_of(item) as failures:
            self._service.write(Path(item.path), item.source, options, {}, lambda *_: None, self._log(item))
        return failures[0] if failures else Outcome(item)

    def _log(self, item: Input, sharing: bool = False) -> "_Log":
        # A locked file's text must not lie open on the disk.
        folder = None if self._options.password else self._destination.journal_of(item)
        return _Log(item, folder, lambda: self._recipe, self._options, self._on_page, sharing)

    @cached_property
    def _recipe(self) -> str:
        return Recipe.of(self._model, self._options).digest


@dataclass
class _Log(PageLog):
    item: Input
    folder: Path | None
    recipe: Callable[[], str]
    options: ReadOptions
    on_page: OnPage
    sharing: bool
    journal: Journal | None = None
    chosen: Sequence[int] = ()
    done: int = 0

    def recall(self, image: PageImage) -> Page | None:
        if not self.chosen:
            self.chosen = self.options.chosen(image.page_count)
            if self.folder and len(self.chosen) >= LONG:
                self.journal = Journal(
                    self.folder, digest_of([self.recipe(), sha256_of(Path(self.item.path))])
                )
                if self.sharing:
                    left = [index for index in self.chosen if not self.journal.page(index)]
                    if len(left) >= LONG:
                        raise _TooLong(left)
            self.on_page(self.item, 0, len(self.chosen))
        return self.journal.page(image.index) if self.journal else None

    def keep(self, page: Page) -> None:
        if self.journal:
            with storing(self.folder or ""):
                self.journal.add(page)

    def count(self) -> None:
        self.done += 1
        self.on_page(self.item, self.done, len(self.chosen))

    def close(self) -> None:
        if self.journal:
            self.journal.clear()


@contextmanager
def _faults_of(item: Input) -> Iterator[list[Outcome]]:
    """The list gets the outcome of a block that does not finish."""
    failures: list[Outcome] = []
    try:
        yield failures
    except _TooLong as long:
        failures.append(Outcome(item, to_share=long.args[0]))
    except InputError as error:
        failures.append(Outcome(item, error=str(error)))
    except OcrError:
        raise
    except Exception as error:
        failures.append(Outcome(item, error=str(unexpected(error))))
