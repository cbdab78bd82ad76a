"""Moves the enlargement at the end of a segmentation network to its very last step.

A transposed convolution whose kernels don't overlap is a 1 x 1 convolution, with a channel for each pixel
that it makes (Shi et al. 2016). The result is the same, but large maps of few channels are slow.
"""

from typing import Any

import numpy as np
import openvino.opset13 as op
from openvino.passes import ConstantFolding, Manager

from ocrcli.arrays import Array

TRANSPOSED = "ConvolutionBackpropData"
PIXELWISE = {"Add", "Multiply", "BatchNormInference", "Relu", "Sigmoid", "Identity", "Convert"}


def enlarge_last(model: Any) -> None:
    """Changes the model in place, if it ends in such convolutions."""
    if not any(node.get_type_name() == TRANSPOSED for node in model.get_ops()):
        return
    passes = Manager()
    passes.register_pass(ConstantFolding())
    passes.run_passes(model)
    result = model.get_results()[0]
    if not (chain := _tail(result)):
        return
    value, side = chain[0].input_value(0), 1
    for node in chain:
        constants = _constants(node)
        if node.get_type_name() == TRANSPOSED:
            kernel = op.constant(_by_subpixel(constants[0], side))
            value = op.convolution(value, kernel, [1, 1], [0, 0], [0, 0], [1, 1]).output(0)
            side *= constants[0].shape[-1]
            continue
        node.input(0).replace_source_output(value)
        for index, each in enumerate(constants, 1):
            if each.size > 1 or each.ndim == 1:
                shape = [-1] if node.get_type_name() == "BatchNormInference" else [1, -1, 1, 1]
                repeated = np.resize(each, value.get_partial_shape()[1].get_length()).reshape(shape)
                node.input(index).replace_source_output(op.constant(repeated).output(0))
        node.validate_and_infer_types()
        value = node.output(0)
    result.input(0).replace_source_output(op.depth_to_space(value, "blocks_first", side).output(0))
    model.validate_nodes_and_infer_types()


def _tail(result: Any) -> list[Any]:
    """The final chain of nodes that treat each pixel alone, starting at its first transposed convolution."""
    chain: list[Any] = []
    node = result.input_value(0).get_node()
    while _is_pixelwise(node):
        chain.insert(0, node)
        node = node.input_value(0).get_node()
    return next((chain[at:] for at, each in enumerate(chain) if each.get_type_name() == TRANSPOSED), [])


def _is_pixelwise(node: Any) -> bool:
    kind, constants = node.get_type_name(), _constants(node)
    if len(constants) != node.get_input_size() - 1 or len(node.output(0).get_target_inputs()) > 1:
        return False
    if kind == TRANSPOSED and len(constants) == 1:
        side, given = constants[0].shape[-1], node.get_attributes()
        is_padded = any([*given["pads_begin"], *given["pads_end"], *given["output_padding"]])
        is_tiling = list(constants[0].shape[2:]) == given["strides"] == [side, side]
        return is_tiling and given["dilations"] == [1, 1] and not is_padded
    by_channel = kind == "BatchNormInference" or all(set(each.shape[-2:]) <= {1} for each in constants)
    return kind in PIXELWISE and by_channel


def _constants(node: Any) -> list[Array]:
    """The data of the node's inputs after the first, where those are Constant nodes themselves."""
    sources = (value.get_node() for value in node.input_values()[1:])
    return [np.array(source.get_data()) for source in sources if source.get_type_name() == "Constant"]


def _by_subpixel(weights: Array, side: int) -> Array:
    """The equivalent 1 x 1 kernel. Channels are ordered by subpixel row, subpixel column and feature."""
    same = np.eye(side, dtype=weights.dtype)
    kernel: Array = np.einsum("ab,cd,ioyx->aycxobdi", same, same, weights)
    return kernel.reshape(-1, side * side * len(weights), 1, 1)
