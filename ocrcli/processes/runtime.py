"""Settings for the command's own processes. The Python API does not change its host's settings."""

import gc
import os
import sys


def tune_process() -> None:
    """This must run before the libraries are imported."""
    # Our own threads fill the cores; a pool inside each library would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    # All streams share oneDNN's cache of kernels. Its default of 1,024 covers only 25 input shapes.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "4000")
    # OpenVINO works without its converter, whose import is slow and reports usage.
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    # Imports and pages make many objects and hardly any cycles, so looking for those can be rare.
    gc.set_threshold(100_000)
