"""An ONNX graph as a torch module."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from ocrcli.engines import onnx_layers, onnx_operators
from ocrcli.engines.onnx_constants import constants_of
from ocrcli.errors import WeightsError

OPERATORS = onnx_operators.OPERATORS | onnx_layers.OPERATORS


@dataclass(frozen=True, slots=True)
class _Step:
    name: str
    run: Callable[..., Any]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]


class OnnxModule(nn.Module):
    """Weights move with the module. Shapes and indices stay on the CPU, where reading them costs no wait."""

    def __init__(self, model: onnx.ModelProto) -> None:
        super().__init__()
        graph = model.graph
        opset = next(entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx"))
        if unknown := {_name(node) for node in graph.node} - OPERATORS.keys():
            raise _unsupported(f"the ONNX operator {', '.join(sorted(unknown))}")
        arrays = constants_of(graph)
        self._steps = [_step(node, opset) for node in graph.node if node.output[0] not in arrays]
        self._inputs = [value.name for value in graph.input if value.name not in arrays]
        self._outputs = [value.name for value in graph.output]
        used = set(self._outputs).union(*(step.inputs for step in self._steps))
        constants = {name: torch.tensor(array) for name, array in arrays.items() if name in used}
        self._weights = {name: f"weight{i}" for i, (name, x) in enumerate(constants.items()) if _is_weight(x)}
        for name, buffer in self._weights.items():
            self.register_buffer(buffer, constants[name])
        self._small = {name: x for name, x in constants.items() if name not in self._weights}
        self._last_use = {
            name: step for step in self._steps for name in step.inputs if name not in self._outputs
        }

    def halve_weights(self) -> None:
        """For autocast to float16, which would otherwise convert these layers' weights in every pass."""
        for step in self._steps:
            for name in step.inputs[1:] if step.name in ("Conv", "ConvTranspose", "Gemm", "MatMul") else ():
                if buffer := self._weights.get(name):
                    self.register_buffer(buffer, self.get_buffer(buffer).half())

    def forward(self, *inputs: Tensor) -> list[Tensor]:
        values = self._small | {name: self.get_buffer(buffer) for name, buffer in self._weights.items()}
        values.update(zip(self._inputs, inputs, strict=True))
        for step in self._steps:
            try:
                results = step.run(*(values[name] if name else None for name in step.inputs))
            except NotImplementedError as error:
                raise _unsupported(f"{step.name} with {error}") from error
            outputs = [results] if isinstance(results, Tensor) else results
            values.update(zip(step.outputs, outputs, strict=True))
            for name in step.inputs:
                if self._last_use.get(name) is step:  # free activations as soon as they are spent
                    values.pop(name, None)
        return [values[name] for name in self._outputs]


def _step(node: onnx.NodeProto, opset: int) -> _Step:
    function = OPERATORS[node.op_type]
    accepted = inspect.signature(function).parameters
    attributes = {attribute.name: _attribute(attribute) for attribute in node.attribute}
    if unknown := attributes.keys() - accepted.keys():
        raise _unsupported(f"{node.op_type} with the attribute {', '.join(sorted(unknown))}")
    if len(node.output) > 1 and "output_count" not in accepted:
        raise _unsupported(f"{node.op_type} with {len(node.output)} outputs")
    context = {"opset": opset, "output_count": len(node.output)}
    attributes |= {name: value for name, value in context.items() if name in accepted}
    return _Step(node.op_type, partial(function, **attributes), tuple(node.input), tuple(node.output))


def _name(node: onnx.NodeProto) -> str:
    return str(node.op_type) if node.domain in ("", "ai.onnx") else f"{node.domain}.{node.op_type}"


def _attribute(attribute: onnx.AttributeProto) -> Any:
    value = onnx.helper.get_attribute_value(attribute)
    if isinstance(value, onnx.TensorProto):
        return torch.tensor(onnx.numpy_helper.to_array(value))
    return value.decode() if isinstance(value, bytes) else value


def _is_weight(tensor: Tensor) -> bool:
    return tensor.is_floating_point() and tensor.ndim > 0


def _unsupported(what: str) -> WeightsError:
    return WeightsError(f"The PyTorch engine can't run {what}.", "Use --device cpu, which runs on OpenVINO.")
