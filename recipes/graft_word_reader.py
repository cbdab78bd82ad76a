"""Gives an ABCNet a word reader, to be trained: python recipes/graft_word_reader.py RUN START CHARACTERS

The reader starts as that of the built-in `scripts:mini`, which knows strokes and Latin letters already.
"""

import sys
import unicodedata
from dataclasses import replace
from pathlib import Path

from safetensors.torch import save_file

from ocrcli.nn.state import read_state
from ocrcli.plugin import Weights
from ocrcli.training.start import carry_over
from ocrcli.weights.description import STATE, read_description, write_description
from ocrcli_abcnetv2.loading import DESCRIPTION
from ocrcli_abcnetv2.training import AbcNetTrainer
from ocrcli_scripts import loading
from ocrcli_scripts.settings import Settings

DONOR = Path(loading.__file__).with_name("mini")
ACCENT = 4  # by which an accented letter's logit starts below its plain one's


def main(run: Path, folder: Path, characters: str) -> None:
    start = AbcNetTrainer.open(Weights({path.name: path for path in run.iterdir()}, {}, {}))
    donor, known = read_description(DONOR / loading.DESCRIPTION, Settings)
    settings = replace(start.recipe.settings, reader_blocks=donor.blocks, spelling=True)
    trainer = AbcNetTrainer(settings, " " + characters, start.recipe.plan)
    network = trainer.network()
    carry_over(start, trainer, network, print)
    state, given = network.state_dict(), read_state(DONOR / STATE)
    for name in state:
        if name.startswith("reader.") and not name.startswith("reader.classify."):
            state[name].copy_(given[name])
    own = {name: row for row, name in enumerate(trainer.classes()) if name in (*start.alphabet, "end")}
    theirs = {name or "end": row for row, name in enumerate(loading.classes_of(known))}
    for head, source, rows in (("ctc", state, own), ("reader.classify", given, theirs)):
        for row, name in enumerate(trainer.classes()):
            plain = unicodedata.normalize("NFD", name)[0] if len(name) == 1 else name
            like = rows.get(plain, rows["?"])
            state[f"{head}.weight"][row] = source[f"{head}.weight"][like]
            state[f"{head}.bias"][row] = source[f"{head}.bias"][like] - ACCENT * (name not in rows)
    folder.mkdir(parents=True, exist_ok=True)
    save_file({name: each.contiguous() for name, each in state.items()}, folder / STATE)
    write_description(folder / DESCRIPTION, trainer.settings, trainer.alphabet)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
