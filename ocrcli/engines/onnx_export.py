"""Writes a plugin's PyTorch stages as ONNX. Run as a child process, it keeps torch out of its parent."""

import logging
import pickle
import warnings
from collections.abc import Mapping
from pathlib import Path

from ocrcli.engines.base import Build, Stage
from ocrcli.errors import OcrError
from ocrcli.processes.children import requests_from_parent

OPSET = 18


def export_stages(build: Build, stages: Mapping[str, Stage], folder: Path) -> None:
    """One file for each stage, `<name>.onnx`, with its weights inside."""
    import torch

    for name in ("torch.onnx", "onnxscript", "onnx_ir"):  # their notes are about parts that we don't use
        logging.getLogger(name).setLevel(logging.ERROR)
    for name, (module, example) in build().items():
        stage = stages[name]
        axes = [
            {axis: label for axis, label in enumerate(labels) if label} for labels in stage.inputs.values()
        ]
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            program = torch.onnx.export(
                module,
                example,
                input_names=list(stage.inputs),
                output_names=list(stage.outputs),
                dynamic_shapes=axes,
                opset_version=OPSET,
                verbose=False,
            )
        assert program
        for node in program.model.graph:
            node.metadata_props.clear()  # stack traces, with this machine's paths
        program.save(folder / f"{name}.onnx", external_data=False)


def _serve() -> None:
    """Passes an OcrError to the parent in a file. Any other error shows in the last line of stderr."""
    build, stages, folder = next(requests_from_parent())
    try:
        export_stages(build, stages, folder)
    except OcrError as error:
        (folder / "error").write_bytes(pickle.dumps(error))


if __name__ == "__main__":
    _serve()
