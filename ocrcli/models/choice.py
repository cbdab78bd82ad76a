"""From the model that the user asks for to the weights and the device that will answer."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ocrcli.errors import FetchError, Notify, UsageError, WeightsError
from ocrcli.models import zoo
from ocrcli.plugin import Task, Weights
from ocrcli.weights.description import alphabet_in
from ocrcli.weights.origin import variant_of
from ocrcli.weights.store import gather, is_present
from ocrcli.writing.languages import language_codes, missing_letters, scripts_of

if TYPE_CHECKING:
    from ocrcli.engines.devices import Device


@dataclass(frozen=True, slots=True)
class ChosenModel:
    """Its files are here and checked. Nothing is compiled yet."""

    entry: zoo.Entry
    task: Task
    weights: Weights
    device: Device
    stands_in_for: str | None = None  # the default variant, if that could not be fetched
    detector: ChosenModel | None = None  # for a plugin that only reads
    parts: Mapping[str, ChosenModel] = field(default_factory=dict)  # the other models that its plugin uses
    readers: tuple[ChosenModel, ...] = ()  # of other scripts: the built-in one, and then the user's
    expected: tuple[str, ...] = ()  # the scripts that --lang names

    @property
    def name(self) -> str:
        return f"{self.entry.name}+{self.detector.name}" if self.detector else self.entry.name


@dataclass(frozen=True)
class ModelChoice:
    """The arguments of `ocrcli.load`, in a form that can be sent to another machine."""

    model: str
    task: Task
    lang: str | None = None
    device: str = "auto"
    threads: int | None = None
    precision: str = "auto"
    weights_dir: Path | None = None
    weights: Path | None = None
    detector: str | None = None  # in place of the one that the plugin names
    recognisers: tuple[Path, ...] = ()  # folders from `ocr train -m scripts`
    for_worker: bool = False  # then the user has already heard what the model lacks

    def fixed_to(self, chosen: ChosenModel) -> Self:
        """Naming the variants that were chosen, so that every worker of a job uses the same."""
        model = self.model if self.weights else chosen.entry.name
        detector = chosen.detector.name if chosen.detector else None
        return replace(self, model=model, detector=detector, for_worker=True)

    def absolute(self) -> Self:
        """With paths that hold in any working folder."""
        folder, weights = (path and path.expanduser().absolute() for path in (self.weights_dir, self.weights))
        recognisers = tuple(path.expanduser().absolute() for path in self.recognisers)
        return replace(self, weights_dir=folder, weights=weights, recognisers=recognisers)

    def resolve(self, notify: Notify, warn: Notify, *, fall_back: bool = False) -> ChosenModel:
        """`notify` hears of downloads and terms, and `warn` of a lesser model or device."""
        from ocrcli.engines.devices import choose_device

        entry = zoo.find(self.model, self.lang)
        if self.task not in entry.plugin.tasks:
            raise UsageError(f"{entry.name} can't {self.task}.", "`ocr models` lists what each model does.")
        device = choose_device(self.device, self.threads, self.precision, warn)
        chosen = self._gathered(entry, device, notify, warn, fall_back)
        if self.task is Task.SPOT:
            chosen = replace(chosen, readers=self._readers(device, notify), expected=scripts_of(self.lang))
            if not self.for_worker and (letters := self._missing_letters(chosen)):
                warn(f"{chosen.name} lacks these letters of '{self.lang}': {' '.join(letters)}")
        for key, model in entry.variant.parts.items():
            choice = replace(self, model=model, task=Task.SPOT, weights=None)
            part = choice._gathered(zoo.find(model, self.lang), device, notify, warn, False)
            chosen = replace(chosen, parts={**chosen.parts, key: part})
        if not (name := self.detector or entry.plugin.detector):
            return chosen
        choice = replace(self, model=name, task=Task.DETECT, lang=None, weights=None)
        detector = choice._gathered(zoo.find(name), device, notify, warn, fall_back)
        if chosen.stands_in_for or detector.stands_in_for:
            wanted = (part.stands_in_for or part.name for part in (chosen, detector))
            chosen = replace(chosen, stands_in_for="+".join(wanted))
        return replace(chosen, detector=detector)

    def _missing_letters(self, chosen: ChosenModel) -> list[str]:
        """Only networks that we train have their alphabet in a description. Parts may have more."""
        description = chosen.weights.files.get(f"{chosen.entry.plugin_name}.json")
        if not (self.lang and description) or chosen.entry.variant.parts:
            return []
        return missing_letters(self.lang, alphabet) if (alphabet := alphabet_in(description)) else []

    def _readers(self, device: Device, notify: Notify) -> tuple[ChosenModel, ...]:
        entry, readers = zoo.find(zoo.SCRIPTS_MODEL), []
        for folder in (None, *(path.expanduser() for path in self.recognisers)):
            if folder and not (folder / f"{entry.plugin_name}.json").is_file():
                raise WeightsError(
                    f"There is no recogniser at {folder}.",
                    f"Give --recogniser a folder from `ocr train -m {entry.plugin_name}`.",
                )
            weights = gather(entry.variant, self.task, None, folder, notify)
            readers.append(ChosenModel(entry, self.task, weights, device))
        return tuple(readers)

    def _gathered(
        self, entry: zoo.Entry, device: Device, notify: Notify, warn: Notify, fall_back: bool
    ) -> ChosenModel:
        folder = self.weights_dir or os.environ.get("OCR_WEIGHTS_DIR")
        copies, own = (Path(path).expanduser() if path else None for path in (folder, self.weights))
        try:
            weights = gather(entry.variant, self.task, copies, own, notify)
        except FetchError as error:
            may_stand_in = fall_back and not self.weights and not self.model.partition(":")[2]
            plain = replace(entry, variant=entry.plugin.catalog.variants[entry.variant.name])
            # The variant's own files may be here, and then only the language's recogniser needs a stand-in.
            here = all(is_present(file, copies) for file in plain.variant.files_for(self.task).values())
            if may_stand_in and here and plain != entry and self._built_in(entry):
                pull = f"ocr models pull {entry.name} -l {self.lang}"
                warn(f"Reading '{self.lang}' with the built-in recogniser, until `{pull}` succeeds.")
                return self._gathered(plain, device, notify, warn, fall_back)
            if not (built_in := self._built_in(entry)):
                raise
            if not may_stand_in:
                way = f"Use the built-in `-m {built_in.name}`, which is less accurate."
                raise FetchError(error.message, error.hint.replace(":", f":\n  - {way}", 1)) from error
            weights = gather(built_in.variant, self.task, None, None, notify)
            pull = f"ocr models pull {entry.name}"
            warn(f"Using the built-in {built_in.name}, which is less accurate, until `{pull}` succeeds.")
            return ChosenModel(built_in, self.task, weights, device, entry.name)
        if own:
            variant = variant_of(weights, entry.plugin.catalog, entry.variant)
            entry, weights = replace(entry, variant=variant), replace(weights, settings=variant.settings)
        return ChosenModel(entry, self.task, weights, device)

    def _built_in(self, entry: zoo.Entry) -> zoo.Entry | None:
        """The plugin's variant that needs no download, if it has one that reads the language."""
        variant = entry.plugin.catalog.built_in
        wanted = set(language_codes(self.lang) if self.lang else ()).difference(zoo.handed_on())
        return replace(entry, variant=variant) if variant and wanted <= variant.accepted_languages else None


def built_in_lines(device: Device) -> ChosenModel:
    entry = zoo.find(zoo.DEFAULT_MODEL)
    entry = replace(entry, variant=entry.plugin.catalog.built_in or entry.variant)
    return ChosenModel(
        entry, Task.SPOT, gather(entry.variant, Task.SPOT, None, None, lambda notice: None), device
    )
