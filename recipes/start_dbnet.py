"""Makes the weights that `dbnet:mini` starts from: python recipes/start_dbnet.py MATERIAL START

The reader is that of the built-in `scripts:mini`, which reads Latin already. The page network starts anew.
"""

import sys
import unicodedata
from dataclasses import replace
from pathlib import Path

from safetensors.torch import save_file

from ocrcli.nn.state import read_state
from ocrcli.weights.description import STATE, read_description, write_description
from ocrcli_dbnet import loading
from ocrcli_dbnet.training import MINI
from ocrcli_scripts import loading as donor_loading
from ocrcli_scripts import settings as donor_settings

DONOR = Path(donor_loading.__file__).with_name("mini")
UNKNOWN = 4  # by which a new character's logit starts below that of the one that it resembles


def main(material: Path, folder: Path) -> None:
    alphabet = "".join(
        dict.fromkeys(unicodedata.normalize("NFD", (material / "alphabet.txt").read_text("utf-8")))
    )
    donor, known = read_description(DONOR / donor_loading.DESCRIPTION, donor_settings.Settings)
    state = {
        name.replace("reader.", "recogniser.", 1): each
        for name, each in read_state(DONOR / STATE).items()
        if name.startswith("reader.") and not name.startswith("reader.name.")
    }
    rows = {name: row for row, name in enumerate(donor_loading.classes_of(known))}
    classes = loading.classes_of(alphabet)
    plain = [name if name in rows else unicodedata.normalize("NFKD", name)[0] for name in classes]
    for name in ("recogniser.classify.weight", "recogniser.classify.bias"):
        state[name] = state[name][[rows.get(each, rows["?"]) for each in plain]]
    state["recogniser.classify.bias"][[name not in rows for name in classes]] -= UNKNOWN
    folder.mkdir(parents=True, exist_ok=True)
    save_file(state, folder / STATE)
    grafted = replace(
        MINI.settings, reader_channels=donor.channels, reader_blocks=donor.blocks, spelling=True
    )
    write_description(folder / loading.DESCRIPTION, grafted, alphabet)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
