"""From what the user asked for to a run that is ready to start. Whatever can be wrong is found here."""

import hashlib
import json
import math
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Literal

import numpy as np
import torch

from ocrcli.engines.devices import Device
from ocrcli.errors import InputError, Notify, UsageError
from ocrcli.evaluation.metrics import LabelStyle
from ocrcli.evaluation.sets import Sample, read_set
from ocrcli.models import zoo
from ocrcli.training.backbones import imagenet_state
from ocrcli.training.contract import Trainer
from ocrcli.training.crops import Crop, read_crops
from ocrcli.training.drawing import painter_for, scribe_for
from ocrcli.training.folder import RunFolder, checkpoint_in
from ocrcli.training.labelled import checked, pixels_of, text_of
from ocrcli.training.loop import Run
from ocrcli.training.material import Material
from ocrcli.training.request import Request, changed
from ocrcli.training.start import as_begun, carry_over, starting_point
from ocrcli.training.synthetic.prose import PUNCTUATION, Prose
from ocrcli.training.synthetic.scribe import Scribe
from ocrcli.training.synthetic.words import read_words
from ocrcli.training.validation import LineValidation, Validation
from ocrcli.weights.description import ASCII

HELD_OUT = 20  # one image in so many,
MOST_HELD_OUT = 20  # and at most this many of each set
MOST_CROPS_HELD_OUT = 100
CROP_DOCUMENTS = 0.9  # their share of the synthetic lines beside line crops, which are seldom of signs
LEAST_SCORED = 12  # images with legible labels

Form = Literal["NFC", "NFD"]


def set_up(request: Request, device: Device, notify: Notify) -> Run:
    entry = zoo.find(request.model)
    if entry.plugin.trainer is None:
        raise UsageError(f"{entry.plugin_name} can't be trained.")
    kind: type[Trainer] = entry.plugin.trainer()
    point = starting_point(request, entry, kind, notify)
    if saved := checkpoint_in(request.output):
        point = as_begun(request, entry, point, saved["identity"])
    recipe, start, origin = point
    sets, named = ([_read(path, notify) for path in paths] for paths in (request.sets, request.validation))
    has_pages = any(map(_is_of_pages, sets))
    if start and sets and not has_pages and entry.plugin.detector is None:
        recipe = replace(recipe, plan=replace(recipe.plan, reader_only=True, documents=CROP_DOCUMENTS))
    recipe = changed(recipe, request.changes)
    plan, has_line_reader = recipe.plan, kind.has_line_reader(recipe.settings)
    only_reads = plan.reader_only or entry.plugin.detector is not None
    if not has_line_reader and (only_reads or not all(map(_is_of_pages, [*sets, *named]))):
        raise UsageError(
            "This network learns from pages only, not from line crops or with reader_only.",
            "Fine-tune -m dbnet:mini or -m scripts.",
        )
    if plan.detector_only and (only_reads or not has_line_reader):
        raise UsageError("This network can't train its detector alone.", "Leave out detector_only.")
    if not plan.synthetic and not (sets if only_reads else has_pages):
        raise UsageError("There is nothing to train on.", "Name a set of pages, or allow synthetic text.")

    learned, validation = _split(sets, named, notify)
    texts = [" ".join(text_of(label) for sample in samples for label in sample.labels) for samples in learned]
    word_lists = [read_words(path) for path in request.words]
    if entry.plugin.detector:  # it learns the scripts that it is shown
        alphabet = _alphabet(request.characters, ASCII + PUNCTUATION, [*texts, *word_lists], "NFD")
    else:
        form: Form = "NFD" if has_line_reader else "NFC"
        alphabet = _alphabet(request.characters, start.alphabet if start else ASCII, texts, form)
    trainer = kind(recipe.settings, alphabet, plan)
    labels = [
        (sample.image.name, list(map(astuple, sample.labels))) for samples in learned for sample in samples
    ]
    identity = {
        "model": origin,
        "labels": _digest(labels),
        "characters": alphabet,
        "words": _digest(word_lists),
    }
    identity |= asdict(trainer.settings) | {f"plan.{k}": v for k, v in asdict(plan).items() if k != "steps"}
    folder = RunFolder(request.output, entry.plugin_name, identity)
    resuming = folder.checkpoint() is not None

    painter = scribe = None
    if plan.synthetic and entry.plugin.detector:
        if not (prose := word_lists or [text for text in texts if text.strip()]):
            raise UsageError("There is no text to learn from.", "Give --words a file of text in the script.")
        scribe = Scribe(Prose(prose, alphabet), request.fonts)
    elif plan.synthetic and has_line_reader:
        scribe = scribe_for(trainer, request.fonts, word_lists, " ".join(texts))
    if plan.synthetic and not only_reads:
        real = [label for samples in filter(_is_of_pages, learned) for s in samples for label in s.labels]
        by_line = LabelStyle.of(real).by_line if real else kind.by_line
        painter = painter_for(trainer, request.fonts, word_lists, " ".join(texts), by_line)
    cased = any(map(str.islower, alphabet)) and bool(plan.synthetic or any(map(str.islower, "".join(texts))))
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
    if start and not resuming:
        carry_over(start, trainer, network, notify)
    elif not (resuming or only_reads):  # noqa: SIM102
        if state := imagenet_state(trainer.settings.backbone, request.weights_dir, notify):
            trainer.load_backbone(network, state)
    material = Material(examples, painter, plan, scribe)
    scoring: Validation | LineValidation
    if only_reads:
        held_out = [
            example for samples in validation for example in checked(samples, alphabet, cased, notify)
        ]
        scoring = LineValidation(entry.plugin, material, held_out)
    else:
        validation = list(filter(_is_of_pages, validation))
        images = {example.image for example in examples}
        seen = sum(sample.image in images for samples in validation for sample in samples)
        scoring = Validation(entry.plugin, validation, painter, seen)
    return Run(trainer, network, material, scoring, folder, device, is_fine_tuning=start is not None)


def _read(path: Path, notify: Notify) -> list[Sample]:
    return read_crops(path) or read_set(path, notify)


def _is_of_pages(samples: Sequence[Sample]) -> bool:
    return not isinstance(samples[0], Crop)


def _split(
    sets: list[list[Sample]], validation: list[list[Sample]], notify: Notify
) -> tuple[list[list[Sample]], list[list[Sample]]]:
    """What to learn from, and what to validate on."""
    if validation or not sets:
        return sets, validation
    learned = []
    for samples in sets:
        count = min(len(samples) // HELD_OUT, MOST_HELD_OUT if _is_of_pages(samples) else MOST_CROPS_HELD_OUT)
        held = set(np.linspace(0, len(samples) - 1, count).astype(int).tolist())
        learned.append([sample for index, sample in enumerate(samples) if index not in held])
        # One or two images say little, so some that it learns from make up the number.
        shown = [samples[index] for index in sorted(held)]
        shown += _legible(learned[-1])[: max(math.ceil(LEAST_SCORED / len(sets)) - len(_legible(shown)), 0)]
        validation += [shown] * bool(shown)
    if held_out := sum(map(len, sets)) - sum(map(len, learned)):
        notify(f"Holding out {held_out} images for validation")
    else:
        notify("Too few images to hold any out: the scores will be on the training images.")
    return learned, validation


def _legible(samples: Sequence[Sample]) -> list[Sample]:
    return [sample for sample in samples if any(map(text_of, sample.labels))]


def _alphabet(chosen: str | None, known: str, texts: Sequence[str], form: Form) -> str:
    if chosen is None:
        written = "".join("".join(set().union(*texts)).split())
        # Lines are also drawn in capitals.
        written += written.upper() + written.lower() if form == "NFD" else ""
        return known + "".join(
            sorted(set(unicodedata.normalize(form, " ".join(written))) - set(known) - {" "})
        )
    inked = "".join(unicodedata.normalize(form, chosen).split())
    if not inked:
        raise UsageError("--characters has no character.")
    return "".join(dict.fromkeys(" " + inked))


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
