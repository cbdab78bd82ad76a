"""ONNX's arithmetic and shape operators as torch calls.

Inputs are positional and attributes are keywords. Where a later opset turned an attribute into an input,
one parameter takes both.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import onnx
import torch
from torch import Tensor

Ints = Tensor | Sequence[int] | None
_TYPES: dict[int, torch.dtype] = {
    onnx.TensorProto.BOOL: torch.bool,
    onnx.TensorProto.UINT8: torch.uint8,
    onnx.TensorProto.INT32: torch.int32,
    onnx.TensorProto.INT64: torch.int64,
    onnx.TensorProto.FLOAT16: torch.float16,
    onnx.TensorProto.FLOAT: torch.float32,
    onnx.TensorProto.DOUBLE: torch.float64,
}


def ints(values: Ints) -> list[int]:
    return values.reshape(-1).tolist() if isinstance(values, Tensor) else list(values or ())


def together(*tensors: Tensor) -> list[Tensor]:
    """Moves the tensors to one device. Values that were computed from shapes start on the CPU."""
    device = next((x.device for x in tensors if x.device.type != "cpu"), None)
    return [x.to(device) if device and x.ndim else x for x in tensors]


def _unary(function: Callable[[Tensor], Tensor]) -> Callable[[Tensor], Tensor]:
    return lambda x: function(x)  # torch's built-ins have no signature to check attributes against


def _folded(function: Callable[[Tensor, Tensor], Tensor]) -> Callable[..., Tensor]:
    return lambda *inputs: reduce(function, together(*inputs))


def _reduction(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def run(x: Tensor, axes: Ints = None, *, keepdims: int = 1, noop_with_empty_axes: int = 0) -> Tensor:
        if not ints(axes) and noop_with_empty_axes:
            return x
        if not x.numel() and function in (torch.amax, torch.amin):
            raise NotImplementedError("an empty input")
        return function(x, dim=ints(axes) or list(range(x.ndim)), keepdim=bool(keepdims))

    return run


def divide(a: Tensor, b: Tensor) -> Tensor:
    return torch.div(a, b, rounding_mode=None if a.is_floating_point() else "trunc")


def power(base: Tensor, exponent: Tensor) -> Tensor:
    # Squares overflow half precision, so those stay in float32.
    return base.float() ** exponent if base.dtype == torch.float16 else (base**exponent).to(base.dtype)


def cast(x: Tensor, *, to: int, saturate: int = 1) -> Tensor:
    if to not in _TYPES:
        raise NotImplementedError(f"the type {onnx.TensorProto.DataType.Name(to)}")
    return x.to(_TYPES[to])


def clip(x: Tensor, min: Tensor | float | None = None, max: Tensor | float | None = None) -> Tensor:
    low, high = (bound.item() if isinstance(bound, Tensor) else bound for bound in (min, max))
    return x if low is None and high is None else x.clamp(low, high)


def _over_classes(function: Callable[[Tensor, int], Tensor]) -> Callable[..., Tensor]:
    def run(x: Tensor, *, opset: int, axis: int | None = None) -> Tensor:
        if opset >= 13:
            return function(x, -1 if axis is None else axis)
        return function(x.flatten(1 if axis is None else axis), -1).reshape(x.shape)  # over all later axes

    return run


def reshape(x: Tensor, shape: Tensor, *, allowzero: int = 0) -> Tensor:
    return x.reshape([size if size or allowzero else x.shape[axis] for axis, size in enumerate(ints(shape))])


def flatten(x: Tensor, *, axis: int = 1) -> Tensor:
    return x.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))


def squeeze(x: Tensor, axes: Ints = None) -> Tensor:
    return x.squeeze() if axes is None else x.squeeze(ints(axes))


def unsqueeze(x: Tensor, axes: Ints) -> Tensor:
    rank = x.ndim + len(ints(axes))
    return reduce(torch.unsqueeze, sorted(axis % rank for axis in ints(axes)), x)


def slice_(x: Tensor, starts: Ints, ends: Ints, axes: Ints = None, steps: Ints = None) -> Tensor:
    count = len(ints(starts))
    bounds = zip(ints(starts), ints(ends), ints(steps) or [1] * count, strict=True)
    for axis, (start, end, step) in zip(ints(axes) or range(count), bounds, strict=True):
        if step > 0:
            x = x[(slice(None),) * (axis % x.ndim) + (slice(start, end, step),)]
        else:  # torch can't step backwards
            indices = range(x.shape[axis])[start:end:step]
            x = x.index_select(axis, torch.tensor(indices, dtype=torch.int64, device=x.device))
    return x


def split(x: Tensor, split: Ints = None, *, output_count: int, axis: int = 0, num_outputs: int = 0) -> Any:
    return x.split(ints(split) or math.ceil(x.shape[axis] / output_count), axis)  # type: ignore[no-untyped-call]


def gather(x: Tensor, indices: Tensor, *, axis: int = 0) -> Tensor:
    return x[(slice(None),) * (axis % x.ndim) + (indices.to(x.device).long(),)]


def constant_of_shape(shape: Tensor, *, value: Tensor | None = None) -> Tensor:
    return (torch.zeros(()) if value is None else value.reshape(())).expand(ints(shape))


OPERATORS: dict[str, Callable[..., Any]] = {
    "Abs": _unary(torch.abs),
    "Add": _folded(operator.add),
    "And": _folded(torch.logical_and),
    "Cast": cast,
    "Ceil": _unary(torch.ceil),
    "Clip": clip,
    "Concat": lambda *inputs, axis: torch.cat(together(*inputs), axis),
    "Constant": lambda *, value: value,
    "ConstantOfShape": constant_of_shape,
    "Div": _folded(divide),
    "Equal": _folded(torch.eq),
    "Erf": _unary(torch.erf),
    "Exp": _unary(torch.exp),
    "Expand": lambda x, shape: x.expand(torch.broadcast_shapes(x.shape, ints(shape))),  # type: ignore[no-untyped-call]
    "Flatten": flatten,
    "Floor": _unary(torch.floor),
    "Gather": gather,
    "GreaterOrEqual": _folded(torch.ge),
    "Identity": lambda x: x,
    "LessOrEqual": _folded(torch.le),
    "LogSoftmax": _over_classes(torch.log_softmax),
    "MatMul": _folded(torch.matmul),
    "Max": _folded(torch.maximum),
    "Min": _folded(torch.minimum),
    "Mul": _folded(operator.mul),
    "Neg": _unary(torch.neg),
    "Pow": _folded(power),
    "Range": lambda start, stop, step: torch.arange(
        start.item(), stop.item(), step.item(), dtype=start.dtype
    ),
    "Reciprocal": _unary(torch.reciprocal),
    "ReduceMax": _reduction(torch.amax),
    "ReduceMean": _reduction(torch.mean),
    "ReduceMin": _reduction(torch.amin),
    "ReduceSum": _reduction(torch.sum),
    "Relu": _unary(torch.relu),
    "Reshape": reshape,
    "Shape": lambda x, *, start=0, end=None: torch.tensor(x.shape[start:end], dtype=torch.int64),
    "Sigmoid": _unary(torch.sigmoid),
    "Slice": slice_,
    "Softmax": _over_classes(torch.softmax),
    "Split": split,
    "Sqrt": _unary(torch.sqrt),
    "Squeeze": squeeze,
    "Sub": _folded(operator.sub),
    "Tanh": _unary(torch.tanh),
    "Transpose": lambda x, *, perm=None: x.permute(perm or list(reversed(range(x.ndim)))),
    "Unsqueeze": unsqueeze,
    "Where": lambda *inputs: torch.where(*together(*inputs)),
}
