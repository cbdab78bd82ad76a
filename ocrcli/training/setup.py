"""From what the user asked for to a run that is ready to start. Whatever can be wrong is found here."""

import hashlib
import tomllib
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from ocrcli import zoo
from ocrcli.engines.devices import Device
from ocrcli.errors import InputError, UsageError, describe
from ocrcli.evaluation.sets import Sample, read_set
from ocrcli.plugin import Task
from ocrcli.training.backbones import imagenet_state
from ocrcli.training.contract import Recipe, Trained, Trainer
from ocrcli.training.folder import RunFolder
from ocrcli.training.labelled import checked, pixels_of, text_of
from ocrcli.training.loop import Run
from ocrcli.training.material import Material
from ocrcli.training.plan import Plan
from ocrcli.training.synthetic.fonts import Fonts
from ocrcli.training.synthetic.painter import Painter
from ocrcli.training.synthetic.words import Words
from ocrcli.training.validation import Validation
from ocrcli.weights.description import ASCII, typed
from ocrcli.weights.store import gather

Notify = Callable[[str], None]

SYSTEM_WORDS = Path("/usr/share/dict/words")
HELD_OUT = 20  # one image in so many,
MOST_HELD_OUT = 20  # and at most this many of each set
FINE_TUNING_STEPS = 2000
FINE_TUNING_RATE = 0.2  # of the recipe's


@dataclass(frozen=True, slots=True)
class Request:
    sets: Sequence[Path]
    output: Path
    model: str
    recipe: str | None  # None: fine-tune
    weights: Path | None
    weights_dir: Path | None
    validation: Sequence[Path]
    characters: str | None
    fonts: Sequence[Path]
    words: Sequence[Path]
    changes: Sequence[str]  # NAME=VALUE


def set_up(request: Request, device: Device, notify: Notify) -> Run:
    entry = zoo.find(request.model)
    if entry.plugin.trainer is None:
        raise UsageError(f"{entry.plugin_name} can't be trained.")
    kind = entry.plugin.trainer()
    recipe, start, origin = _starting_point(request, entry, kind, notify)
    recipe = _changed(recipe, request.changes)
    plan = recipe.plan
    if not request.sets and not plan.synthetic:
        raise UsageError("There is nothing to train on.", "Name a labelled set, or allow synthetic text.")

    sets = [read_set(path) for path in request.sets]
    learned, validation = _split(sets, [read_set(path) for path in request.validation], notify)
    texts = [" ".join(text_of(label) for sample in samples for label in sample.labels) for samples in learned]
    alphabet = _alphabet(request.characters, start.alphabet if start else ASCII, texts)
    trainer = kind(recipe.settings, alphabet, plan)
    word_lists = [_read_words(path) for path in request.words]
    labels = [[(sample.image.name, sample.labels) for sample in samples] for samples in learned]
    identity = {
        "model": origin,
        "labels": _digest(labels),
        "characters": alphabet,
        "words": _digest(word_lists),
    }
    identity |= asdict(trainer.settings) | {f"plan {k}": v for k, v in asdict(plan).items() if k != "steps"}
    folder = RunFolder(request.output, entry.plugin_name, identity)
    resuming = folder.checkpoint() is not None

    painter = None
    if plan.synthetic:
        if not word_lists and SYSTEM_WORDS.is_file():
            word_lists = [SYSTEM_WORDS.read_text("utf-8", "ignore")]
        words = Words([*word_lists, " ".join(texts)], alphabet)
        painter = Painter(
            Fonts(request.fonts, alphabet), words, kind.by_line, plan.heights, plan.documents, plan.curved
        )
    cased = any(map(str.islower, alphabet)) and bool(painter or any(map(str.islower, "".join(texts))))
    if sets:
        notify(f"Checking {sum(map(len, sets))} images and their labels")
    examples = [example for samples in learned for example in checked(samples, alphabet, cased, notify)]
    if sets and all(mark.ignore for example in examples for mark in example.marks):
        raise InputError(
            "The sets have no legible label.", "Label some text, or train on synthetic text alone."
        )
    for sample in (sample for samples in validation for sample in samples):
        pixels_of(sample.image)

    torch.manual_seed(plan.seed)
    network = trainer.network()
    if start:
        _carry_over(start, trainer, network, notify)
    elif not resuming and (state := imagenet_state(trainer.settings.backbone, request.weights_dir, notify)):
        trainer.load_backbone(network, state)
    material = Material(examples, painter, plan)
    return Run(trainer, network, material, Validation(entry.plugin, validation, painter), folder, device)


def _starting_point(
    request: Request, entry: zoo.Entry, kind: type[Trainer], notify: Notify
) -> tuple[Recipe, Trained | None, str]:
    """The recipe, any weights to go on from, and a name for both."""
    if request.recipe is not None:
        if request.weights:
            raise UsageError(
                "--recipe starts a new network, and --weights goes on from an old one.", "Give one."
            )
        if request.recipe not in kind.recipes:
            raise UsageError(
                f"There is no recipe '{request.recipe}'.", f"Choose from: {', '.join(kind.recipes)}."
            )
        return kind.recipes[request.recipe], None, entry.plugin_name
    variant = entry.variant if ":" in request.model else entry.plugin.catalog.built_in or entry.variant
    if (
        not request.weights
        and variant.files
        and all(key.endswith((".onnx", ".yml")) for key in variant.files)
    ):
        raise UsageError(
            f"{entry.name} is published as ONNX, which can't be trained.",
            f"Fine-tune with -m {entry.plugin_name}, or start a new network with --recipe.",
        )
    weights = gather(variant, Task.SPOT, request.weights_dir, request.weights, notify)
    start = kind.open(weights)
    plan = replace(start.recipe.plan, steps=FINE_TUNING_STEPS, rate=FINE_TUNING_RATE * start.recipe.plan.rate)
    return replace(start.recipe, plan=plan), start, f"{entry.plugin_name} {weights.digest}"


def _changed(recipe: Recipe, changes: Sequence[str]) -> Recipe:
    values: dict[str, Any] = {}
    for change in changes:
        name, _, text = (part.strip() for part in change.partition("="))
        values[name.replace("-", "_")] = text
        with suppress(tomllib.TOMLDecodeError):  # a bare word stays a word
            values[name.replace("-", "_")] = tomllib.loads(f"value = {text.lower()}")["value"]
    planned = {field.name: values.pop(field.name) for field in fields(Plan) if field.name in values}
    values = {name.removeprefix("network."): value for name, value in values.items()}  # for a name in both
    own = {field.name: values.pop(field.name) for field in fields(recipe.settings) if field.name in values}
    if values:
        known = sorted(field.name for kind in (Plan, recipe.settings) for field in fields(kind))
        raise UsageError(f"There is no setting '{min(values)}'.", f"Choose from: {', '.join(known)}.")
    try:
        settings = replace(recipe.settings, **typed(type(recipe.settings), own))
        return Recipe(settings, replace(recipe.plan, **typed(Plan, planned)))
    except ValueError as error:
        raise UsageError(f"The settings don't work: {error}.") from error


def _split(
    sets: list[list[Sample]], validation: list[list[Sample]], notify: Notify
) -> tuple[list[list[Sample]], list[list[Sample]]]:
    """What to learn from, and what to validate on."""
    if validation or not sets:
        return sets, validation
    learned = []
    for samples in sets:
        count = min(len(samples) // HELD_OUT, MOST_HELD_OUT)
        held = set(np.linspace(0, len(samples) - 1, count).astype(int).tolist())
        learned.append([sample for index, sample in enumerate(samples) if index not in held])
        validation += [[samples[index] for index in sorted(held)]] * bool(held)
    if validation:
        notify(f"Holding out {sum(map(len, validation))} images for validation")
    else:
        notify("Too few images to hold any out: the scores will be on the training images.")
    return learned, validation or sets


def _alphabet(chosen: str | None, known: str, texts: Sequence[str]) -> str:
    if chosen is None:
        return known + "".join(sorted(set("".join(texts)) - set(known)))
    inked = "".join(unicodedata.normalize("NFC", chosen).split())
    if not inked:
        raise UsageError("--characters has no character.")
    return "".join(dict.fromkeys(" " + inked))


def _read_words(path: Path) -> str:
    try:
        text = path.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"Can't read {path}: {describe(error)}.", "Give --words a UTF-8 text file."
        ) from error
    if "\0" in text or not any(map(str.isalnum, text)):
        raise InputError(f"{path} holds no words in UTF-8.", "Give --words a UTF-8 text file.")
    return unicodedata.normalize("NFC", text)


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()


def _carry_over(start: Trained, trainer: Trainer, network: nn.Module, notify: Notify) -> None:
    """Every tensor that still fits, and of the class tensors the rows of the characters that stay."""
    before = type(trainer)(start.recipe.settings, start.alphabet, trainer.plan).classes()
    old_rows = {name: row for row, name in enumerate(before)}
    new, old = zip(
        *((row, old_rows[name]) for row, name in enumerate(trainer.classes()) if name in old_rows),
        strict=True,
    )
    state, fresh = network.state_dict(), []
    for name, tensor in state.items():
        known = start.state.get(name)
        if (
            known is not None
            and name.startswith(trainer.class_tensors)
            and known.shape[1:] == tensor.shape[1:]
        ):
            tensor[list(new)] = known[list(old)].to(tensor)
        elif known is not None and known.shape == tensor.shape:
            tensor.copy_(known)
        else:
            fresh.append(name)
    if fresh:
        notify(f"{len(fresh)} of {len(state)} tensors start anew under these settings, such as {fresh[0]}.")
