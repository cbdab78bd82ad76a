"""An output folder. A job that writes to it can be killed, run again, or run beside another job."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path

from ocrcli.batch.finding import Finder, Input
from ocrcli.batch.naming import LABEL, identities_of, identity_of, kept_name
from ocrcli.batch.provenance import Provenance
from ocrcli.batch.records import Fingerprint, Record
from ocrcli.errors import InputError
from ocrcli.files import (
    Data,
    digest_of,
    move_over,
    remove_folder_in_use,
    sha256_of,
    start_private,
    storing,
    write_durably,
)
from ocrcli.inputs.kinds import is_readable, unreadable
from ocrcli.outputs import Format, Receive
from ocrcli.outputs.delivery import Delivery
from ocrcli.outputs.named_output import kept, would_overwrite

STATE = ".ocr"
FAILURES = "ocr-failures.log"
_NO_INPUT = Fingerprint("", [])


@dataclass(frozen=True)
class Folder:
    """Without `force`, it replaces only the results that it wrote and that are unchanged."""

    path: str  # It is absolute, with links resolved.
    suffixes: Mapping[Format, str]
    provenance: Provenance
    finder: Finder  # It lists the job's inputs.
    force: bool = False
    keep_names: bool = False  # A result's suffix takes the place of its input's.
    run_id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Hold this run's scratch folder, and remove those of runs that were killed."""
        from filelock import FileLock, Timeout

        runs = self._scratch.parent
        lock = FileLock(f"{self._scratch}.lock")
        with storing(self.path):
            runs.mkdir(parents=True, exist_ok=True)
            with FileLock(runs.with_suffix(".lock")):  # This protects a run that is just starting.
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
            remove_folder_in_use(self._scratch)
            lock.release()
            Path(lock.lock_file).unlink(missing_ok=True)

    def is_done(self, item: Input) -> bool:
        return not self.force and all(self._is_current(item, suffix) for suffix in self.suffixes.values())

    def holds(self, path: str) -> bool:
        """Tell whether a path is one of our results. If its record is lost, its name decides."""
        folder, base = os.path.split(path)
        name = os.path.join(_real(folder), base).removeprefix(os.path.join(self.path, ""))
        if os.path.isabs(name):
            return False
        keys = {name, LABEL.sub("", name)}
        if name in (STATE, FAILURES):
            return True
        if self.keep_names:  # A scan can then have a result's name, so only the content tells them apart.
            return any(self._is_as_written(key, name) for key in keys)
        if any(self._has_record_of(key, name) for key in keys):
            return True
        stem, suffix = os.path.splitext(name)
        return suffix in self.suffixes.values() and self.finder.wants(stem)

    def _stem(self, item: Input) -> str:
        return kept_name(item) if self.keep_names else item.name

    def _is_as_written(self, key: str, name: str) -> bool:
        record, path = Record.read(self._record_path(key)), os.path.join(self.path, name)
        if not (record and name in record.files and os.path.isfile(path)):
            return False
        with suppress(OSError):
            return bool(record.files[name].renewed(path)) or record.wrote(name, sha256_of(Path(path)))
        return False

    def _has_record_of(self, key: str, name: str) -> bool:
        """A damaged record counts too: its place still says which result it was for."""
        record = Record.read(path := self._record_path(key))
        return name in record.files if record else os.path.exists(path)

    @contextmanager
    def receiving(self, item: Input, delivery: Delivery) -> Iterator[Receive]:
        try:  # This comes first, so that the next run notices a change during the reading.
            source = Fingerprint.of(item.path) if os.path.isfile(item.path) else _NO_INPUT
        except OSError as error:
            raise unreadable(error) from error
        staged: dict[Format, dict[str, Path]] = {format: {} for format in self.suffixes}

        def receive(format: Format, data: Data, label: str) -> None:
            self._stage(staged[format], self._stem(item) + label + self.suffixes[format], data)

        try:
            refusals = []
            with storing(os.path.join(self.path, item.name)):
                yield receive
                for format, files in staged.items():
                    try:
                        self._publish(
                            self._stem(item) + self.suffixes[format], source, files, delivery.failed
                        )
                    except InputError as error:  # The other formats are still written.
                        refusals.append(error)
            if refusals:
                raise InputError(" ".join(error.message for error in refusals), refusals[0].hint)
        finally:
            for files in staged.values():
                for scratch in files.values():
                    scratch.unlink(missing_ok=True)

    def journal_of(self, item: Input) -> Path:
        return Path(self.path, STATE, "pages", digest_of(item.name)[:32])

    def log_failures(self, log: str) -> None:
        """An empty log is removed. A file of that name that is not our unchanged log is kept."""
        staged: dict[str, Path] = {}
        if log:
            self._stage(staged, FAILURES, log.encode())
            self._publish(FAILURES, _NO_INPUT, staged)
        else:
            self._remove_unchanged(FAILURES, Record.read(self._record_path(FAILURES)), but=staged)

    def _stage(self, staged: dict[str, Path], name: str, data: Data) -> None:
        staged[name] = scratch = self._scratch / uuid.uuid4().hex
        start_private(scratch, Path(self.path, name))
        write_durably(scratch, data)

    def _publish(self, key: str, source: Fingerprint, staged: dict[str, Path], failed: bool = False) -> None:
        """Write the record first, so that the files are known as ours even if the job is then killed."""
        earlier = Record.read(self._record_path(key))
        files = {name: Fingerprint.of(scratch, will_move=True) for name, scratch in staged.items()}
        present = [name for name in files if os.path.lexists(os.path.join(self.path, name))]
        replaces = [self._check_replaceable(key, name, files[name], source) for name in present]
        self._remove_unchanged(key, earlier, but=staged)  # The new result may lack some pages or tables.
        # A failed result gets no digest, so that it never counts as current.
        made = replace(self.provenance, digest="", settings="") if failed else self.provenance
        record = Record(made.digest, source, files, made.model, made.settings, list(filter(None, replaces)))
        self._write_record(key, record)
        for name, scratch in staged.items():
            move_over(scratch, Path(self.path, name))

    def _check_replaceable(self, key: str, name: str, new: Fingerprint, source: Fingerprint) -> str | None:
        """Return the SHA-256 of the existing file if it is ours. Raise if that file must stay."""
        target, earlier = Path(self.path, name), Record.read(self._record_path(key))
        sha256 = sha256_of(target) if target.is_file() and not target.is_symlink() else None
        if sha256 == new.sha256:
            return sha256
        if earlier and sha256 and earlier.wrote(name, sha256):
            may_be_better = self.provenance.stands_in_for and earlier.model is None
            if may_be_better and earlier.input.sha256 == source.sha256 and not self.force:
                raise kept(target, f"it may come from a better model than {self.provenance.model}")
            return sha256
        edited = self._has_record_of(key, name)
        if (
            not edited
            and target.is_file()
            and is_readable(str(target))
            and identity_of(target) in self._inputs
        ):
            raise would_overwrite(target)
        if not self.force:
            raise kept(target, "it differs from our record of it" if edited else "we didn't write it")
        return None

    def _remove_unchanged(self, key: str, record: Record | None, but: Mapping[str, Path]) -> None:
        for name, fingerprint in record.files.items() if record else ():
            path = Path(self.path, name)
            if name not in but and key in (name, LABEL.sub("", name)) and fingerprint.has_content_of(path):
                path.unlink(missing_ok=True)

    @cached_property
    def _inputs(self) -> set[tuple[int, int]]:
        """Identify every input by its inode. This is needed only when a picture is in a result's way."""
        return identities_of(item for item in self.finder if isinstance(item, Input))

    def _is_current(self, item: Input, suffix: str) -> bool:
        record = Record.read(self._record_path(key := self._stem(item) + suffix))
        if not record or not self._is_as_good(record) or not (source := record.input.renewed(item.path)):
            return False
        if not record.files and suffix not in (Format.CSV.suffix, Format.XLSX.suffix):  # It had no table.
            return False
        files = {}
        for name, fingerprint in record.files.items():
            if not (renewed := fingerprint.renewed(os.path.join(self.path, name))):
                return False
            files[name] = renewed
        if (source, files) != (record.input, record.files) and self._scratch.exists():
            with storing(self.path):  # With new stamps, the next run need not hash the files again.
                self._write_record(key, replace(record, input=source, files=files))
        return True

    def _is_as_good(self, record: Record) -> bool:
        """A fallback model does not redo the results of the better model that it stands in for."""
        better = (self.provenance.stands_in_for, self.provenance.settings) == (record.model, record.settings)
        return better or record.recipe == self.provenance.digest

    def _write_record(self, key: str, record: Record) -> None:
        scratch = self._scratch / uuid.uuid4().hex
        write_durably(scratch, record.encoded())
        move_over(scratch, Path(self._record_path(key)))

    def _record_path(self, key: str) -> str:
        digest = hashlib.sha256(os.fsencode(key.replace(os.sep, "/"))).hexdigest()
        return os.path.join(self.path, STATE, "done", digest[:2], digest[2:32])

    @property
    def _scratch(self) -> Path:
        return Path(self.path, STATE, "runs", self.run_id)


_real = lru_cache(maxsize=64)(os.path.realpath)
