"""The engine for CUDA and MPS, and for CPUs that OpenVINO has no wheel for."""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from torch import Tensor

from ocrcli.arrays import Array
from ocrcli.engines.base import Build, Int8, Network, Normalisation, Samples, Stage, unusable
from ocrcli.engines.onnx_module import OnnxModule
from ocrcli.errors import InputError


class TorchEngine:
    streams = 1
    int8: Int8 = "never"
    # Parallel passes would crash MPS and multiply GPU memory, so all engines share this lock.
    _one_pass = threading.Lock()

    def __init__(self, device: str, threads: int, exact: bool) -> None:
        torch.set_num_threads(threads)
        self.device, self._kind = device, torch.device(device).type
        self.batch_size = 4 if self._kind == "cpu" else 64
        self._half = self._kind == "cuda" and not exact
        if exact:  # by default CUDA convolves float32 with ten bits of mantissa
            torch.backends.cudnn.allow_tf32 = False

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
        try:
            model = onnx.load_model_from_string(path.read_bytes())
            onnx.checker.check_model(model)
        except (DecodeError, onnx.checker.ValidationError) as error:
            raise unusable(path, error) from error
        module = OnnxModule(model).to(self.device)
        if self._half and not exact:
            module.halve_weights()

        def forward(first: Tensor, *others: Tensor) -> list[Tensor]:
            outputs = module.forward(_normalised(first, pixels) if pixels else first, *others)
            if not best_class:
                return outputs
            value, best = outputs[0].max(dim=-1)
            return [best, value, outputs[0][..., -1], torch.tensor(outputs[0].shape[-1:])]

        return self._on_device(forward, exact)

    def load_modules(
        self, key: str, build: Build, stages: Mapping[str, Stage], wanted: Collection[str]
    ) -> dict[str, Network]:
        modules = build()
        networks = {}
        for name in wanted:
            resident = [
                index for index, output in enumerate(stages[name].outputs) if output in stages[name].resident
            ]
            networks[name] = self._on_device(modules[name][0].to(self.device), stages[name].exact, resident)
        return networks

    def _on_device(
        self, forward: Callable[..., Tensor | Sequence[Tensor]], exact: bool, resident: Collection[int] = ()
    ) -> Network:
        if self._kind == "mps":  # the caller would compute with them outside the lock
            resident = ()

        def network(*inputs: Array) -> list[Any]:
            try:
                with (
                    self._one_pass,
                    torch.inference_mode(),
                    torch.autocast("cuda", torch.float16, self._half and not exact),
                ):
                    # Arrays are copied, since they may be read-only.
                    result = forward(
                        *(x if isinstance(x, Tensor) else torch.tensor(x, device=self.device) for x in inputs)
                    )
                    outputs = [result] if isinstance(result, Tensor) else result
                    return [x if index in resident else _array(x) for index, x in enumerate(outputs)]
            except torch.OutOfMemoryError:
                raise InputError(
                    f"A page does not fit into the memory of {self.device}.", "Read it with --device cpu."
                ) from None

        return network


def _array(tensor: Tensor) -> Array:
    return (tensor.float() if tensor.is_floating_point() else tensor).cpu().numpy()


def _normalised(images: Tensor, pixels: Normalisation) -> Tensor:
    images = (images.flip(-1) if pixels.bgr else images).float()
    images = (images - images.new_tensor(pixels.mean)) / images.new_tensor(pixels.std)
    return images.permute(0, 3, 1, 2)  # (N, H, W, 3) -> (N, 3, H, W)
