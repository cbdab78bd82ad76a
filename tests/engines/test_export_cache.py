"""Exports that are kept from one run to the next."""

from pathlib import Path

import numpy as np
import torch

from ocrcli.engines import Stage
from ocrcli.engines.openvino_engine import OpenVinoEngine


def test_a_damaged_conversion_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("OCR_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))

    def doubled():
        stages = {"twice": Stage({"x": ("rows",)}, ("y",))}
        network = OpenVinoEngine(2, 1, exact=True).load_modules("key", build_doubler, stages, stages)["twice"]
        return network(np.ones((3, 1), np.float32))[0].tolist()

    assert doubled() == [[2]] * 3
    path = tmp_path / "exports/key/twice.onnx"
    path.write_bytes(path.read_bytes().replace(np.float32(2).tobytes(), np.float32(5).tobytes()))
    assert doubled() == [[2]] * 3


def build_doubler():
    module = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.constant_(module.weight, 2)
    return {"twice": (module.eval(), (torch.ones(2, 1),))}
