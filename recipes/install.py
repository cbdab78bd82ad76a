"""Makes a run's weights the built-in ones: python recipes/install.py PLUGIN RUN

The package gets the ONNX export, which starts at once, and the trained state, to fine-tune from.
"""

import argparse
import re
import shutil
from pathlib import Path

from ocrcli import zoo
from ocrcli.files import sha256_of
from ocrcli.plugin import Weights
from ocrcli.weights.description import STATE

ROOT = Path(__file__).parents[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin")
    parser.add_argument("run", type=Path)
    arguments = parser.parse_args()
    name, run, export = arguments.plugin, arguments.run, zoo.load_plugin(arguments.plugin).export
    assert export
    folder = ROOT / f"plugins/ocrcli_{name}/mini"
    folder.mkdir(exist_ok=True)
    for path in folder.iterdir():
        path.unlink()
    export(Weights({file: run / file for file in (STATE, f"{name}.json")}, {}, {}), folder)
    shutil.copyfile(run / STATE, folder / STATE)
    shutil.copyfile(run / "curves.png", ROOT / f"docs/{name}-mini-curves.png")
    pins = "".join(
        f'files."{path.name}" = {{ path = "mini/{path.name}", size = {path.stat().st_size}, '
        f'sha256 = "{sha256_of(path)}" }}\n'
        for path in sorted(folder.iterdir())
    )
    catalog = ROOT / "weights.toml"
    old_pins = rf'(?<=package = "ocrcli_{name}"\n)(files\..*\n)*'
    catalog.write_text(re.sub(old_pins, pins, catalog.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
