"""The record of how one result was made, which lets a rerun skip it."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from ocrcli.files import sha256_of

SCHEMA = 1


@dataclass(frozen=True, slots=True)
class Fingerprint:
    sha256: str
    stamp: list[int]  # size first. While the stamp holds, the file need not be read again.

    @classmethod
    def of(cls, path: Path | str, *, will_move: bool = False) -> Self:
        stamp = _stamp(path)
        return cls(sha256_of(Path(path)), stamp[:-1] if will_move else stamp)

    def renewed(self, path: str) -> Self | None:
        """Itself if the file is untouched, a new one if it was only copied or touched, else None."""
        try:
            stamp = _stamp(path)[: len(self.stamp)]
            if stamp == self.stamp:
                return self
            same = stamp[0] == self.stamp[0] and sha256_of(Path(path)) == self.sha256
        except OSError:
            return None
        return type(self)(self.sha256, stamp) if same else None


@dataclass(frozen=True, slots=True)
class Record:
    recipe: str  # a digest of the model, the weights and the settings
    input: Fingerprint
    files: dict[str, Fingerprint]  # by name within the output folder

    @classmethod
    def read(cls, path: str) -> Self | None:
        try:
            with open(path, "rb") as file:
                data = json.loads(file.read())
            files = {name: Fingerprint(**entry) for name, entry in data["files"].items()}
            return (
                cls(data["recipe"], Fingerprint(**data["input"]), files) if data["schema"] == SCHEMA else None
            )
        except (OSError, ValueError, LookupError, TypeError):  # without a sound record, the work is redone
            return None

    def encoded(self) -> bytes:
        return json.dumps({"schema": SCHEMA, **asdict(self)}).encode()


def _stamp(path: Path | str) -> list[int]:
    """The change time is last: it catches a copy that keeps the old date, but a rename alters it too."""
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns, status.st_ino, status.st_ctime_ns]
