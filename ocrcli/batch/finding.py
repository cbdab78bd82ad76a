"""Turns the paths on the command line into inputs, each with a result name of its own."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from ocrcli.errors import InputError, describe
from ocrcli.inputs.kinds import is_readable

_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")


@dataclass(frozen=True, slots=True)
class Input:
    source: str  # This is the path as the user would write it.
    path: str  # This path is absolute.
    name: str  # Its result has this name in an output folder, plus the format's suffix.
    error: InputError | None = None  # This is a fault that is known before the file is read.


class Passed(StrEnum):
    """Why something in a folder is not an input."""

    HIDDEN = "hidden"
    OTHER = "not an image or PDF"
    FILTERED = "filtered out"
    REPEATED = "repeated"
    RESULT = "among our results"


def _never(path: str) -> bool:
    return False


@dataclass(frozen=True)
class Finder:
    roots: Sequence[Input]
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    is_result: Callable[[str], bool] = _never  # It recognises our own output among the inputs.

    def __iter__(self) -> Iterator[Input | Passed]:
        """Walk lazily and in a stable order. Only one folder's listing is held at each depth."""
        real_roots = {os.path.realpath(root.path) for root in self.roots}
        seen: set[str] = set()
        for root in self.roots:
            if os.path.isdir(root.path):
                yield from self._walk(root, real_roots, seen)
            elif len(self.roots) > 1 and self.is_result(root.path):  # `*.pdf` finds these on a rerun.
                yield Passed.RESULT
            else:
                yield root if self._is_wanted(root.source) else Passed.FILTERED

    def wants(self, name: str) -> bool:
        """Whether an input of this job has that result name."""
        parts = Path(name).parts
        for depth in range(len(parts) + 1):
            if root := self._roots_by_name.get(parts[:depth]):
                path, relative = Path(root.path, *parts[depth:]), os.path.join("", *parts[depth:])
                return path.is_file() and is_readable(str(path)) and self._is_wanted(relative or root.source)
        return False

    @cached_property
    def _roots_by_name(self) -> dict[tuple[str, ...], Input]:
        return {Path(root.name).parts: root for root in self.roots}

    def _walk(self, root: Input, real_roots: set[str], seen: set[str]) -> Iterator[Input | Passed]:
        def at(relative: str, error: InputError | None = None) -> Input:
            source, path, name = (
                os.path.join(part, relative) for part in (root.source, root.path, root.name)
            )
            return Input(source, path, name, error)

        def enter(relative: str) -> Iterator[Input | Passed]:
            folder = at(relative).path
            if (real := os.path.realpath(folder)) in seen:
                yield Passed.REPEATED
                return
            seen.add(real)
            try:
                with os.scandir(folder) as listing:
                    entries = sorted(listing, key=lambda entry: _natural(entry.name))
            except OSError as error:
                yield at(
                    relative, InputError(f"It can't be listed: {describe(error)}.", "Check its permissions.")
                )
                return
            for entry in entries:
                yield from visit(entry, os.path.join(relative, entry.name))

        def visit(entry: os.DirEntry[str], relative: str) -> Iterator[Input | Passed]:
            if self.is_result(entry.path):
                return
            if entry.name.startswith(".") or entry.name in _SYSTEM_FOLDERS:
                yield Passed.HIDDEN
            elif _matches(self.exclude, relative):
                yield Passed.FILTERED
            elif os.path.isdir(entry):
                if entry.is_symlink() and _leads_back(entry.path, real_roots):
                    yield Passed.REPEATED
                else:
                    yield from enter(relative)
            elif not self._is_wanted(relative):
                yield Passed.FILTERED
            else:
                yield at(relative) if is_readable(entry.path) else Passed.OTHER

        return enter("")

    def _is_wanted(self, relative: str) -> bool:
        included = not self.include or _matches(self.include, relative)
        return included and not _matches(self.exclude, relative)


def name_roots(arguments: Sequence[str], stdin: Path | None = None) -> list[Input]:
    """A single folder's results go straight into the output folder. Several paths each keep their last
    part, and as many parents as tell them apart. A path that another argument contains is dropped.
    """
    paths = {str(stdin) if argument == "-" else _absolute(argument): argument for argument in arguments}
    for path in list(paths):
        holder = next((parent for parent in Path(path).parents if str(parent) in paths), None)
        if holder and os.path.exists(path) and _is_found_in(holder, Path(path)):
            del paths[path]
    if len(paths) == 1 and os.path.isdir(path := next(iter(paths))):
        return [Input(paths[path], path, "")]
    parts = {path: [part.strip(":\\/") or "root" for part in Path(path).parts] for path in paths}
    depth = dict.fromkeys(paths, 1)
    while True:
        names = {path: tuple(parts[path][-depth[path] :]) for path in paths}
        counts = Counter(names.values())
        clashing = [
            path
            for path, name in names.items()
            if depth[path] < len(parts[path])
            and (counts[name] > 1 or any(name[:n] in counts for n in range(1, len(name))))
        ]
        if not clashing:
            return [Input(source, path, os.path.join(*names[path])) for path, source in paths.items()]
        for path in clashing:
            depth[path] += 1


def _absolute(argument: str) -> str:
    """`link/..` is the parent of the link's target, so `..` can't simply be cancelled against `link`."""
    return os.path.realpath(argument) if ".." in Path(argument).parts else os.path.abspath(argument)


def _is_found_in(folder: Path, path: Path) -> bool:
    hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    return not hidden and (path.is_dir() or is_readable(str(path)))


def _leads_back(link: str, real_roots: set[str]) -> bool:
    """Tell whether a link points into an input folder, which is read anyway, or to a parent of one."""
    target = Path(os.path.realpath(link))
    return any(target.is_relative_to(root) or Path(root).is_relative_to(target) for root in real_roots)


def _matches(patterns: Sequence[str], relative: str) -> bool:
    """A pattern names a file or a folder at any depth, in any case, since cameras write .JPG."""
    path = "/" + relative.replace(os.sep, "/").lower()
    tails = (pattern.lower().removeprefix("./").removeprefix("**/").strip("/") for pattern in patterns)
    return any(fnmatchcase(path, f"*/{tail}") or fnmatchcase(path, f"*/{tail}/*") for tail in tails)


def _natural(name: str) -> tuple[str, str]:
    """Make a sort key that puts page2 before page10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name.casefold()), name
