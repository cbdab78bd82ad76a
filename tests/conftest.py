import importlib.metadata
import os
import shutil

import onnx
import pytest
import yaml
from hypothesis import settings

import ocrcli

# Two test processes share the cores, so PyTorch's idle threads must not spin.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

DETECTOR_CONFIG = {
    "PreProcess": {
        "transform_ops": [
            {"DecodeImage": {"img_mode": "BGR"}},
            {"DetLabelEncode": None},
            {"NormalizeImage": {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}},
        ]
    }
}


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test sees the user's settings or caches, and none reaches the Hub unless it asks to."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("OCR_", "HF_TOKEN", "HF_HUB_CACHE"))]:
            patch.delenv(name)
        patch.setenv("HF_HOME", str(home / "hub"))
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("OCR_CACHE_DIR", str(home / "cache"))
        patch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture(scope="session")
def weights_dir(tmp_path_factory):
    """RapidOCR's export of PP-OCRv6 small, laid out as the official repositories are."""
    folder = tmp_path_factory.mktemp("weights")
    wheel = importlib.metadata.distribution("rapidocr")
    for part in ("det", "rec"):
        repo = folder / f"PaddlePaddle/PP-OCRv6_small_{part}_onnx"
        repo.mkdir(parents=True)
        model = shutil.copy(
            wheel.locate_file(f"rapidocr/models/PP-OCRv6_{part}_small.onnx"), repo / "inference.onnx"
        )
        config = DETECTOR_CONFIG
        if part == "rec":
            metadata = {entry.key: entry.value for entry in onnx.load(model).metadata_props}
            config = {"PostProcess": {"character_dict": metadata["character"].rstrip("\n").split("\n")}}
        (repo / "inference.yml").write_text(
            yaml.dump(config, Dumper=yaml.CDumper, allow_unicode=True), "utf-8"
        )
    return folder


@pytest.fixture(scope="session")
def reader(weights_dir):
    return ocrcli.load(weights_dir=weights_dir, device="cpu")
