"""An output folder that a job can be killed over, run into again, or share with another job."""

import hashlib
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from ocrcli.batch.destinations import Receive, storing, would_overwrite
from ocrcli.batch.finding import Input
from ocrcli.batch.records import Fingerprint, Record
from ocrcli.errors import InputError
from ocrcli.files import write_durably
from ocrcli.inputs.decode import unreadable
from ocrcli.inputs.kinds import is_readable
from ocrcli.outputs import Format

STATE = ".ocr"
FAILURES = "ocr-failures.log"
_PAGE_LABEL = re.compile(r"\.page\d+(?=\.jpg$)")


@dataclass(frozen=True)
class Folder:
    path: str  # real and absolute
    suffixes: Mapping[Format, str]
    recipe: str
    inputs: frozenset[str]  # real paths of the files and folders being read
    force: bool = False
    run: str = field(default_factory=lambda: uuid.uuid4().hex)

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Holds this run's scratch folder, and clears away those of runs that were killed."""
        from filelock import FileLock, Timeout

        runs = self._scratch.parent
        lock = FileLock(f"{self._scratch}.lock")
        with storing(self.path):
            runs.mkdir(parents=True, exist_ok=True)
            with FileLock(runs.with_suffix(".lock")):  # no run is swept between making its lock and taking it
                for path in list(runs.glob("*.lock")):
                    with suppress(Timeout, PermissionError):
                        with FileLock(path, blocking=False):
                            shutil.rmtree(path.with_suffix(""), ignore_errors=True)
                        path.unlink(missing_ok=True)
                lock.acquire()
                self._scratch.mkdir()
        try:
            yield
        finally:
            shutil.rmtree(self._scratch, ignore_errors=True)
            lock.release()
            Path(lock.lock_file).unlink(missing_ok=True)

    def is_done(self, item: Input) -> bool:
        return not self.force and all(self._is_current(item, suffix) for suffix in self.suffixes.values())

    def holds(self, path: str) -> bool:
        """Whether we wrote this file, in this run or an earlier one."""
        folder, base = os.path.split(path)
        name = os.path.join(_real(folder), base).removeprefix(self.path + os.sep)
        if os.path.isabs(name):
            return False
        records = (Record.read(self._record_path(key)) for key in {name, _PAGE_LABEL.sub("", name)})
        return name in (STATE, FAILURES) or any(record and name in record.files for record in records)

    @contextmanager
    def receiving(self, item: Input, printed: list[bytes]) -> Iterator[Receive]:
        try:  # before reading, so that a change while we read is noticed next time
            source = Fingerprint.of(item.path) if os.path.isfile(item.path) else Fingerprint("", [])
        except OSError as error:
            raise unreadable(error) from error
        staged: dict[Format, dict[str, Path]] = {format: {} for format in self.suffixes}

        def receive(format: Format, data: bytes, label: str) -> None:
            name = item.name + label + self.suffixes[format]
            self._check_free(name, item)
            staged[format][name] = scratch = self._scratch / uuid.uuid4().hex
            write_durably(scratch, data)

        try:
            with storing(os.path.join(self.path, item.name)):
                yield receive
                for format, files in staged.items():
                    self._publish(item.name + self.suffixes[format], source, files)
        finally:
            for files in staged.values():
                for scratch in files.values():
                    scratch.unlink(missing_ok=True)

    def _publish(self, key: str, source: Fingerprint, files: dict[str, Path]) -> None:
        """The record goes first. It counts only once the files match it, and marks them as ours before."""
        earlier = Record.read(self._record_path(key))
        for name, fingerprint in earlier.files.items() if earlier else ():
            path = os.path.join(self.path, name)
            if name not in files and Path(name).parent == Path(key).parent and fingerprint.renewed(path):
                Path(path).unlink(missing_ok=True)  # the picture of a page that is gone
        fingerprints = {name: Fingerprint.of(scratch, will_move=True) for name, scratch in files.items()}
        self._write_record(key, Record(self.recipe, source, fingerprints))
        for name, scratch in files.items():
            _move(scratch, Path(self.path, name))

    def _is_current(self, item: Input, suffix: str) -> bool:
        record = Record.read(self._record_path(item.name + suffix))
        if not record or record.recipe != self.recipe or not (source := record.input.renewed(item.path)):
            return False
        files = {}
        for name, fingerprint in record.files.items():
            if not (renewed := fingerprint.renewed(os.path.join(self.path, name))):
                return False
            files[name] = renewed
        if (source, files) != (record.input, record.files) and self._scratch.exists():
            with storing(self.path):  # so that the next run need not read them again
                self._write_record(item.name + suffix, Record(self.recipe, source, files))
        return True

    def _check_free(self, name: str, item: Input) -> None:
        target = Path(self.path, name)
        if not target.is_file() or self.holds(str(target)):
            return
        real = target.resolve()
        if is_readable(str(target)) and any(str(place) in self.inputs for place in (real, *real.parents)):
            raise would_overwrite(target)
        if not self.force and target.parent.samefile(os.path.dirname(item.path)):  # the user's own notes
            raise InputError(
                f"{target} exists, and we didn't write it.", "Move it, or replace it with --force."
            )

    def _write_record(self, key: str, record: Record) -> None:
        scratch = self._scratch / uuid.uuid4().hex
        scratch.write_bytes(record.encoded())
        _move(scratch, Path(self._record_path(key)))

    def _record_path(self, key: str) -> str:
        digest = hashlib.sha256(os.fsencode(key.replace(os.sep, "/"))).hexdigest()
        return os.path.join(self.path, STATE, "done", digest[:2], digest[2:32])

    @property
    def _scratch(self) -> Path:
        return Path(self.path, STATE, "runs", self.run)


def _move(scratch: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch.replace(target)


_real = lru_cache(maxsize=64)(os.path.realpath)
