"""What bfloat16 costs in accuracy, on any CPU: python benchmarks/bfloat16.py MODEL SET...

A simulation, for models with ONNX files. In every graph that may run in 16 bits, each operator's inputs and
result are rounded to bfloat16. Hardware fuses operators, and so rounds less often.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch

import ocrcli
from ocrcli import zoo
from ocrcli.engines import Network, onnx_module
from ocrcli.engines.devices import usable_cores
from ocrcli.engines.torch_engine import TorchEngine
from ocrcli.evaluation.sets import read_set
from ocrcli.training.validation import Validation


def rounded(value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return value.bfloat16().float() if value.dtype == torch.float32 and value.ndim else value
    return [rounded(each) for each in value] if isinstance(value, list | tuple) else value


class RoundingEngine(TorchEngine):
    def load(self, path: Path, **options: Any) -> Network:
        if options.get("exact"):
            return super().load(path, **options)
        exact_step = onnx_module._step

        def step(*arguments: Any) -> Any:
            made = exact_step(*arguments)
            return replace(made, run=lambda *inputs: rounded(made.run(*rounded(inputs))))

        with patch.object(onnx_module, "_step", step):
            return super().load(path, **options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("sets", type=Path, nargs="+")
    arguments = parser.parse_args()
    weights = ocrcli.load(arguments.model, device="cpu").weights
    for path in arguments.sets:
        validation = Validation(zoo.find(arguments.model).plugin, [read_set(path)], None)
        for name, kind in (("float32", TorchEngine), ("bfloat16", RoundingEngine)):
            print(
                path.name,
                name,
                validation.scores(weights, kind("cpu", usable_cores(), exact=True)),
                flush=True,
            )


if __name__ == "__main__":
    main()
