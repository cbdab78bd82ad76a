"""Checkpoints in each layout."""

import os
import pickle

import pytest
import torch

from data.abcnetv2.seeded_weights import checkpoint, seeded_state
from ocrcli.errors import WeightsError
from ocrcli_abcnetv2.alphabet import read_table
from ocrcli_abcnetv2.checkpoint import load_checkpoint, released_name
from ocrcli_abcnetv2.network import build_network

LAYOUTS = {
    "wrapped": checkpoint,
    "bare": dict,
    "prefixed": lambda state: {"model": {f"module.{key}": value for key, value in state.items()}},
    "old": lambda state: (
        {key: value for key, value in state.items() if "num_batches" not in key}
        | {"pixel_mean": torch.zeros(3, 1, 1), "pixel_std": torch.ones(3, 1, 1)}
    ),
}


class Trap:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.fixture(scope="module")
def state(golden_data):
    return seeded_state(golden_data / "keys/totaltext.json")


@pytest.fixture
def network(seeded):
    return build_network(seeded("totaltext").settings)


@pytest.fixture
def path(tmp_path):
    yield tmp_path / "model.pth"
    for large in tmp_path.iterdir():
        large.unlink()


def holds(network, state):
    ours = network.state_dict().items()
    return all(
        torch.equal(value, state[released_name(name)]) for name, value in ours if "num_batches" not in name
    )


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_loads_with_tensors_saved_on_a_gpu(network, state, layout, zipped, path, monkeypatch):
    monkeypatch.setattr(torch.serialization, "location_tag", lambda storage: "cuda:0")
    torch.save(LAYOUTS[layout](state), path, _use_new_zipfile_serialization=zipped)
    load_checkpoint(network, path, None)
    assert holds(network, state)


def test_the_pickle_is_opened_only_once(network, seeded, state, path):
    case = seeded("totaltext")
    load_checkpoint(build_network(case.settings), case.checkpoint, path)
    load_checkpoint(network, path.with_name("not opened"), path)
    assert holds(network, state)
    with path.open("r+b") as damaged:
        damaged.seek(-4000, 2)
        damaged.write(b"\x01" * 4000)
    load_checkpoint(network, case.checkpoint, path)
    assert holds(network, state)


def test_mismatches_are_named(network, state, golden_data, path):
    torch.save(state | {"surplus.weight": torch.zeros(1)}, path)
    with pytest.raises(WeightsError, match=r"surplus\.weight is not part"):
        load_checkpoint(network, path, None)
    torch.save(seeded_state(golden_data / "keys/v1_totaltext.json"), path)
    with pytest.raises(WeightsError, match=r"no tensor backbone\.bottom_up\.backbone\.stem\.conv1\.weight"):
        load_checkpoint(network, path, None)


def test_pickles_are_never_run(network, path):
    torch.save({"model": Trap(path.with_name("sprung"))}, path)
    with pytest.raises(WeightsError, match="more than tensors"):
        load_checkpoint(network, path, None)
    path.write_bytes(pickle.dumps([65, Trap(path.with_name("sprung"))]))
    with pytest.raises(WeightsError, match="code points"):
        read_table(path)
    assert not path.with_name("sprung").exists()
