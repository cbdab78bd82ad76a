"""The one file that -o names: whether it may be replaced, and where the result goes if not."""

import filecmp
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from ocrcli.errors import InputError, Notify, UsageError
from ocrcli.files import (
    Data,
    digest_of,
    move_over,
    opened,
    replacing,
    scratch_folder,
    start_private,
    storing,
    write_durably,
)
from ocrcli.inputs.kinds import is_pdf_file, is_readable
from ocrcli.outputs import Format, Receive
from ocrcli.outputs.delivery import Delivery
from ocrcli.outputs.marks import is_our_picture, mark_pdf, origin_of_pdf


@dataclass(frozen=True, slots=True)
class NamedOutput:
    path: Path
    format: Format
    inputs: Mapping[str, str]  # This maps each input, as the user named it, to its path.
    force: bool = False

    def check(self, remedy: str = "--force") -> None:
        """Refuse, before any work, to replace the user's file. `-o *.pdf` names the first scan, say."""
        for source, path in self.inputs.items():
            with suppress(OSError):
                if os.path.samestat(self.path.stat(), os.stat(0 if source == "-" else path)):
                    raise UsageError(
                        f"The result would overwrite the input {self.path}.", "Choose another name."
                    )
        if reason := self._reason_to_keep():
            raise UsageError(
                f"The result would overwrite {self.path}, {reason}.",
                f"Choose another name, or replace it with {remedy}.",
            )

    @contextmanager
    def receiving(self, delivery: Delivery) -> Iterator[Receive]:
        """Take the files of a single input. Further tables, and the pictures of pages, go beside this one."""
        with storing(self.path), ExitStack() as staged:

            def receive(format: Format, data: Data, label: str) -> None:
                if label in ("", ".table1"):
                    staging = self.staged(lambda: delivery.failed, delivery.notices.append)
                else:
                    self._check_unnamed(target := self.path.with_stem(self.path.stem + label), data)
                    staging = replacing(target)
                write_durably(staged.enter_context(staging), data)

            yield receive

    @contextmanager
    def staged(self, has_failed: Callable[[], bool], notify: Notify) -> Iterator[Path]:
        """Yield a scratch path. Its file then replaces the output, or goes beside it if that must stay."""
        with scratch_folder(self.path.parent) as folder:
            start_private(scratch := folder / "new", self.path)
            yield scratch
            if not scratch.exists():
                return
            if self.format is Format.PDF:
                mark_pdf(scratch, self._origin)
            if has_failed() and _has_content(self.path):
                notify(self._put_beside(scratch, "partial", "not every input was read"))
            elif reason := self._reason_to_keep():  # The file has appeared or changed since `check`.
                notify(self._put_beside(scratch, "new", f"it is now {reason}"))
            else:
                move_over(scratch, self.path)

    def holds(self, path: str) -> bool:
        """Tell whether a file in an input folder is a PDF that an earlier run of this job wrote."""
        found = Path(path)
        with suppress(OSError):
            if found.suffix == self.path.suffix and found.stem.startswith(self.path.stem) and found.is_file():
                return origin_of_pdf(found) == self._origin
        return False

    def _check_unnamed(self, target: Path, data: Data) -> None:
        if not os.path.lexists(target):
            return
        if target.exists() and any(map(target.samefile, self.inputs.values())):
            raise would_overwrite(target)
        if not (self.force or (target.is_file() and target.read_bytes() == opened(data).read())):
            raise kept(target, "it exists, and -o does not name it")

    def _reason_to_keep(self) -> str | None:
        if self.force or not (_has_content(self.path) and is_readable(str(self.path))):
            return None
        origin = None
        with suppress(OSError):  # A file that can't be read does not count as ours.
            origin = origin_of_pdf(self.path)
        if origin is None:
            return None if is_our_picture(self.path) else "a picture or PDF that we didn't write"
        # A searchable copy may be all that is left of its original, and `-o *.pdf` can name it too.
        if origin != self._origin and any(map(is_pdf_file, self.inputs.values())):
            return "the searchable copy of another file"
        return None

    def _put_beside(self, scratch: Path, label: str, reason: str) -> str:
        """Use the first name that is free or already has the same bytes, and return a notice."""
        for number in count(1):
            place = self.path.with_stem(f"{self.path.stem}.{label}{number if number > 1 else ''}")
            if place.is_file() and filecmp.cmp(scratch, place, shallow=False):
                break
            with suppress(FileExistsError):
                place.touch(0o600, exist_ok=False)  # This claims the name before another job can.
                move_over(scratch, place, like=self.path)
                break
        return f"{self.path} was kept, since {reason}. The new result is in {place}."

    @property
    def _origin(self) -> str:
        """Hash the inputs' base names, so that their folder can move and the PDF reveals no name."""
        return digest_of([Path(source).absolute().name for source in self.inputs])[:16]


def would_overwrite(target: Path) -> InputError:
    return InputError(f"Its result would overwrite the input {target}.", "Choose another place with -o.")


def kept(target: Path, reason: str) -> InputError:
    return InputError(f"{target} was kept: {reason}.", "Move it, or replace it with --force.")


def _has_content(path: Path) -> bool:
    return os.path.isfile(path) and path.stat().st_size > 0
