"""Binds pages into one PDF, keeping only a few of them in memory."""

import io
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Self

import pikepdf

VOLUME_BYTES = 16 * 2**20  # of pages that are held in memory before they go to the disk
PAGE_BYTES = 2**24 // 100  # what an open PDF is taken to cost beside its streams


def saved(document: pikepdf.Pdf, file: IO[bytes]) -> None:
    """Saves the document with its streams and its encryption unchanged."""
    locked = document.is_encrypted
    document.save(
        file,  # type: ignore[arg-type]
        encryption=locked or None,
        deterministic_id=not locked,
        fix_metadata_version=False,
        object_stream_mode=pikepdf.ObjectStreamMode.preserve,
    )


class Book:
    def __init__(self) -> None:
        self._files = ExitStack()
        self._volumes: list[pikepdf.Pdf] = []  # on the disk
        self._loose: list[pikepdf.Pdf] = []
        self._held = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._files.close()

    def add(self, document: pikepdf.Pdf) -> None:
        self._loose.append(document)
        streams = (each for each in document.objects if isinstance(each, pikepdf.Stream))
        self._held += sum(int(stream.get("/Length", 0)) for stream in streams) + PAGE_BYTES
        if self._held > VOLUME_BYTES:
            file = self._files.enter_context(TemporaryFile())  # noqa: SIM115
            saved(_bound(self._loose), file)
            self._volumes.append(self._files.enter_context(pikepdf.open(file)))
            self._loose, self._held = [], 0

    def add_file(self, data: bytes) -> None:
        self.add(pikepdf.open(io.BytesIO(data)))

    def save(self, file: IO[bytes]) -> None:
        saved(_bound([*self._volumes, *self._loose]), file)


def _bound(parts: list[pikepdf.Pdf]) -> pikepdf.Pdf:
    whole = pikepdf.new()
    for part in parts:
        whole.pages.extend(part.pages)
    return whole
