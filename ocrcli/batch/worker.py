"""The work on one file of a job. The local runner and Ray's workers both call it."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ocrcli.batch.destinations import Destination
from ocrcli.batch.finding import Input
from ocrcli.batch.provenance import Provenance
from ocrcli.errors import InputError, OcrError, unexpected
from ocrcli.files import digest_of, sha256_of
from ocrcli.inputs.isolated import ChildDecoders
from ocrcli.inputs.options import ReadOptions
from ocrcli.models.choice import ChosenModel
from ocrcli.outputs.delivery import Delivery
from ocrcli.reading.journal import Journal
from ocrcli.reading.pool import Pool
from ocrcli.reading.service import Service

MIN_JOURNAL_PAGES = 8  # A file with fewer pages is read again from its start if the job is killed.
MIN_SHARED_PAGES = 8  # With fewer pages left to read, a file is not shared among Ray's workers.

OnPage = Callable[[Input, int, int], None]  # It gets an input, its finished pages and its total.


@dataclass(frozen=True, slots=True)
class Outcome:
    item: Input
    pages: int = 0
    printed: bytes = b""  # This goes to standard output.
    error: str | None = None
    skipped: bool = False
    notices: tuple[str, ...] = ()
    to_share: Sequence[int] = ()  # If this lists pages, they must be read first, and nothing was written.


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
        decoders, pool = ChildDecoders(model.device.threads), Pool(model, files, destination.suffixes)
        self._service, self.capacity = Service(decoders, pool), pool.capacity

    def process(self, item: Input, *, sharing: bool = False) -> Outcome:
        """Read and write a file. With `sharing`, a long one is not read: the outcome lists its pages."""
        try:
            return self._process(item, sharing)
        except Exception as error:
            return _failure(item, error)

    def read_ahead(self, item: Input, indices: Sequence[int]) -> Outcome:
        """Read some pages into the file's journal, where `process` will find them."""
        try:
            with (
                self._service.open(Path(item.path), self._options.only(indices)) as file,
                closing(self._service.read(file, journal=self._journal(item))) as pages,
            ):
                return Outcome(item, sum(1 for _ in pages))
        except Exception as error:
            return _failure(item, error)

    def _process(self, item: Input, sharing: bool) -> Outcome:
        def on_page(done: int) -> None:
            self._on_page(item, done, len(file.indices))

        delivery, suffixes = Delivery(), self._destination.suffixes
        with ExitStack() as opened:
            file = opened.enter_context(self._service.open(Path(item.path), self._options))
            journal = self._journal(item) if len(file.indices) >= MIN_JOURNAL_PAGES else None
            if journal and sharing:
                left = [index for index in file.indices if not journal.page(index)]
                if len(left) >= MIN_SHARED_PAGES:
                    return Outcome(item, to_share=left)
            on_page(0)
            # The input is closed first, so that nothing is stored if it has changed meanwhile.
            with self._destination.receiving(item, delivery) as receive, opened.pop_all():
                pages = self._service.read(file, journal=journal)
                summary = self._service.write(file, item.source, pages, suffixes, receive, on_page)
                delivery.failed = summary.is_mostly_unread
        if journal:
            journal.clear()
        error = summary.unread_notice if delivery.failed else None
        notices = summary.other_notices if delivery.failed else summary.all_notices
        return Outcome(item, summary.pages, delivery.printed, error, notices=(*notices, *delivery.notices))

    def _journal(self, item: Input) -> Journal | None:
        # A locked file gets no journal, since its text must not lie open on the disk.
        if self._options.password or not (folder := self._destination.journal_of(item)):
            return None
        return Journal(folder, digest_of([self._provenance, sha256_of(Path(item.path))]))

    @cached_property
    def _provenance(self) -> str:
        return Provenance.of(self._model, self._options).digest


def _failure(item: Input, error: Exception) -> Outcome:
    """A fault of this file becomes its outcome. A fault that would hit every file is raised again."""
    if isinstance(error, OcrError) and not isinstance(error, InputError):
        raise error
    return Outcome(item, error=str(error if isinstance(error, InputError) else unexpected(error)))
