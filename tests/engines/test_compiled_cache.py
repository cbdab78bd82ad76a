"""Compiled networks that are kept from one run to the next."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from ocrcli.engines import Normalisation, compiled_cache
from ocrcli.engines.openvino_engine import OpenVinoEngine

pytestmark = pytest.mark.fast

ONES = np.ones((1, 3, 2, 2), np.float32)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("OCR_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache/compiled"


def multiplier(path, factor, **saving):
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, ONES.shape) for name in "xy")
    nodes, weights = [helper.make_node("Mul", "xw", "y")], [numpy_helper.from_array(factor * ONES, "w")]
    graph = helper.make_graph(nodes, "multiplier", [x], [y], weights)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)]), path, **saving)
    return path


def answer(path, given=ONES, **options):
    return OpenVinoEngine(1, 1, exact=True).load(path, **options)(given)[0].mean()


def test_a_second_load_does_not_compile(tmp_path, monkeypatch):
    assert answer(path := multiplier(tmp_path / "a.onnx", 2)) == 2
    monkeypatch.setattr("openvino.Core.compile_model", None)
    assert answer(path) == 2


def test_other_weights_or_options_never_get_a_kept_network(tmp_path):
    assert [answer(multiplier(tmp_path / "a.onnx", factor)) for factor in (2, 3)] == [2, 3]
    for deviation in (1, 2):
        pixels = Normalisation((0,) * 3, (deviation,) * 3)
        assert answer(tmp_path / "a.onnx", np.ones((1, 2, 2, 3), np.uint8), pixels=pixels) == 3 / deviation


def test_weights_in_a_file_of_their_own_may_change(tmp_path):
    for factor in (2, 3):
        (tmp_path / "w").unlink(missing_ok=True)
        path = multiplier(
            tmp_path / "a.onnx", factor, save_as_external_data=True, location="w", size_threshold=0
        )
        assert answer(path) == factor


def test_a_damaged_or_missing_cache_costs_only_time(tmp_path, cache, monkeypatch):
    answer(path := multiplier(tmp_path / "a.onnx", 2))
    (kept,) = cache.glob("*.blob")
    kept.write_bytes(kept.read_bytes().replace((2 * ONES).tobytes(), ONES.tobytes())[:-1])
    assert answer(path) == 2
    monkeypatch.setenv("OCR_CACHE_DIR", str(kept))  # no folder can be made there
    assert answer(path) == 2


def test_the_cache_does_not_grow_without_end(tmp_path, cache, monkeypatch):
    monkeypatch.setattr(compiled_cache, "MAX_NETWORKS", 2)
    for factor in range(2, 6):
        answer(multiplier(tmp_path / "a.onnx", factor))
    assert sorted(path.suffix for path in cache.iterdir()) == [".blob"] * 2 + [".sha256"] * 2
