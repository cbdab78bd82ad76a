"""The CPU engine. It never imports torch."""

import queue
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov

from ocrcli.arrays import Array
from ocrcli.engines.base import Build, Network, Normalisation, Stage, unusable

FLOAT32 = {"INFERENCE_PRECISION_HINT": "f32"}


class OpenVinoEngine:
    batch_size = 4

    def __init__(self, threads: int, streams: int, exact: bool) -> None:
        """`streams` calls run side by side and share the threads."""
        self._core = ov.Core()
        self.streams = streams
        bfloat16 = not exact and "BF16" in self._core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        self._config = {
            "INFERENCE_PRECISION_HINT": "bf16" if bfloat16 else "f32",
            "INFERENCE_NUM_THREADS": threads,
            "NUM_STREAMS": streams,
            # Each network would pin its own streams, and two networks would then fight over one core.
            "ENABLE_CPU_PINNING": False,
            "ENABLE_HYPER_THREADING": streams > 1,
            # Kernels kept for shapes seen before. The default lets a long job grow by a gigabyte.
            "CPU_RUNTIME_CACHE_CAPACITY": 1000,
            "CPU_DENORMALS_OPTIMIZATION": True,
        }

    def load(
        self,
        path: Path,
        *,
        pixels: Normalisation | None = None,
        best_class: bool = False,
        exact: bool = False,
    ) -> Network:
        try:
            model = self._core.read_model(path)
            if pixels:
                model = _taking_pixels(model, pixels)
            compiled = self._core.compile_model(model, "CPU", self._config | (FLOAT32 if exact else {}))
        except RuntimeError as error:
            raise unusable(path, error) from error
        return _CompiledNetwork(compiled, self.streams, best_class)

    def load_modules(
        self, key: str, build: Build, stages: Mapping[str, Stage], wanted: Collection[str]
    ) -> dict[str, Network]:
        from ocrcli.engines.export_cache import exported

        folder = exported(key, build, stages)
        return {name: self.load(folder / f"{name}.onnx", exact=stages[name].exact) for name in wanted}


class _CompiledNetwork:
    def __init__(self, compiled: Any, streams: int, best_class: bool) -> None:
        self._best_class = best_class
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
        for _ in range(streams):
            self._idle.put(compiled.create_infer_request())

    def __call__(self, *inputs: Array) -> list[Array]:
        request = self._idle.get()
        try:
            # The outputs are views of the request's buffers, which its next call overwrites.
            outputs = request.infer(
                [np.ascontiguousarray(x) for x in inputs], share_inputs=True, share_outputs=True
            ).to_tuple()
            if self._best_class:
                best = outputs[0].argmax(-1)
                value = np.take_along_axis(outputs[0], best[..., None], -1)[..., 0]
                return [best, value, outputs[0][..., -1].copy(), np.array(outputs[0].shape[-1:])]
            return [output.copy() for output in outputs]
        finally:
            self._idle.put(request)


def _taking_pixels(model: Any, pixels: Normalisation) -> Any:
    steps = ov.preprocess.PrePostProcessor(model)
    image = steps.input(0)
    image.tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    image.model().set_layout(ov.Layout("NCHW"))
    image.preprocess().convert_layout(ov.Layout("NCHW"))
    if pixels.bgr:
        image.preprocess().reverse_channels()
    image.preprocess().convert_element_type(ov.Type.f32).mean(list(pixels.mean)).scale(list(pixels.std))
    return steps.build()
