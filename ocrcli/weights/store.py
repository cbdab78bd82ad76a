"""Finds a variant's files on disk, fetches the missing ones, and checks them."""

import shutil
from collections.abc import Mapping
from importlib import resources
from pathlib import Path

from ocrcli.catalog import PinnedFile, Variant
from ocrcli.errors import FetchError, Notify, OutputError, WeightsError, describe
from ocrcli.files import cache_folder, replacing
from ocrcli.plugin import Task, Weights
from ocrcli.weights.description import STATE
from ocrcli.weights.digests import remembered_sha256


def cached_path(file: PinnedFile) -> Path:
    if file.built_in:
        return Path(str(resources.files(file.repo).joinpath(file.path)))
    if file.url:
        return cache_folder() / "downloads" / file.sha256
    # This is the Hub cache's documented layout. Asking the client would import its whole HTTP stack.
    from huggingface_hub.constants import HF_HUB_CACHE

    repo = "--".join(["models", *file.repo.split("/")])
    return Path(HF_HUB_CACHE, repo, "snapshots", file.revision, file.path)


def own_copy(file: PinnedFile, weights_dir: Path | None) -> Path | None:
    return weights_dir / file.name if weights_dir and (weights_dir / file.name).is_file() else None


def is_present(file: PinnedFile, weights_dir: Path | None) -> bool:
    return bool(own_copy(file, weights_dir)) or cached_path(file).is_file()


def gather(
    variant: Variant, task: Task, weights_dir: Path | None, weights: Path | None, notify: Notify
) -> Weights:
    """Get the files that `task` needs. `weights` is a folder in place of all, or a file for the first."""
    pinned = variant.files_for(task)
    if weights and weights.name == STATE and weights.is_file():  # It needs the settings beside it.
        weights = weights.parent
    if weights is None:
        own = {}
    elif weights.is_dir():
        own, pinned = {path.name: path for path in weights.iterdir() if path.is_file()}, {}
    elif weights.is_file() and variant.built_in:
        raise WeightsError(f"{weights} is one file.", "Give the folder from `ocr train` or `ocr export`.")
    elif weights.is_file() and pinned:
        own = {next(iter(pinned)): weights}
    else:
        raise WeightsError(f"There are no weights at {weights}.", "Check the path given to --weights.")
    for key, file in pinned.items():
        if key not in own and (path := own_copy(file, weights_dir)):
            own[key] = path
    wanted = {key: file for key, file in pinned.items() if key not in own}
    try:
        digests = {key: remembered_sha256(path) for key, path in own.items()}
        fetched = _fetch(wanted, variant.notice, notify)
    except OSError as error:
        raise WeightsError(f"Can't use {error.filename}: {describe(error)}.") from error
    digests |= {key: file.sha256 for key, file in wanted.items()}
    return Weights(own | fetched, digests, variant.settings)


def copy_to(folder: Path, variant: Variant, weights: Weights) -> None:
    """Lay the files out as `--weights-dir` expects them."""
    for key, source in weights.files.items():
        try:
            with replacing(folder / variant.files[key].name) as scratch:
                shutil.copyfile(source, scratch)
        except OSError as error:
            raise OutputError(f"Can't write to {folder}: {describe(error)}.") from error


def _fetch(files: Mapping[str, PinnedFile], terms: str, notify: Notify) -> dict[str, Path]:
    present = [file for file in files.values() if cached_path(file).is_file()]
    missing = [file for file in files.values() if not _is_intact(file)]
    for file in missing:
        from ocrcli.weights.download import check_available, download

        try:
            check_available(file)
            if terms and file is missing[0]:
                notify(terms)
            notify(f"Fetching {file.name} ({file.size / 1e6:.1f} MB)")
            download(file, cached_path(file))
        except FetchError as error:
            hint = error.hint + (f"\n{terms}" if terms else "")
            if damaged := [each.name for each in missing if each in present and not _is_intact(each)]:
                message = f"The copy of {damaged[0]} was deleted, since its SHA-256 differs. {error.message}"
                raise WeightsError(message, hint) from error
            raise FetchError(error.message, hint) from error
        if not _is_intact(file):
            raise WeightsError(
                f"The download of {file.name} is not the pinned file: its SHA-256 differs. It was deleted.",
                "Run the command again, check HF_ENDPOINT and any proxy, or use --weights-dir.",
            )
    return {key: cached_path(file) for key, file in files.items()}


def _is_intact(file: PinnedFile) -> bool:
    """A damaged file is deleted, with the blob that it links to, so that it can be fetched afresh."""
    path = cached_path(file)
    if file.built_in and not (path.is_file() and remembered_sha256(path) == file.sha256):
        raise WeightsError(f"The built-in {path} is missing or damaged.", "Reinstall the package.")
    if not path.is_file():
        return False
    if remembered_sha256(path) == file.sha256:
        return True
    path.resolve().unlink(missing_ok=True)
    path.unlink(missing_ok=True)
    return False
