"""Where a run starts: from a recipe, or from weights to be fine-tuned."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from torch import nn

from ocrcli.catalog import Variant
from ocrcli.errors import Notify, UsageError
from ocrcli.models import zoo
from ocrcli.plugin import Task
from ocrcli.training.contract import Recipe, Trained, Trainer
from ocrcli.training.request import Request
from ocrcli.weights.description import STATE
from ocrcli.weights.store import gather

FINE_TUNING_STEPS = 2000
FINE_TUNING_RATE = 0.2  # of the recipe's

Point = tuple[Recipe, Trained | None, str]  # the recipe, any weights to go on from, and a name for both


def starting_point(request: Request, entry: zoo.Entry, kind: type[Trainer], notify: Notify) -> Point:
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
    variant = _variant(request, entry)
    only_onnx = any(key.endswith(".onnx") for key in variant.files) and STATE not in variant.files
    if only_onnx and not request.weights:  # said before a download, not after
        raise UsageError(
            f"{entry.name} is published as ONNX, which can't be trained.",
            f"Fine-tune with -m {entry.plugin_name}, or start a new network with --recipe.",
        )
    weights = gather(variant, Task.SPOT, request.weights_dir, request.weights, notify)
    start = kind.open(weights)
    plan = replace(start.recipe.plan, steps=FINE_TUNING_STEPS, rate=FINE_TUNING_RATE * start.recipe.plan.rate)
    return replace(start.recipe, plan=plan), start, f"{entry.plugin_name} {weights.digest}"


def as_begun(request: Request, entry: zoo.Entry, point: Point, identity: Mapping[str, Any]) -> Point:
    """For a run that is resumed. The recipes and the built-in weights may have changed since it began."""
    recipe, start, origin = point
    is_built_in = start and not request.weights and _variant(request, entry) == entry.plugin.catalog.built_in
    if identity["model"] != origin and not (
        is_built_in and identity["model"].startswith(f"{entry.plugin_name} ")
    ):
        return point
    own = {field.name: identity[field.name] for field in fields(recipe.settings) if field.name in identity}
    # The papers' recipes differ only in their backbone, so that must be the one which was asked for.
    if "backbone" in own and request.recipe not in (None, "mini"):
        own["backbone"] = recipe.settings.backbone
    recipe = replace(recipe, settings=type(recipe.settings)(**own))
    return recipe, start and replace(start, alphabet=identity["characters"]), identity["model"]


def _variant(request: Request, entry: zoo.Entry) -> Variant:
    named = ":" in request.model or request.weights
    return entry.variant if named else entry.plugin.catalog.built_in or entry.variant


def carry_over(start: Trained, trainer: Trainer, network: nn.Module, notify: Notify) -> None:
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
