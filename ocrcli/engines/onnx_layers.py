"""ONNX's neural network layers as torch calls, for two spatial axes. See `onnx_operators` for the form."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from ocrcli.engines.onnx_operators import ints

Pair = list[int] | tuple[int, ...]
ONES = (1, 1)
NO_PADS = (0, 0, 0, 0)  # top, left, bottom, right


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise NotImplementedError(otherwise)


def _padding(
    x: Tensor, kernel: Pair, strides: Pair, dilations: Pair, pads: Sequence[int], auto_pad: str
) -> Sequence[int]:
    _require(x.ndim == 4, f"{x.ndim - 2} spatial axes")
    if not auto_pad.startswith("SAME"):
        return pads
    totals = [
        max((math.ceil(size / stride) - 1) * stride + (k - 1) * dilation + 1 - size, 0)
        for size, k, stride, dilation in zip(x.shape[2:], kernel, strides, dilations, strict=True)
    ]
    less, more = [total // 2 for total in totals], [total - total // 2 for total in totals]
    return less + more if auto_pad == "SAME_UPPER" else more + less


def _pad(x: Tensor, pads: Sequence[int], value: float = 0) -> Tensor:
    top, left, bottom, right = pads
    return F.pad(x, (left, right, top, bottom), value=value) if any(pads) else x


def conv(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    *,
    auto_pad: str = "NOTSET",
    dilations: Pair = ONES,
    group: int = 1,
    kernel_shape: Pair = (),
    pads: Sequence[int] = NO_PADS,
    strides: Pair = ONES,
) -> Tensor:
    pads = _padding(x, weight.shape[2:], strides, dilations, pads, auto_pad)
    if pads[:2] != pads[2:]:
        x, pads = _pad(x, pads), NO_PADS
    return F.conv2d(x, weight, bias, strides, pads[:2], dilations, group)


def depth_to_space(x: Tensor, *, blocksize: int, mode: str = "DCR") -> Tensor:
    if mode == "DCR":  # PyTorch knows only the other order of the channels.
        x = torch.unflatten(x, 1, (blocksize**2, -1)).transpose(1, 2).flatten(1, 2)
    return F.pixel_shuffle(x, blocksize)


def conv_transpose(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    *,
    auto_pad: str = "NOTSET",
    dilations: Pair = ONES,
    group: int = 1,
    kernel_shape: Pair = (),
    output_padding: Pair = (0, 0),
    pads: Sequence[int] = NO_PADS,
    strides: Pair = ONES,
) -> Tensor:
    _require(x.ndim == 4, f"{x.ndim - 2} spatial axes")
    _require(not auto_pad.startswith("SAME"), f"the padding {auto_pad}")
    y = F.conv_transpose2d(x, weight, bias, strides, 0, output_padding, group, dilations)
    return _pad(y, [-pad for pad in pads])


def max_pool(
    x: Tensor,
    *,
    kernel_shape: Pair,
    auto_pad: str = "NOTSET",
    ceil_mode: int = 0,
    dilations: Pair = ONES,
    pads: Sequence[int] = NO_PADS,
    storage_order: int = 0,
    strides: Pair = ONES,
) -> Tensor:
    pads = _padding(x, kernel_shape, strides, dilations, pads, auto_pad)
    _require(not (ceil_mode and any(pads)), "both ceil_mode and pads")
    return F.max_pool2d(_pad(x, pads, -math.inf), kernel_shape, strides, 0, dilations, bool(ceil_mode))


def average_pool(
    x: Tensor,
    *,
    kernel_shape: Pair,
    auto_pad: str = "NOTSET",
    ceil_mode: int = 0,
    count_include_pad: int = 0,
    pads: Sequence[int] = NO_PADS,
    strides: Pair = ONES,
) -> Tensor:
    pads = _padding(x, kernel_shape, strides, ONES, pads, auto_pad)
    _require(not (ceil_mode and any(pads)), "both ceil_mode and pads")

    def pool(values: Tensor) -> Tensor:
        return F.avg_pool2d(_pad(values, pads), kernel_shape, strides, ceil_mode=bool(ceil_mode))

    return pool(x) if count_include_pad or not any(pads) else pool(x) / pool(torch.ones_like(x[:1, :1]))


def batch_normalization(
    x: Tensor,
    scale: Tensor,
    bias: Tensor,
    mean: Tensor,
    variance: Tensor,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
    spatial: int = 1,
    training_mode: int = 0,
) -> Tensor:
    _require(not training_mode, "training_mode")
    _require(spatial, "statistics for each place")
    return F.batch_norm(x, mean, variance, scale, bias, eps=epsilon)


def layer_normalization(
    x: Tensor,
    scale: Tensor,
    bias: Tensor | None = None,
    *,
    axis: int = -1,
    epsilon: float = 1e-5,
    stash_type: int = 1,
) -> Tensor:
    _require(stash_type == 1, "statistics in another type than float32")
    y = F.layer_norm(x, x.shape[axis:], eps=epsilon) * scale
    return y if bias is None else y + bias


def gemm(
    a: Tensor,
    b: Tensor,
    c: Tensor | None = None,
    *,
    alpha: float = 1,
    beta: float = 1,
    transA: int = 0,
    transB: int = 0,
) -> Tensor:
    _require(a.ndim == b.ndim == 2, "other inputs than matrices")
    product = alpha * ((a.T if transA else a) @ (b.T if transB else b))
    return product if c is None else product + beta * c


def resize(
    x: Tensor,
    roi: Tensor | None = None,
    scales: Tensor | None = None,
    sizes: Tensor | None = None,
    *,
    mode: str = "nearest",
    coordinate_transformation_mode: str = "half_pixel",
    nearest_mode: str = "round_prefer_floor",
    cubic_coeff_a: float = -0.75,
    antialias: int = 0,
    exclude_outside: int = 0,
    extrapolation_value: float = 0,
    keep_aspect_ratio_policy: str = "stretch",
) -> Tensor:
    _require(not antialias and keep_aspect_ratio_policy == "stretch", "antialiasing or a kept aspect ratio")
    factors = [] if scales is None else scales.tolist()
    target = ints(sizes) or [math.floor(size * factor) for size, factor in zip(x.shape, factors, strict=True)]
    _require(x.ndim == 4 and target[:2] == list(x.shape[:2]), "other axes than height and width")
    size = {"scale_factor": factors[2:]} if factors else {"size": target[2:]}
    match mode, coordinate_transformation_mode, nearest_mode:
        case "nearest", "asymmetric", "floor":
            return F.interpolate(x, **size)
        case "linear", "half_pixel" | "align_corners" as grid, _:
            _require(sizes is not None or grid == "half_pixel", "align_corners and scales")
            return F.interpolate(x, **size, mode="bilinear", align_corners=grid == "align_corners")
    raise NotImplementedError(f"the modes {mode}, {coordinate_transformation_mode} and {nearest_mode}")


def grid_sample(
    x: Tensor, grid: Tensor, *, align_corners: int = 0, mode: str = "linear", padding_mode: str = "zeros"
) -> Tensor:
    mode = {"linear": "bilinear", "cubic": "bicubic"}.get(mode, mode)
    if padding_mode == "border" and mode != "bicubic":
        # Older PyTorch lacks the padding mode "border" on MPS. Clamping the points has the same effect.
        reach = grid.new_tensor([1 if align_corners else 1 - 1 / size for size in x.shape[:1:-1]])
        grid, padding_mode = grid.clamp(-reach, reach), "zeros"
    return F.grid_sample(x.to(grid.dtype), grid, mode, padding_mode, bool(align_corners))


def lstm(
    x: Tensor,
    weights: Tensor,
    recurrent: Tensor,
    bias: Tensor | None = None,
    lengths: Tensor | None = None,
    first_hidden: Tensor | None = None,
    first_cell: Tensor | None = None,
    peepholes: Tensor | None = None,
    *,
    output_count: int,
    hidden_size: int,
    direction: str = "forward",
    input_forget: int = 0,
    layout: int = 0,
) -> list[Tensor]:
    plain = lengths is None and peepholes is None and not (input_forget or layout) and direction != "reverse"
    _require(plain, "lengths, peepholes, coupled gates, the batch first or the reverse direction alone")
    ways = len(weights)
    bias = weights.new_zeros(ways, 8 * hidden_size) if bias is None else bias
    parameters = [
        part.reshape(4, hidden_size, -1)[[0, 2, 3, 1]].reshape(part.shape)  # gates i, o, f, c -> i, f, c, o
        for way in range(ways)
        for part in (weights[way], recurrent[way], *bias[way].chunk(2))
    ]
    zeros = x.new_zeros(ways, x.shape[1], hidden_size)
    state = [zeros if given is None else given.to(x).contiguous() for given in (first_hidden, first_cell)]
    y, hidden, cell = torch.lstm(x, state, parameters, True, 1, 0.0, False, ways == 2, False)
    return [y.reshape(*y.shape[:2], ways, -1).transpose(1, 2), hidden, cell][:output_count]


OPERATORS: dict[str, Callable[..., Any]] = {
    "AveragePool": average_pool,
    "BatchNormalization": batch_normalization,
    "Conv": conv,
    "ConvTranspose": conv_transpose,
    "DepthToSpace": depth_to_space,
    "Gelu": lambda x, *, approximate="none": F.gelu(x, approximate=approximate),
    "Gemm": gemm,
    "GlobalAveragePool": lambda x: x.mean(list(range(2, x.ndim)), keepdim=True),
    "GridSample": grid_sample,
    "HardSigmoid": lambda x, *, alpha=0.2, beta=0.5: (alpha * x + beta).clamp(0, 1),
    "HardSwish": lambda x: F.hardswish(x),
    "InstanceNormalization": lambda x, scale, bias, *, epsilon=1e-5: F.group_norm(
        x, len(scale), scale, bias, epsilon
    ),
    "LSTM": lstm,
    "LayerNormalization": layer_normalization,
    "MaxPool": max_pool,
    "Resize": resize,
}
