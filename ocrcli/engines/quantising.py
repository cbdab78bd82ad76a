"""Quantises a recogniser's 1 x 1 convolutions to int8, since they take two thirds of its time.

Layers are chosen by their operators and shapes, never by their names.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import openvino as ov
import openvino.opset13 as op

from ocrcli.arrays import Array
from ocrcli.engines.base import Samples
from ocrcli.files import cache_folder, keep_sealed, read_sealed

VERSION = 1  # part of the cache key: raise it when this file changes what it makes
LEAST_WEIGHTS = 4000  # a smaller convolution does not repay the conversion of its input
# Seven bits, since processors without VNNI saturate when they add two products of eight.
LARGEST_WEIGHT = 63
BALANCE = 0.5  # 1 gives each channel its own range, and so makes the weights uneven (Xiao et al. 2023)
SURE_PROBABILITY = 0.9  # only the answers that float32 is this sure of are compared
MAX_DIFFERING_SHARE = 0.015  # of those answers
BATCH = 4
# One thread, so that the figures are the same whatever the size of the job that measures them.
_PLAIN = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    """A convolution as `scales * (whole @ levels) + bias`. The 256 levels span `width`, from `low`."""

    weights: Array  # the original float32 weights
    low: Array
    width: Array
    whole: Array
    scales: Array
    bias: Array


def quantised(core: Any, model: Any, samples: Samples) -> Any:
    """The model in int8, or unchanged if int8 gives too many different answers."""
    return _in_int8(model, fits_for(core, model, samples))


def fits_for(core: Any, model: Any, samples: Samples) -> list[Fit]:
    """A fit for each layer, or none if int8 gives too many different answers. The ranges are cached."""
    if not (layers := _layers(model)):
        return []
    path = cache_folder() / "ranges" / f"{samples.key}-{VERSION}-{len(layers)}.bin"
    if (kept := read_sealed(path)) is None:
        try:
            kept = _checked_ranges(core, model, samples.make()).tobytes()
        except RuntimeError:  # OpenVINO has no int8 form of this graph
            return []
        with suppress(OSError):  # without a cache, each run measures again
            keep_sealed(path, kept)
    return _fits(model, np.frombuffer(kept, np.float32).reshape(3, -1)) if kept else []


def _checked_ranges(core: Any, model: Any, inputs: Array) -> Array:
    """Each channel's least, greatest and mean value on half of the inputs. Empty if the rest fail in int8."""
    axes, reductions = op.constant(np.array([0, 2, 3])), (op.reduce_min, op.reduce_max, op.reduce_mean)
    copy = model.clone()
    figures = [op.concat([reduce(n.input_value(0), axes) for n in _layers(copy)], 0) for reduce in reductions]
    seen = np.array(list(_answers(core, ov.Model(figures, copy.get_parameters()), inputs[::2])))
    ranges = np.array([seen[:, 0].min(axis=0), seen[:, 1].max(axis=0), seen[:, 2].mean(axis=0)], np.float32)
    sure = differing = 0
    both = (
        _answers(core, each, inputs[1::2]) for each in (model, _in_int8(model.clone(), _fits(model, ranges)))
    )
    for (exact, *_), (rough, *_) in zip(*both, strict=True):
        counts = exact.max(axis=-1) > SURE_PROBABILITY
        sure += counts.sum()
        differing += (exact.argmax(axis=-1) != rough.argmax(axis=-1))[counts].sum()
    return ranges if differing < MAX_DIFFERING_SHARE * sure else ranges[:, :0]


def _answers(core: Any, model: Any, inputs: Array) -> Iterator[tuple[Array, ...]]:
    compiled = core.compile_model(model, "CPU", _PLAIN)
    for first in range(0, len(inputs), BATCH):
        yield compiled([np.ascontiguousarray(inputs[first : first + BATCH])]).to_tuple()


def _layers(model: Any) -> list[Any]:
    def is_worth_it(node: Any) -> bool:
        weights, attributes = _weights_of(node), node.get_attributes()
        is_pooled = node.input_value(0).get_partial_shape()[-1] == ov.Dimension(1)
        is_padded = any([*attributes["pads_begin"], *attributes["pads_end"]])
        return weights.shape[2:] == (1, 1) and weights.size >= LEAST_WEIGHTS and not (is_pooled or is_padded)

    return [n for n in model.get_ordered_ops() if n.get_type_name() == "Convolution" and is_worth_it(n)]


def _weights_of(convolution: Any) -> Array:
    """The convolution's weights, or an empty array if they are not constant."""
    node = convolution.input_value(1).get_node()
    while node.get_type_name() == "Identity":
        node = node.input_value(0).get_node()
    return np.asarray(node.get_data() if node.get_type_name() == "Constant" else ())


def _fits(model: Any, ranges: Array) -> list[Fit]:
    weights = [_weights_of(layer)[:, :, 0, 0] for layer in _layers(model)]
    ends = np.cumsum([each.shape[1] for each in weights])
    return [_fit(each, *own) for each, own in zip(weights, np.split(ranges, ends[:-1], axis=1), strict=True)]


def _fit(weights: Array, least: Array, greatest: Array, mean: Array) -> Fit:
    span = np.maximum(greatest - least, 1e-6)
    width = span**BALANCE * span.max() ** (1 - BALANCE)
    # A channel that keeps close to one end, as after a ReLU, needs no room beyond that end.
    low, step = least - (width - span) * np.clip((mean - least) / span, 0, 1), width / 255
    scales = np.maximum(np.abs(weights * step).max(axis=1, keepdims=True), 1e-12) / LARGEST_WEIGHT
    whole = np.rint(weights * step / scales)
    # With this bias the mean input gives its float32 result, which cancels most of the rounding error.
    bias = (weights * mean - whole * scales * ((mean - low) / step)).sum(axis=1)
    return Fit(weights.copy(), low, width, whole.astype(np.int8), scales, bias)


def _in_int8(model: Any, fits: Sequence[Fit]) -> Any:
    """Changes the model in place."""
    for layer, fit in zip(_layers(model), fits, strict=False):
        layer.output(0).replace(_quantised_layer(layer, fit).output(0))
    return model


def _quantised_layer(layer: Any, fit: Fit) -> Any:
    def by_channel(values: Array | float) -> Any:
        return op.constant(np.reshape(values, (1, -1, 1, 1)).astype(np.float32))

    bounds: list[Array | float] = [fit.low, fit.low + fit.width, 0, 255]
    levels = op.fake_quantize(layer.input_value(0), *map(by_channel, bounds), 256)
    kernel = op.convert(op.constant(fit.whole[..., None, None]), "f32")
    kernel = op.multiply(kernel, op.constant(fit.scales.astype(np.float32)[..., None, None]))
    strides = layer.get_attributes()["strides"]
    return op.add(op.convolution(levels, kernel, strides, [0, 0], [0, 0], [1, 1]), by_channel(fit.bias))
