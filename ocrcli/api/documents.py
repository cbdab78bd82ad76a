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
from ocrcli.outputs import Format, Receive, check_task, format_named, format_of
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


@dataclass(frozen=True, slots=True)
class PageWord(results.Word):
    """A word together with its place on the page."""

    box: tuple[int, int, int, int]  # It is level: left, top, right and bottom, as Pillow's `crop` takes it.
    block: int | None
    line: int | None


class Page(results.Page, _Sourced):
    @property
    def words(self) -> tuple[PageWord, ...]:
        """The words that were read, in reading order."""
        from ocrcli.outputs.writer import pixel_box

        return tuple(
            PageWord(
                word.polygon, word.text, word.text_score, pixel_box([word.polygon]), each.block, each.line
            )
            for each in self.regions
            for word in each.as_words()
            if word.text
        )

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
        target = Path(path).expanduser().resolve()
        if not (format := format_of(target)):
            raise UsageError(
                f"The name {path} asks for no format.", "End it in .txt, .md, .json or .pdf, say."
            )
        output = NamedOutput(target, format, {self.source: str(self._path)}, force)
        output.check("force=True")
        with output.receiving(delivery := Delivery()) as receive:
            notices = self._write(format, target.suffix, receive)
        self._warn(*notices, *delivery.notices)

    def to_bytes(self, format: str) -> bytes:
        """Return what `-f` would print. A suffix names a format too, so `png` gives a drawn PNG."""
        suffix = "." + format.strip().lower().removeprefix(".")
        named = format_of(Path(f"result{suffix}"))
        chosen, delivery = named or format_named(format), Delivery()
        if chosen is Format.IMAGE and len(self.pages) > 1:
            raise UsageError("Its pages make several pictures.", "Use `save`, or read one page with `pages`.")
        self._warn(*self._write(chosen, suffix if named else chosen.suffix, delivery.collect))
        return delivery.printed

    @property
    def _path(self) -> Path:
        return self._origin.source if self._origin and isinstance(self._origin.source, Path) else Path()

    def _write(self, format: Format, suffix: str, receive: Receive) -> list[str]:
        from ocrcli.outputs.writer import Subject, write_pages

        origin = self._origin
        check_task(format, origin.task if origin else Task.SPOT)
        # Only the writers that show pages use the pixels, so the source is not decoded for the others.
        pixels: Any = self._pixels() if format.shows_pages else nullcontext((self._path, repeat(None)))
        with pixels as (file, images):
            subject = Subject(self.source, file, self.model, origin.options if origin else ReadOptions())
            return write_pages(subject, zip(self.pages, images, strict=False), {format: suffix}, receive)

    def _warn(self, *notices: str) -> None:
        for notice in notices:
            warnings.warn(f"{self.source}: {notice}", NoticeWarning, stacklevel=3)

    def _repr_jpeg_(self) -> bytes | None:
        return self.pages[0]._repr_jpeg_()

    def __reduce__(self) -> tuple[object, ...]:
        """Pickles leave out the origin, which may hold a password or a whole picture."""
        return Document, (self.source, self.model, self.pages)
