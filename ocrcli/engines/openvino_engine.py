"""The CPU engine. It never imports torch."""

import queue
from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov
import openvino.opset13

from ocrcli.arrays import Array
from ocrcli.engines.base import Build, Int8, Network, Normalisation, Samples, Stage, unusable
from ocrcli.engines.compiled_cache import compiled
from ocrcli.engines.quantising import quantised
from ocrcli.engines.subpixel import enlarge_last

FLOAT32 = {"INFERENCE_PRECISION_HINT": "f32"}
#: Never make another. A core gives its thread a stack for signal handlers, and unmaps that when it is freed.
#: If that happens on another thread, or out of order, the next signal kills the process.
CORE = ov.Core()


class OpenVinoEngine:
    device = "cpu"
    batch_size = 4

    def __init__(self, threads: int, streams: int, exact: bool, int8: Int8 = "never") -> None:
        """`streams` calls run side by side and share the threads."""
        self._core = CORE
        self._threads, self.streams, self.int8 = threads, streams, int8
        # OpenVINO's own default says where bfloat16 is fast; some processors only emulate it.
        bfloat16 = not exact and self._core.get_property("CPU", "INFERENCE_PRECISION_HINT") == ov.Type.bf16
        self._config = {
            "INFERENCE_PRECISION_HINT": "bf16" if bfloat16 else "f32",
            "INFERENCE_NUM_THREADS": threads,
            "NUM_STREAMS": streams,
            # Each network would pin its own streams, and two networks would then fight over one core.
            "ENABLE_CPU_PINNING": False,
            "ENABLE_HYPER_THREADING": streams > 1,
            # Kernels kept for shapes seen before. Each shape holds a few megabytes.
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
        large: bool = False,
        samples: Samples | None = None,
    ) -> Network:
        def rewritten() -> Any:
            model = self._core.read_model(path)
            enlarge_last(model)
            model = taking_pixels(model, pixels) if pixels else model
            return quantised(self._core, model, samples) if samples else model

        config = self._config | (FLOAT32 if exact else {})
        try:
            if large:
                alone = config | {
                    "NUM_STREAMS": 1,
                    "INFERENCE_NUM_THREADS": max(self._threads // self.streams, 1),
                }
                compile = partial(self._core.compile_model, device_name="CPU", config=alone)
                model = rewritten()
                return _Network([_ShapedRequest(model, compile) for _ in range(self.streams)], best_class)
            network = compiled(self._core, config, path, rewritten, (pixels, samples and samples.key))
        except (OSError, RuntimeError) as error:
            raise unusable(path, error) from error
        return _Network([network.create_infer_request() for _ in range(self.streams)], best_class)

    def load_modules(
        self, key: str, build: Build, stages: Mapping[str, Stage], wanted: Collection[str]
    ) -> dict[str, Network]:
        from ocrcli.engines.export_cache import exported

        folder = exported(key, build, stages, wanted)
        return {
            name: self.load(folder / f"{name}.onnx", exact=stages[name].exact, large=stages[name].large)
            for name in wanted
        }


class _ShapedRequest:
    """Compiled for its latest input's shape: only with fixed shapes does OpenVINO reuse buffers well."""

    def __init__(self, model: Any, compile: Callable[[Any], Any]) -> None:
        self._model, self._compile = model.clone(), compile
        self._shapes: list[list[int]] = []
        self._request: Any = None

    def infer(self, inputs: dict[int, Array], **options: bool) -> Any:
        if (shapes := [list(x.shape) for x in inputs.values()]) != self._shapes:
            self._request, self._shapes = None, []  # free the old network before compiling
            self._model.reshape(dict(enumerate(shapes)))
            self._request, self._shapes = self._compile(self._model).create_infer_request(), shapes
        return self._request.infer(inputs, **options)


class _Network:
    def __init__(self, requests: list[Any], best_class: bool) -> None:
        self._best_class = best_class
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
        for request in requests:
            self._idle.put(request)

    def __call__(self, *inputs: Array) -> list[Array]:
        request = self._idle.get()
        try:
            # The outputs are views of the request's buffers, which its next call overwrites.
            arrays = dict(enumerate(map(np.ascontiguousarray, inputs)))
            outputs = request.infer(arrays, share_inputs=True, share_outputs=True).to_tuple()
            if self._best_class:
                best = outputs[0].argmax(-1)
                value = np.take_along_axis(outputs[0], best[..., None], -1)[..., 0]
                return [best, value, outputs[0][..., -1].copy(), np.array(outputs[0].shape[-1:])]
            return [output.copy() for output in outputs]
        finally:
            self._idle.put(request)


def taking_pixels(model: Any, pixels: Normalisation) -> Any:
    steps = ov.preprocess.PrePostProcessor(model)
    image = steps.input(0)
    image.tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    image.model().set_layout(ov.Layout("NCHW"))
    image.preprocess().convert_layout(ov.Layout("NCHW"))
    if pixels.bgr:
        image.preprocess().reverse_channels()
    image.preprocess().convert_element_type(ov.Type.f32).mean(list(pixels.mean)).scale(list(pixels.std))
    return steps.build()


def _initialise_bindings() -> None:
    """Run one tiny network, so that no two threads ever make the process's first call together.

    That call sets up C++ statics that import NumPy, which releases the GIL. A second thread would take the
    GIL and wait for the statics, while the first waits for the GIL.
    """
    for kind in (np.float32, np.float64):  # older NumPy warns if it measures these with denormals off
        np.finfo(kind)
    value = ov.opset13.parameter([1], np.float32)
    network = CORE.compile_model(ov.Model(ov.opset13.relu(value), [value]), "CPU", FLOAT32)
    _Network([network.create_infer_request()], best_class=False)(np.zeros(1, np.float32))


_initialise_bindings()  # on import, which Python lets only one thread do
