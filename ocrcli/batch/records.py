"""The record of how one result was made. It lets a rerun skip that result, or know that it may replace it."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from ocrcli.files import sha256_of, stamp_of

SCHEMA = 1


@dataclass(frozen=True, slots=True)
class Fingerprint:
    sha256: str
    stamp: list[int]  # See `stamp_of`. While the stamp is the same, the file need not be hashed again.

    def __post_init__(self) -> None:
        if not (isinstance(self.stamp, list) and len(self.stamp) in (0, 3, 4)):
            raise ValueError("not a stamp")

    @classmethod
    def of(cls, path: Path | str, *, will_move: bool = False) -> Self:
        stamp = stamp_of(path)
        return cls(sha256_of(Path(path)), stamp[:-1] if will_move else stamp)

    def renewed(self, path: str) -> Self | None:
        """Return the file's present fingerprint, or None if its content has changed."""
        try:
            stamp = stamp_of(path)[: len(self.stamp)]
            if stamp and stamp == self.stamp:
                return self
            same = stamp and stamp[0] == self.stamp[0] and self.has_content_of(path)
        except OSError:
            return None
        return type(self)(self.sha256, stamp) if same else None

    def has_content_of(self, path: Path | str) -> bool:
        return os.path.isfile(path) and sha256_of(Path(path)) == self.sha256


@dataclass(frozen=True, slots=True)
class Record:
    recipe: str  # This is `Provenance.digest`. Stored records have it under this name.
    input: Fingerprint
    files: dict[str, Fingerprint]  # The keys are names within the output folder.
    model: str | None = None
    settings: str | None = None  # This is a digest of the options alone.
    #: These are the SHA-256 digests of our earlier results, which a killed run may have left in place.
    replaces: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, path: str) -> Self | None:
        """Return None if the record is missing or damaged. The work is then redone."""
        try:
            with open(path, "rb") as file:
                data = json.loads(file.read())
            files = {name: Fingerprint(**entry) for name, entry in data["files"].items()}
            if data["schema"] != SCHEMA or any("\0" in name for name in files):
                return None
            optional = data.get("model"), data.get("settings"), list(data.get("replaces", ()))
            return cls(data["recipe"], Fingerprint(**data["input"]), files, *optional)
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return None

    def encoded(self) -> bytes:
        return json.dumps({"schema": SCHEMA, **asdict(self)}).encode()

    def wrote(self, name: str, sha256: str) -> bool:
        return sha256 in self.replaces or (name in self.files and self.files[name].sha256 == sha256)
