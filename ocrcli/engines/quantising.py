"""Quantises to int8 the layers that take most of a network's time.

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

VERSION = 2  # part of the cache key: raise it when this file changes what it makes
LEAST_WEIGHTS = 4000  # a smaller convolution does not repay the conversion of its input
LEAST_CHANNELS = 16  # a convolution with fewer, and no ReLU before it, looks at the pixels themselves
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
    first_level: int = 0


def quantised(core: Any, model: Any, samples: Samples) -> Any:
    """The model in int8, or unchanged if int8 gives too many different answers."""
    return _in_int8(model, _layers(model, samples.throughout), fits_for(core, model, samples))


def fits_for(core: Any, model: Any, samples: Samples) -> list[Fit]:
    """A fit for each layer, or none if int8 gives too many different answers. The ranges are cached."""
    if not (layers := _layers(model, samples.throughout)):
        return []
    path = cache_folder() / "ranges" / f"{samples.key}-{VERSION}-{len(layers)}.bin"
    if (kept := read_sealed(path)) is None:
        try:
            kept = _checked_ranges(core, model, samples).tobytes()
        except RuntimeError:  # OpenVINO has no int8 form of this graph
            return []
        with suppress(OSError):  # without a cache, each run measures again
            keep_sealed(path, kept)
    return _fits(layers, np.frombuffer(kept, np.float32).reshape(3, -1)) if kept else []


def _checked_ranges(core: Any, model: Any, samples: Samples) -> Array:
    """Each channel's least, greatest and mean value on half of the inputs. Empty if the rest fail in int8."""
    copy, inputs = model.clone(), samples.make()
    layers = _layers(copy, samples.throughout)
    figures = [
        op.concat([reduce(layer.input_value(0), _other_axes(layer)) for layer in layers], 0)
        for reduce in (op.reduce_min, op.reduce_max, op.reduce_mean)
    ]
    seen = np.array(list(_answers(core, ov.Model(figures, copy.get_parameters()), inputs[::2])))
    ranges = np.array([seen[:, 0].min(axis=0), seen[:, 1].max(axis=0), seen[:, 2].mean(axis=0)], np.float32)
    sure = differing = 0
    both = (
        _answers(core, each, inputs[1::2]) for each in (model, _in_int8(copy, layers, _fits(layers, ranges)))
    )
    for (exact, *_), (rough, *_) in zip(*both, strict=True):
        exact, rough = map(_by_class, (exact, rough))
        counts = exact.max(axis=-1) > SURE_PROBABILITY
        sure += counts.sum()
        differing += (exact.argmax(axis=-1) != rough.argmax(axis=-1))[counts].sum()
    return ranges if differing < MAX_DIFFERING_SHARE * sure else ranges[:, :0]


def _by_class(output: Array) -> Array:
    """A detector's map, which is (N, 1, H, W), tells of two classes."""
    return np.stack([1 - output, output], axis=-1) if output.ndim == 4 and output.shape[1] == 1 else output


def _answers(core: Any, model: Any, inputs: Array) -> Iterator[tuple[Array, ...]]:
    compiled = core.compile_model(model, "CPU", _PLAIN)
    size = BATCH if model.input(0).get_partial_shape()[0].is_dynamic else 1
    for first in range(0, len(inputs), size):
        yield compiled([np.ascontiguousarray(inputs[first : first + size])]).to_tuple()


def _layers(model: Any, throughout: bool) -> list[Any]:
    def is_worth_it(node: Any) -> bool:
        weights, attributes = _weights_of(node), node.get_attributes()
        if _is_linear(node):
            return throughout and weights.size >= LEAST_WEIGHTS
        if throughout:
            return weights.size > 0 and (_is_after_relu(node) or weights.shape[1] >= LEAST_CHANNELS)
        is_pooled = node.input_value(0).get_partial_shape()[-1] == ov.Dimension(1)
        is_padded = any([*attributes["pads_begin"], *attributes["pads_end"]])
        return weights.shape[2:] == (1, 1) and weights.size >= LEAST_WEIGHTS and not (is_pooled or is_padded)

    return [
        n
        for n in model.get_ordered_ops()
        if n.get_type_name() in ("Convolution", "MatMul") and is_worth_it(n)
    ]


def _is_linear(layer: Any) -> bool:
    """A linear layer is a 1 x 1 convolution with its channels last."""
    return bool(layer.get_type_name() == "MatMul")


def _other_axes(layer: Any) -> Any:
    """Those of its input, but for the channels."""
    rank = len(layer.input_value(0).get_partial_shape())
    return op.constant(np.arange(rank - 1) if _is_linear(layer) else np.array([0, 2, 3]))


def _is_after_relu(layer: Any) -> bool:
    return bool(layer.input_value(0).get_node().get_type_name() == "Relu")


def _weights_of(convolution: Any) -> Array:
    """The convolution's weights, or an empty array if they are not constant."""
    node = convolution.input_value(1).get_node()
    while node.get_type_name() in ("Identity", "Convert"):
        node = node.input_value(0).get_node()
    weights = np.asarray(node.get_data() if node.get_type_name() == "Constant" else (), np.float32)
    return weights.T[..., None, None] if _is_linear(convolution) else weights


def _fits(layers: Sequence[Any], ranges: Array) -> list[Fit]:
    ends = np.cumsum([_weights_of(layer).shape[1] for layer in layers])
    return [_fit(layer, *own) for layer, own in zip(layers, np.split(ranges, ends[:-1], axis=1), strict=True)]


def _fit(layer: Any, least: Array, greatest: Array, mean: Array) -> Fit:
    least, greatest, mean = (each[:, None, None] for each in (least, greatest, mean))
    if _is_linear(layer):  # OpenVINO allows these only one range for all channels.
        least, greatest = least.min(keepdims=True), greatest.max(keepdims=True)
    weights = _weights_of(layer)
    is_padded = weights.shape[2:] != (1, 1)  # Padding is the level 0, so that level must mean 0.
    first = -128 if is_padded and least.min() < 0 else 0
    reach = np.maximum(greatest, -least) * (2 if first else 1)
    span = np.maximum(reach if is_padded else greatest - least, 1e-6)
    width = span**BALANCE * span.max() ** (1 - BALANCE)
    # A channel that keeps close to one end, as after a ReLU, needs no room beyond that end.
    low, step = least - (width - span) * np.clip((mean - least) / span, 0, 1), width / 255
    low = first * step if is_padded else least if _is_linear(layer) else low
    scales = np.maximum(np.abs(weights * step).max(axis=(1, 2, 3), keepdims=True), 1e-12) / LARGEST_WEIGHT
    whole = np.rint(weights * step / scales)
    # With this bias the mean input gives its float32 result, which cancels most of the rounding error.
    bias = (weights * mean - whole * scales * ((mean - low) / step + first)).sum(axis=(1, 2, 3))
    return Fit(weights.copy(), low, width, whole.astype(np.int8), scales, bias, first)


def _in_int8(model: Any, layers: Sequence[Any], fits: Sequence[Fit]) -> Any:
    """Changes the model in place."""
    for layer, fit in zip(layers, fits, strict=False):
        layer.output(0).replace(_quantised_layer(layer, fit).output(0))
    return model


def _quantised_layer(layer: Any, fit: Fit) -> Any:
    def by_channel(values: Array | float) -> Any:
        return op.constant(np.reshape(values, -1 if _is_linear(layer) else (1, -1, 1, 1)).astype(np.float32))

    bounds: list[Array | float] = [fit.low, fit.low + fit.width, fit.first_level, fit.first_level + 255]
    levels = op.fake_quantize(layer.input_value(0), *map(by_channel, bounds), 256)
    whole, scales = (each[..., 0, 0] if _is_linear(layer) else each for each in (fit.whole, fit.scales))
    kernel = op.multiply(op.convert(op.constant(whole.copy()), "f32"), op.constant(scales.astype(np.float32)))
    if _is_linear(layer):
        return op.add(op.matmul(levels, kernel, False, True), by_channel(fit.bias))
    geometry = (layer.get_attributes()[name] for name in ("strides", "pads_begin", "pads_end", "dilations"))
    return op.add(op.convolution(levels, kernel, *geometry), by_channel(fit.bias))
