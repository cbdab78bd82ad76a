"""Keeps compiled networks, which load in under half the time that compiling takes, and in less memory."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov

from ocrcli.files import cache_folder, keep_sealed, read_sealed

MAX_NETWORKS = 32  # beyond this, the oldest are deleted
_EXTERNAL = b"\n\x08location\x12"  # how ONNX names the file that holds a tensor


def compiled(
    core: Any, config: Mapping[str, Any], source: Path, make: Callable[[], Any], options: object
) -> Any:
    """Compiles `make()`, or loads it from the cache. `make` may depend only on `source` and `options`."""
    if not (digest := _digest_of(source)):
        return core.compile_model(make(), "CPU", config)
    # Machines of several kinds may share a cache.
    processor = (
        core.get_property("CPU", "OPTIMIZATION_CAPABILITIES"),
        np.show_config("dicts")["SIMD Extensions"],
    )
    key = repr(
        [digest, options, config["INFERENCE_PRECISION_HINT"], processor, ov.get_version(), _rewrites()]
    )
    path = cache_folder() / "compiled" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.blob"
    if blob := read_sealed(path):
        with suppress(RuntimeError):
            return core.import_model(blob, "CPU", config)
    network = core.compile_model(make(), "CPU", config)
    with suppress(OSError):  # without a cache, each run compiles again
        keep_sealed(path, network.export_model().getvalue())
        for old in sorted(path.parent.glob("*.blob"), key=lambda each: -each.stat().st_mtime)[MAX_NETWORKS:]:
            for each in old.parent.glob(f"{old.name}*"):
                each.unlink()
    return network


def _digest_of(source: Path) -> str | None:
    """None if the weights are in separate files, since those could change unnoticed."""
    graph = source.read_bytes()
    return None if _EXTERNAL in graph else hashlib.sha256(graph).hexdigest()


@cache
def _rewrites() -> str:
    """A digest of the code that changes graphs before they are compiled."""
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()
