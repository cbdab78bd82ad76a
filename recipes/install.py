"""Makes a run's weights the built-in ones: python recipes/install.py PLUGIN RUN [--half [--exact STAGE]]

The package gets the ONNX export, which starts at once, and the trained state, to fine-tune from.
"""

import argparse
import re
import shutil
from pathlib import Path

import numpy as np
import onnx
import safetensors.numpy

from ocrcli.files import sha256_of
from ocrcli.models import zoo
from ocrcli.plugin import Weights
from ocrcli.weights.description import STATE

ROOT = Path(__file__).parents[1]


def _halve(folder: Path, exact: list[str]) -> None:
    """They are widened again on loading, so the networks still compute in 32 bits."""
    state = safetensors.numpy.load_file(folder / STATE)
    halved = {
        name: each.astype(np.float16) if each.dtype == np.float32 else each for name, each in state.items()
    }
    (folder / STATE).write_bytes(safetensors.numpy.save(halved))
    for path in (path for path in folder.glob("*.onnx") if path.stem not in exact):
        model = onnx.load(path)
        for tensor in model.graph.initializer:
            if tensor.data_type == onnx.TensorProto.FLOAT and len(tensor.dims) > 1:
                name, values = tensor.name, onnx.numpy_helper.to_array(tensor).astype(np.float16)
                tensor.CopyFrom(onnx.numpy_helper.from_array(values, f"{name}.half"))
                widen = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
                model.graph.node.insert(0, widen)
        onnx.save(model, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin")
    parser.add_argument("run", type=Path)
    parser.add_argument("--half", action="store_true", help="store the weights in 16 bits")
    parser.add_argument("--exact", action="append", default=[], metavar="STAGE", help="but not this one's")
    arguments = parser.parse_args()
    name, run, export = arguments.plugin, arguments.run, zoo.load_plugin(arguments.plugin).export
    assert export
    folder = ROOT / f"plugins/ocrcli_{name}/mini"
    folder.mkdir(exist_ok=True)
    for path in folder.iterdir():
        path.unlink()
    export(Weights({path.name: path for path in run.iterdir()}, {}, {}), folder)
    shutil.copyfile(run / STATE, folder / STATE)
    if arguments.half:
        _halve(folder, arguments.exact)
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
