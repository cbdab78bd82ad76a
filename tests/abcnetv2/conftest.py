import json
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from data.abcnetv2 import seeded_weights
from ocrcli.models import zoo
from ocrcli.weights.description import ASCII
from ocrcli_abcnetv2.settings import Settings
from support import ROOT

DATA = ROOT / "tests/data/abcnetv2"


@pytest.fixture(scope="session")
def golden_data():
    return DATA


@pytest.fixture(scope="session")
def seeded(tmp_path_factory):
    """Each variant's golden arrays, with the checkpoint and the settings that made them."""
    folder, cases = tmp_path_factory.mktemp("seeded"), {}

    def case(name):
        if name not in cases:
            golden = dict(np.load(DATA / f"golden/{name}.npz"))
            recorded = json.loads(str(golden["settings"]))
            state = seeded_weights.seeded_state(DATA / f"keys/{name}.json")
            assert seeded_weights.digest(state) == recorded["weights_sha256"]
            checkpoint = folder / f"{recorded['weights_sha256']}.pth"
            if not checkpoint.exists():
                torch.save(seeded_weights.checkpoint(state), checkpoint)
            variant = zoo.find(f"abcnetv2:{name}").variant
            assert all(
                variant.settings[key] == recorded[key] for key in ("threshold", "nms", "pool", "steps")
            )
            sizes = {key: recorded[key] for key in ("min_size", "max_size")}
            alphabet = ASCII
            if name == "rects":  # the real table is not ours to ship; any of its length shows the same
                alphabet = "".join(map(chr, range(0x4E00, 0x4E00 + 5461)))
                table = folder / variant.files["characters"].name
                table.parent.mkdir(parents=True)
                table.write_bytes(pickle.dumps([ord(character) for character in alphabet], 2))
            cases[name] = SimpleNamespace(
                golden=golden,
                checkpoint=checkpoint,
                settings=Settings(**variant.settings | sizes),
                alphabet=alphabet,
                env={"GOLDEN_SIZES": json.dumps(sizes), "OCR_WEIGHTS_DIR": folder},
            )
        return cases[name]

    return case
