"""What a plugin supplies to be trained. The core owns the material, the loop and the files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from numpy.random import Generator
from torch import Tensor, nn

from ocrcli.arrays import Array
from ocrcli.errors import UsageError
from ocrcli.nn.state import read_state
from ocrcli.plugin import Weights
from ocrcli.training.material import Material
from ocrcli.training.plan import Plan
from ocrcli.weights.description import STATE

Arrays = dict[str, Array]  # a batch as it is drawn; tensors would each hold a file open between processes
Batch = dict[str, Tensor]
State = dict[str, Tensor]


@dataclass(frozen=True, slots=True)
class Recipe:
    settings: Any  # the plugin's frozen dataclass; it is stored with the weights
    plan: Plan


@dataclass(frozen=True, slots=True, eq=False)
class Trained:
    """Weights to go on from."""

    recipe: Recipe
    alphabet: str
    state: State


def trained_state(weights: Weights) -> State:
    if STATE not in weights.files:
        raise UsageError(
            "These weights are ONNX, which can't be trained.",
            "Give --weights the run that they were exported from, or start anew with --recipe.",
        )
    return read_state(weights.file(STATE))


class Trainer:
    """One network's recipe for batches and losses. Worker processes get a pickled copy."""

    recipes: ClassVar[Mapping[str, Recipe]]
    #: Where no labelled set shows how, synthetic text is marked by line, not by word.
    by_line: ClassVar[bool]
    #: The names of the tensors that have a row for each class.
    class_tensors: ClassVar[tuple[str, ...]]

    def __init__(self, settings: Any, alphabet: str, plan: Plan) -> None:
        self.settings, self.alphabet, self.plan = settings, alphabet, plan

    @classmethod
    def has_line_reader(cls, settings: Any) -> bool:
        """Whether it has a `LineReader`. That learns from single lines, with letters and marks apart."""
        return False

    @classmethod
    def open(cls, weights: Weights) -> Trained:
        raise NotImplementedError

    def classes(self) -> Sequence[str]:
        """A name for each class: its character, or a longer word for a special one."""
        raise NotImplementedError

    def network(self) -> nn.Module:
        """With random weights. Its state is what gets stored."""
        raise NotImplementedError

    def load_backbone(self, network: nn.Module, imagenet: State) -> None:
        """For a new network whose `settings.backbone` has ImageNet weights."""
        raise NotImplementedError

    def prepare(self, network: nn.Module) -> None:
        """Enter training mode, and freeze what should stay."""
        network.train()

    def batches(self, material: Material, rng: Generator, count: int) -> list[Arrays]:
        raise NotImplementedError

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        """Already weighted: the core adds them up."""
        raise NotImplementedError
