"""Writes the int8 form of a network as standard ONNX, with QuantizeLinear and DequantizeLinear."""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from ocrcli.arrays import Array
from ocrcli.engines.base import Normalisation, Samples, unusable
from ocrcli.engines.onnx_constants import constants_of
from ocrcli.engines.openvino_engine import CORE, taking_pixels
from ocrcli.engines.quantising import Fit, fits_for
from ocrcli.errors import WeightsError


def rewrite_in_int8(path: Path, pixels: Normalisation, samples: Samples) -> None:
    """The arguments are those of `Engine.load`."""
    try:
        fits = fits_for(CORE, taking_pixels(CORE.read_model(path), pixels), samples)
    except RuntimeError as error:
        raise unusable(path, error) from error
    if not fits:
        raise WeightsError(f"{path.name} has no int8 form that reads as it does.", "Leave out --precision.")
    model = onnx.load(path)
    graph = model.graph
    constants = constants_of(graph)
    # OpenVINO renames the nodes, so each convolution is matched by its weights.
    by_weights = {fit.weights.tobytes(): fit for fit in fits}
    nodes: list[onnx.NodeProto] = []
    for node in graph.node:
        is_fixed = node.op_type == "Conv" and all(name in constants for name in node.input[1:])
        if is_fixed and (fit := by_weights.get(constants[node.input[1]].tobytes())):
            nodes += _in_int8(node, fit, sum(constants[name] for name in node.input[2:]))
        else:
            nodes.append(node)
    _keep_needed(graph, nodes)
    onnx.save(model, path)


def _in_int8(convolution: onnx.NodeProto, fit: Fit, own_bias: Array | int) -> list[onnx.NodeProto]:
    nodes: list[onnx.NodeProto] = []

    def add(operator: str, *inputs: str | Array, **attributes: object) -> str:
        names = [
            each if isinstance(each, str) else add("Constant", value=numpy_helper.from_array(each))
            for each in inputs
        ]
        output = f"{convolution.output[0]}.int8.{len(nodes)}"
        nodes.append(helper.make_node(operator, names, [output], **attributes))  # type: ignore[arg-type]
        return output

    def by_channel(values: Array) -> Array:
        return values.reshape(1, -1, 1, 1).astype(np.float32)

    # The scales are separate Mul nodes, since opsets before 13 allow only one scale for a tensor.
    one, zero = np.array(1, np.float32), np.array(0, np.uint8)
    steps = add("Mul", add("Sub", convolution.input[0], by_channel(fit.low)), by_channel(255 / fit.width))
    levels = add("DequantizeLinear", add("QuantizeLinear", steps, one, zero), one, zero)
    kernel = add("DequantizeLinear", fit.whole, one, zero.astype(np.int8))
    settings = {each.name: helper.get_attribute_value(each) for each in convolution.attribute}
    scaled = add("Mul", add("Conv", levels, kernel, **settings), by_channel(fit.scales))
    add("Add", scaled, by_channel(fit.bias + own_bias))
    nodes[-1].output[0] = convolution.output[0]
    return nodes


def _keep_needed(graph: onnx.GraphProto, nodes: list[onnx.NodeProto]) -> None:
    """Replaces the graph's nodes with `nodes`, and drops the float32 weights that are no longer used."""
    needed, kept = {output.name for output in graph.output}, []
    for node in reversed(nodes):
        if needed.intersection(node.output):
            needed.update(node.input)
            kept.append(node)
    weights = [tensor for tensor in graph.initializer if tensor.name in needed]
    inputs = [value for value in graph.input if value.name in needed]
    graph.CopyFrom(helper.make_graph(kept[::-1], graph.name, inputs, graph.output, weights))
