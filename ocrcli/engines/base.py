"""What every engine offers to plugins."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from ocrcli.arrays import Array
from ocrcli.errors import WeightsError, describe

if TYPE_CHECKING:
    from torch import Tensor, nn


Int8 = Literal["never", "documents", "always"]


@dataclass(frozen=True, slots=True)
class Normalisation:
    """How uint8 RGB becomes a network's input: reorder, subtract, divide. Values are on 0 to 255."""

    mean: tuple[float, ...]
    std: tuple[float, ...]
    bgr: bool = False


@dataclass(frozen=True, slots=True)
class Stage:
    """The interface of one PyTorch module that a plugin runs."""

    #: Each input's name, and a label for each of its axes that may vary: `("batch", "", "height", "width")`.
    inputs: Mapping[str, tuple[str, ...]]
    outputs: tuple[str, ...]
    #: Outputs that only feed other stages. They may stay on the device: slice them and pass them on.
    resident: tuple[str, ...] = ()
    exact: bool = False  # needs float32, as coordinates do
    large: bool = False  # see `Engine.load`


@dataclass(frozen=True, slots=True)
class Samples:
    """Typical inputs for calibrating int8.

    The network's first output is class probabilities on its last axis, or a map of probabilities.
    """

    key: str  # names the network's weights and these inputs in the cache
    make: Callable[[], Array]  # gives all the inputs as one batch
    #: True: linear layers, and all convolutions but the first, go into int8. False: only those of 1 x 1.
    throughout: bool = False


#: Makes each stage's module, ready for inference, with example inputs. It must survive pickling.
Build = Callable[[], Mapping[str, tuple["nn.Module", tuple["Tensor", ...]]]]


class Network(Protocol):
    def __call__(self, *inputs: Array) -> list[Array]:
        """Safe to call from several threads."""


class Engine(Protocol):
    #: Where it computes, as PyTorch names it: "cpu", "cuda:0" or "mps". A plugin puts its own tensors there.
    device: str
    #: How many small inputs of one shape are worth stacking into a call.
    batch_size: int
    #: How many calls of one network run side by side.
    streams: int
    #: Where the user allows int8.
    int8: Int8

    def load(
        self,
        path: Path,
        *,
        pixels: Normalisation | None = None,
        best_class: bool = False,
        exact: bool = False,
        large: bool = False,
        samples: Samples | None = None,
    ) -> Network:
        """Load an ONNX file; with `exact`, in float32 whatever the user chose.

        `large` is for a network that takes seconds a call. It may be compiled anew for each input shape,
        which halves its memory.
        With `pixels`, the first input is given as (N, H, W, 3) uint8 RGB and not as (N, 3, H, W) floats.
        With `best_class`, the first output's last axis is reduced where it lies, to four results: its argmax,
        its max, its last entry (a CTC alphabet's space) and its size.
        With `samples`, it runs in int8 if that agrees with float32 on them.
        """

    def load_modules(
        self, key: str, build: Build, stages: Mapping[str, Stage], wanted: Collection[str]
    ) -> dict[str, Network]:
        """Load the `wanted` stages of a PyTorch network. `key` names its weights and code in the cache."""


def unusable(path: Path, error: Exception) -> WeightsError:
    return WeightsError(
        f"{path} is not a usable ONNX model: {describe(error)[-200:]}.",
        "Replace it, for instance with `ocr models pull MODEL --to DIR`.",
    )
