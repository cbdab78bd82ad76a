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
    line_reader: ChosenModel | None = None  # gets the lines that the model doubts
    formula_reader: ChosenModel | None = None

    @property
    def added(self) -> list[ChosenModel]:
        """The models that --recogniser named."""
        return [each for each in (self.line_reader, self.formula_reader) if each]

    @property
    def name(self) -> str:
        others = [*filter(None, [self.detector]), *self.added]
        return "+".join([self.entry.name, *(each.name for each in others)])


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
    recognisers: tuple[Path, ...] = ()  # folders from `ocr train -m scripts`, and names of models
    for_worker: bool = False  # then the user has already heard what the model lacks

    def fixed_to(self, chosen: ChosenModel) -> Self:
        """Naming the variants that were chosen, so that every worker of a job uses the same."""
        model = self.model if self.weights else chosen.entry.name
        detector = chosen.detector.name if chosen.detector else None
        return replace(self, model=model, detector=detector, for_worker=True)

    def absolute(self) -> Self:
        """With paths that hold in any working folder."""
        folder, weights = (path and path.expanduser().absolute() for path in (self.weights_dir, self.weights))
        recognisers = tuple(
            path if _names_model(path) else path.expanduser().absolute() for path in self.recognisers
        )
        return replace(self, weights_dir=folder, weights=weights, recognisers=recognisers)

    def device_for(self, entry: zoo.Entry) -> str:
        """Starting a GPU takes seconds, and a light model would then leave it idle between small passes."""
        is_light = not (entry.variant.gains_on_gpu or self.weights)
        return "cpu" if is_light and self.device == "auto" else self.device

    def resolve(self, notify: Notify, warn: Notify, *, fall_back: bool = False) -> ChosenModel:
        """`notify` hears of downloads and terms, and `warn` of a lesser model or device."""
        from ocrcli.engines.devices import choose_device

        entry = zoo.find(zoo.with_own_weights(self.model) if self.weights else self.model, self.lang)
        if entry.plugin.reads_formulas:
            raise UsageError(f"{entry.name} reads only formulas.", f"Give --recogniser {self.model}, not -m.")
        if self.task not in entry.plugin.tasks:
            raise UsageError(f"{entry.name} can't {self.task}.", "`ocr models` lists what each model does.")
        added = self._added() if self.task is Task.SPOT else {}
        if self.task is Task.SPOT or not entry.plugin.detector:
            zoo.check_installed(entry)
        device = choose_device(self.device_for(entry), self.threads, self.precision, warn)
        chosen = self._gathered(entry, device, notify, warn, fall_back)
        if self.task is Task.SPOT:
            chosen = replace(chosen, readers=self._readers(device, notify), expected=scripts_of(self.lang))
            lines, formulas = (self._fetched(added.get(kind), notify, warn) for kind in ("lines", "formulas"))
            chosen = replace(chosen, line_reader=lines, formula_reader=formulas)
            if not self.for_worker and (letters := self._missing_letters(chosen)):
                warn(f"{chosen.name} lacks these letters of '{self.lang}': {' '.join(letters)}")
        if name := self.detector or entry.plugin.detector:
            choice = replace(self, model=name, task=Task.DETECT, lang=None, weights=None)
            chosen = replace(
                chosen, detector=choice._gathered(zoo.find(name), device, notify, warn, fall_back)
            )
        models = [chosen, *filter(None, [chosen.detector]), *chosen.added]
        if any(each.stands_in_for for each in models):
            wanted = (each.stands_in_for or each.entry.name for each in models)
            chosen = replace(chosen, stands_in_for="+".join(wanted))
        return chosen

    def _added(self) -> dict[str, zoo.Entry]:
        """The models that --recogniser names, by what they read. They are checked before any download."""
        added: dict[str, zoo.Entry] = {}
        for entry in (zoo.find(str(path)) for path in self.recognisers if _names_model(path)):
            if not (entry.plugin.reads_formulas or entry.plugin.detector):
                raise UsageError(f"{entry.name} is not a recogniser.", f"Give it as -m {entry.name}.")
            kind = "formulas" if entry.plugin.reads_formulas else "lines"
            if (first := added.setdefault(kind, entry)).name != entry.name:
                raise UsageError(f"{first.name} and {entry.name} both read {kind}.", "Give one of them.")
            zoo.check_installed(entry)
        return added

    def _fetched(self, entry: zoo.Entry | None, notify: Notify, warn: Notify) -> ChosenModel | None:
        """An added model has its own device, since it may gain on a GPU where the main one does not."""
        from ocrcli.engines.devices import choose_device

        if not entry:
            return None
        choice = replace(self, lang=None, weights=None)
        device = choose_device(choice.device_for(entry), self.threads, self.precision, warn)
        return choice._as_named(entry, device, notify)

    def _missing_letters(self, chosen: ChosenModel) -> list[str]:
        """Only networks that we train have their alphabet in a description."""
        if chosen.parts:
            return min(map(self._missing_letters, chosen.parts.values()), key=len)
        if not (self.lang and (description := chosen.weights.files.get(f"{chosen.entry.plugin_name}.json"))):
            return []
        return missing_letters(self.lang, alphabet) if (alphabet := alphabet_in(description)) else []

    def _readers(self, device: Device, notify: Notify) -> tuple[ChosenModel, ...]:
        entry, readers = zoo.find(zoo.SCRIPTS_MODEL), []
        for folder in (None, *(path.expanduser() for path in self.recognisers if not _names_model(path))):
            if folder and not (folder / f"{entry.plugin_name}.json").is_file():
                raise WeightsError(
                    f"There is no recogniser at {folder}.",
                    f"Give --recogniser a folder from `ocr train -m {entry.plugin_name}`,"
                    " or a model from `ocr models`.",
                )
            weights = gather(entry.variant, self.task, None, folder, notify)
            readers.append(ChosenModel(entry, self.task, weights, device))
        return tuple(readers)

    def _gathered(
        self, entry: zoo.Entry, device: Device, notify: Notify, warn: Notify, fall_back: bool
    ) -> ChosenModel:
        may_stand_in = fall_back and not self.weights and not self.model.partition(":")[2]
        try:
            return self._as_named(entry, device, notify)
        except FetchError as error:
            if not (built_in := self._built_in(entry)):
                raise
            if not may_stand_in:
                way = f"Use the built-in `-m {built_in.name}`, which is less accurate."
                raise FetchError(error.message, error.hint.replace(":", f":\n  - {way}", 1)) from error
        # The variant's own files may be here, and then only the language's recogniser needs a stand-in.
        plain, copies = zoo.find(entry.name), self._copies()
        files = (
            file for each in zoo.with_parts(plain) for file in each.variant.files_for(self.task).values()
        )
        pull = f"ocr models pull {entry.name}"
        if self.lang and all(is_present(file, copies) for file in files):
            warn(
                f"Reading '{self.lang}' with the built-in recogniser, until `{pull} -l {self.lang}` succeeds."
            )
            return replace(self, lang=None)._as_named(plain, device, notify)
        warn(f"Using the built-in {built_in.name}, which is less accurate, until `{pull}` succeeds.")
        return replace(self._as_named(built_in, device, notify), stands_in_for=entry.name)

    def _as_named(self, entry: zoo.Entry, device: Device, notify: Notify) -> ChosenModel:
        own = self.weights.expanduser() if self.weights else None
        weights = gather(entry.variant, self.task, self._copies(), own, notify)
        task = Task.SPOT if entry.variant.detects_by_reading else self.task
        for_parts = replace(self, task=task, weights=None)
        parts = {
            key: for_parts._as_named(part, device, notify)
            for key, part in zoo.parts_of(entry, self.lang).items()
        }
        if own:
            variant = variant_of(weights, entry.plugin.catalog, entry.variant)
            entry, weights = replace(entry, variant=variant), replace(weights, settings=variant.settings)
        return ChosenModel(entry, self.task, weights, device, parts=parts)

    def _copies(self) -> Path | None:
        folder = self.weights_dir or os.environ.get("OCR_WEIGHTS_DIR")
        return Path(folder).expanduser() if folder else None

    def _built_in(self, entry: zoo.Entry) -> zoo.Entry | None:
        """The plugin's variant that needs no download, if it has one that reads the language."""
        variant = entry.plugin.catalog.built_in
        wanted = set(language_codes(self.lang) if self.lang else ()).difference(zoo.handed_on())
        return replace(entry, variant=variant) if variant and wanted <= variant.accepted_languages else None


def _names_model(recogniser: Path) -> bool:
    """A folder with a trained recogniser goes before a plugin of the same name."""
    is_trained = os.path.isfile(recogniser / f"{zoo.SCRIPTS_MODEL}.json")
    return not is_trained and str(recogniser).partition(":")[0] in zoo.plugin_names()


def built_in_lines(device: Device) -> ChosenModel:
    entry = zoo.find(zoo.LINES_MODEL)
    entry = replace(entry, variant=entry.plugin.catalog.built_in or entry.variant)
    return ChosenModel(
        entry, Task.SPOT, gather(entry.variant, Task.SPOT, None, None, lambda notice: None), device
    )
