"""The paper's ablation of the recogniser's pooler, in small: python benchmarks/poolers.py [OPTION...]

Trains the same light ABCNet on curved synthetic numbers once with each pooler. Options go to `ocr train`.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from measure import OCR

from ocrcli.nn.poolers import POOLERS

# As in the paper, the recogniser sees only pooled features, from P2 up. Ten digits are learned in minutes.
SETTINGS = (
    "pixels=false reader_blocks=0 levels=[2,5] curved=1 documents=0 crop=160 heights=[14,32] zooms=[1] "
    "min_text_score=0"
)
TRAIN = ["train", "-m", "abcnetv2", "--recipe", "mini", "--characters", "0123456789", "--steps", "3000"]


def main() -> None:
    print("| Pooler | Final CTC loss | detect | spot | read |")
    print("|---" * 5 + "|")
    for pooler in POOLERS:
        changes = [f"--set={change}" for change in (*SETTINGS.split(), f"pooler={pooler}")]
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([OCR, *TRAIN, *changes, *sys.argv[1:], "-o", folder], check=True)
            history = [json.loads(line) for line in Path(folder, "history.jsonl").read_text().splitlines()]
        loss = fmean([record["ctc"] for record in history if "ctc" in record][-20:])
        scores = " | ".join(f"{history[-1][name]:.1f}" for name in ("detect", "spot", "read"))
        print(f"| `{pooler}` | {loss:.2f} | {scores} |", flush=True)


if __name__ == "__main__":
    main()
