"""Settings for a process that is all ours. The Python API leaves its host's alone."""

import gc
import os
import sys


def tune_process() -> None:
    """Before the libraries are imported."""
    # Our own threads fill the cores; a pool inside each library would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    # oneDNN's kernels, which all streams share. Its usual 1,024 are those of only 25 input shapes.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "4000")
    # OpenVINO does without its converter, whose import is slow and is where it reports usage.
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    # Imports and pages make many objects and hardly any cycles, so looking for those can be rare.
    gc.set_threshold(50_000)
