"""Digests, atomic writes and the cache folder."""

import errno
import hashlib
import json
import os
import shutil
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import IO

from ocrcli.errors import InputError, OutputError, describe

Data = bytes | IO[bytes]  # A result that may be too large for memory is an open file.

_FAULTS_OF_A_NAME = (errno.ENAMETOOLONG, errno.EISDIR, errno.ENOTDIR, errno.EEXIST, errno.EILSEQ)
_scratch_folders: set[Path] = set()
_scratch_lock = threading.Lock()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


def stamp_of(path: Path | str) -> list[int]:
    """The last item, the change time, reveals a copy that keeps the old date. A rename alters it too."""
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns, status.st_ino, status.st_ctime_ns]


def opened(data: Data) -> IO[bytes]:
    """Return the data as a file that is positioned at its start."""
    file = BytesIO(data) if isinstance(data, bytes) else data
    file.seek(0)
    return file


def write_durably(path: Path, data: Data) -> None:
    """Write through to the disk, so that a power cut after a rename can't leave the file empty."""
    with path.open("wb") as file:
        shutil.copyfileobj(opened(data), file)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def scratch_folder(parent: Path, prefix: str = ".") -> Iterator[Path]:
    """The folder is removed after the block, or by `remove_scratch_folders` if the program ends first."""
    folder = parent / f"{prefix}{uuid.uuid4().hex}.part"
    with _scratch_lock:
        folder.mkdir(parents=True)
        _scratch_folders.add(folder)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        with _scratch_lock:
            _scratch_folders.remove(folder)


def remove_scratch_folders() -> None:
    """Call this just before exit. It keeps the lock, so that no running thread makes another folder."""
    _scratch_lock.acquire()
    for folder in _scratch_folders:
        remove_folder_in_use(folder)


def remove_folder_in_use(folder: Path) -> None:
    """The folder is renamed first, so that other threads can't add files while it is emptied."""
    with suppress(OSError):
        folder = folder.rename(folder.with_name(f"{folder.name}.gone"))
    shutil.rmtree(folder, ignore_errors=True)


def start_private(scratch: Path, target: Path) -> None:
    """Keep a replacement private until `move_over` gives it the permissions of the old file."""
    if target.is_file():
        scratch.touch(0o600)


def move_over(scratch: Path, target: Path, like: Path | None = None) -> None:
    """Replace `target` atomically. The file gets the owner and permissions of `like`, or of `target`."""
    like = like or target
    target.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileNotFoundError):
        old = like.stat()
        if hasattr(os, "chown"):
            for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
                with suppress(OSError):  # Only root may change a file's owner.
                    os.chown(scratch, owner, group)
        with suppress(PermissionError):  # Some file systems have no permissions.
            shutil.copymode(like, scratch)
    scratch.replace(target)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path`, if the block succeeds."""
    with scratch_folder(path.parent) as folder:
        start_private(scratch := folder / "new", path)
        yield scratch
        move_over(scratch, path)


@contextmanager
def storing(place: Path | str) -> Iterator[None]:
    """Report a failed write. A bad name fails only that input, while a fault of the disk stops the job."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        kind = InputError if error.errno in _FAULTS_OF_A_NAME else OutputError
        hint = "Check the names and permissions there."
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            hint = "Free some space and run the command again."
        raise kind(f"Can't write to {place}: {describe(error)}.", hint) from error


def cache_folder() -> Path:
    """Return the folder of converted models. Deleting it loses nothing but time."""
    if chosen := os.environ.get("OCR_CACHE_DIR"):
        return Path(chosen).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ocrcli"


def seal(path: Path) -> None:
    """Note a cached file's digest beside it."""
    _seal_of(path).write_bytes(sha256_of(path).encode())


def is_sealed(path: Path) -> bool:
    """Tell whether a cached file is still as it was written."""
    try:
        return _seal_of(path).read_bytes() == sha256_of(path).encode()
    except OSError:
        return False


def keep_sealed(path: Path, data: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(data)
    _seal_of(path).write_bytes(hashlib.sha256(data).hexdigest().encode())


def read_sealed(path: Path) -> bytes | None:
    """Return a cached file's bytes, or None if they are not as they were written."""
    with suppress(OSError):
        data = path.read_bytes()
        if _seal_of(path).read_bytes() == hashlib.sha256(data).hexdigest().encode():
            return data
    return None


def _seal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.sha256")
