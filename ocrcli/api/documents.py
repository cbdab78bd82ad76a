"""What the Python API returns: results that can also give their text, save themselves and be shown."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, fields
from io import BytesIO
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ocrcli import results
from ocrcli.errors import InputError, NoticeWarning, UsageError
from ocrcli.files import stamp_of
from ocrcli.inputs.options import ReadOptions
from ocrcli.outputs import check_task, format_of
from ocrcli.outputs.delivery import Delivery
from ocrcli.outputs.named_output import NamedOutput
from ocrcli.plugin import Task
from ocrcli.reading.service import as_file, decode_in_process

if TYPE_CHECKING:
    from ocrcli.inputs.page import PageImage

PREVIEW_PIXELS = 1600  # A notebook's picture is at most this wide and high.


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a result's pixels come from. A file's pixels are not kept, but are decoded again if needed."""

    source: Path | bytes | PageImage
    task: Task
    options: ReadOptions
    stamp: Sequence[int] = ()  # This is the file's stamp at the time when it was read.

    @contextmanager
    def opened(self, options: ReadOptions) -> Iterator[tuple[Path, Iterator[PageImage]]]:
        if not isinstance(self.source, Path | bytes):
            yield Path(), iter([self.source])
            return
        if isinstance(self.source, Path) and not (
            self.source.exists() and stamp_of(self.source) == self.stamp
        ):
            raise InputError(f"{self.source} has changed since it was read.", "Read it again.")
        with as_file(self.source) as path, closing(decode_in_process(path, options)) as images:
            yield path, images


class _Sourced:
    """The origin is not a dataclass field, so results compare, print and convert as plain data."""

    _origin: Origin | None = None

    def _pixels(
        self, options: ReadOptions | None = None
    ) -> AbstractContextManager[tuple[Path, Iterator[PageImage]]]:
        if self._origin is None:
            raise UsageError("This result has no picture.", "Use the one that `spot` or `detect` returned.")
        return self._origin.opened(options or self._origin.options)


class Page(results.Page, _Sourced):
    @property
    def text(self) -> str:
        from ocrcli.outputs.text import text_of

        return text_of(self)

    @property
    def markdown(self) -> str:
        from ocrcli.outputs.markdown import markdown_of

        return markdown_of(self)

    def _repr_jpeg_(self) -> bytes | None:
        """Notebooks call this to show the page."""
        from ocrcli.outputs.drawing import draw

        if self._origin is None:
            return None
        with self._pixels(self._origin.options.only([self.index])) as (_, images):
            picture = draw(self, next(images))
        picture.thumbnail((PREVIEW_PIXELS, PREVIEW_PIXELS))
        picture.save(data := BytesIO(), "JPEG", quality=90)
        return data.getvalue()

    def __reduce__(self) -> tuple[object, ...]:
        return Page, tuple(getattr(self, field.name) for field in fields(self))


@dataclass(frozen=True)
class Document(_Sourced):
    source: str
    model: str
    pages: tuple[Page, ...]

    @classmethod
    def of(cls, source: str, model: str, pages: Sequence[results.Page], origin: Origin) -> Document:
        own = tuple(Page(*(getattr(page, field.name) for field in fields(page))) for page in pages)
        document = cls(source, model, own)
        for result in (document, *own):
            vars(result)["_origin"] = origin
        return document

    @property
    def text(self) -> str:
        return "\f".join(page.text for page in self.pages)

    @property
    def markdown(self) -> str:
        from ocrcli.outputs.markdown import markdown_of

        return markdown_of(*self.pages)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the format that the suffix names, as `-o` does. `force` acts as `--force` does."""
        from ocrcli.outputs.writer import Subject, write_pages

        target, origin = Path(path).expanduser().resolve(), self._origin
        if not (format := format_of(target)):
            raise UsageError(
                f"The name {path} asks for no format.", "End it in .txt, .md, .json or .pdf, say."
            )
        check_task(format, origin.task if origin else Task.SPOT)
        source = origin.source if origin and isinstance(origin.source, Path) else Path()
        output = NamedOutput(target, format, {self.source: str(source)}, force)
        output.check("force=True")
        # Only the writers that show pages use the pixels, so the source is not decoded for the others.
        pixels: Any = self._pixels() if format.shows_pages else nullcontext((source, repeat(None)))
        with pixels as (file, images), output.receiving(delivery := Delivery()) as receive:
            subject = Subject(self.source, file, self.model, origin.options if origin else ReadOptions())
            pages = zip(self.pages, images, strict=False)
            notices = write_pages(subject, pages, {format: target.suffix}, receive)
        for notice in (*notices, *delivery.notices):
            warnings.warn(f"{self.source}: {notice}", NoticeWarning, stacklevel=2)

    def _repr_jpeg_(self) -> bytes | None:
        return self.pages[0]._repr_jpeg_()

    def __reduce__(self) -> tuple[object, ...]:
        """Pickles leave out the origin, which may hold a password or a whole picture."""
        return Document, (self.source, self.model, self.pages)
