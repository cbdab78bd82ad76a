"""Checks a GPU's text against the CPU's, and times both: python benchmarks/devices.py FOLDER [-m MODEL...]

Each is a whole folder job. It ends with 1 if a model's two texts differ by more than rounding explains.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import OCR, hardware
from rapidfuzz.distance import Levenshtein

MOST_DIFFERING = 0.01  # of the characters


def job(images: Path, model: str, device: str) -> tuple[float, dict[Path, str]]:
    """Its seconds, and each file's text."""
    with TemporaryDirectory() as results:
        start = time.perf_counter()
        options = ["-o", f"{results}/", "-f", "text", "-m", model, "--device", device, "--quiet"]
        subprocess.run([OCR, "spot", images, *options], check=True)
        seconds, files = time.perf_counter() - start, Path(results).rglob("*.txt")
        return seconds, {path.relative_to(results): path.read_text("utf-8") for path in files}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    parser.add_argument("-m", "--models", nargs="+", default=["auto", "dbnet:small", "abcnetv2:mini"])
    parser.add_argument("--device", default="cuda")
    arguments = parser.parse_args()
    print(hardware(), f"\n| Model | cpu, s | {arguments.device}, s | Characters that differ |")
    worst = 0.0
    for model in arguments.models:
        (on_cpu, expected), (on_gpu, got) = (
            job(arguments.images, model, each) for each in ("cpu", arguments.device)
        )
        edits = sum(Levenshtein.distance(text, got[name]) for name, text in expected.items())
        worst = max(worst, share := edits / max(sum(map(len, expected.values())), 1))
        print(f"| `{model}` | {on_cpu:.1f} | {on_gpu:.1f} | {share:.2%} |", flush=True)
    sys.exit(worst > MOST_DIFFERING)


if __name__ == "__main__":
    main()
