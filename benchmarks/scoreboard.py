"""Scores models on every set and every group of cases in ../shared, with seconds and memory.

    python benchmarks/scoreboard.py -m default -m dbnet:mini
    python benchmarks/scoreboard.py --against main --only 'real/*' funsd
    python benchmarks/scoreboard.py --peer faster-paddle --only sroie start

With --against, the exit code is 1 if a score fell by more than 0.3 or a case was lost.
"""

import argparse
import json
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from contenders import ROOT, Command, Contender, Ours, Peer, checked_out, install_peers
from measure import OCR, hardware, measure
from run_peer import PEERS
from scorers import HELD_OUT, SHARED, TUNING, WHOLE, ImageSet, image_sets

import ocrcli.processes.privacy

TOLERANCE = 0.3
SMALL_IMAGE = ROOT / "tests/data/inputs/plain.png"
STARTS = 7
SOME_FAILED = (0, 1)  # exit codes: a file that fails is scored as empty


@dataclass(frozen=True)
class Entry:
    """How one contender did on one set."""

    seconds: float  # for each file
    megabytes: float
    scores: dict[str, list[float]] = field(default_factory=dict)  # on the whole set, then on its halves
    failed: list[str] = field(default_factory=list)  # cases


#: Runs a contender, with a folder for its results. It gives None if that contender can't take part.
Trial = Callable[[Contender, Path], Entry | None]


def folder_job(images: ImageSet, contender: Contender, results: Path) -> Entry | None:
    if isinstance(contender, Peer) and images.format == "markdown":
        return None
    command = contender.folder_job(images.images, results, images.format)
    run = measure(command, contender.environment, SOME_FAILED)
    whole, *halves = (images.scores(results, part) for part in (WHOLE, TUNING, HELD_OUT))
    scores = {name: [score, *(half[name] for half in halves)] for name, score in whole.items()}
    return Entry(run.seconds / len(images.sample(WHOLE)), run.megabytes, scores)


def checks(checker: Command, contender: Contender, results: Path) -> Entry | None:
    if isinstance(contender, Peer):
        return None
    run = measure([sys.executable, *checker, *contender.options], contender.environment, SOME_FAILED)
    (results / "faults.txt").write_bytes(run.output)
    *faults, total = run.output.decode().splitlines()
    passed, count = map(int, re.findall(r"\d+", total))
    failed = [fault.partition(": ")[0] for fault in faults]
    return Entry(run.seconds / count, run.megabytes, {f"passed, of {count}": [passed]}, failed)


def start(contender: Contender, results: Path) -> Entry | None:
    if not (command := contender.one_image(SMALL_IMAGE)):
        return None
    runs = [measure(command, contender.environment) for _ in range(STARTS)]
    return Entry(median(run.seconds for run in runs), median(run.megabytes for run in runs))


def trials() -> Iterator[tuple[str, Trial]]:
    # The start goes first, since it also fills the caches that a job would otherwise pay for.
    yield "start", start
    yield from ((images.name, partial(folder_job, images)) for images in image_sets())
    for group in json.loads((SHARED / "cases/cases.json").read_text("utf-8")):
        yield f"cases/{group}", partial(checks, [SHARED / "check_cases.py", SHARED / "cases", group, OCR])
    yield "inputs", partial(checks, [SHARED / "check_inputs.py", SHARED / "inputs", OCR, "spot"])


def entry_of(trial: Trial, contender: Contender, results: Path) -> Entry | None:
    """A commit can't change, so one that was kept is not run again."""
    kept = results.with_name(f"{results.name}.json")
    if isinstance(contender, Ours) and contender.commit and kept.exists():
        return Entry(**json.loads(kept.read_text("utf-8")))
    shutil.rmtree(results, ignore_errors=True)
    results.mkdir(parents=True)
    if entry := trial(contender, results):
        kept.write_text(json.dumps(asdict(entry)), "utf-8")
    return entry


def rows(name: str, entries: Sequence[Entry | None]) -> Iterator[list[str]]:
    measures = dict.fromkeys(each for entry in entries if entry for each in entry.scores) or [""]
    for number, each in enumerate(measures):
        row = [name * (not number), each]
        for entry in entries:
            row.append(_figure(entry.scores.get(each, [])) if entry else "")
            row += [f"{entry.seconds:.2f}", f"{entry.megabytes:.0f}"] if entry and not number else ["", ""]
        yield row


def _figure(scores: Sequence[float]) -> str:
    return "{:.1f} ({:.1f}, {:.1f})".format(*scores) if scores[1:] else "".join(map(str, scores))


def falls(before: Entry, after: Entry) -> Iterator[str]:
    for name, (old, *halves) in before.scores.items():
        if halves and round(old - (new := after.scores[name][0]), 2) > TOLERANCE:
            yield f"{name} fell from {old:.1f} to {new:.1f}"
    yield from (f"{case} was lost" for case in after.failed if case not in before.failed)


def parsed_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("-m", "--model", action="append", help="a name, `default` or a folder; repeatable")
    parser.add_argument("--peer", action="append", default=[], choices=PEERS, help="repeatable")
    parser.add_argument("--commit", help="score this commit, and not the working tree")
    parser.add_argument("--against", metavar="COMMIT", help="score that commit too, and list what fell")
    parser.add_argument("--only", nargs="+", default=["*"], metavar="GLOB", help="names in the first column")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave all results there")
    return parser.parse_args()


def main(arguments: argparse.Namespace, scratch: Path) -> bool:
    """Whether anything fell."""
    models = [None if model == "default" else model for model in arguments.model or ["default"]]
    source = checked_out(arguments.commit, scratch) if arguments.commit else (ROOT, None)
    earlier = checked_out(arguments.against, scratch) if arguments.against else None
    pairs = [(Ours(model, *earlier), Ours(model, *source)) for model in models] if earlier else []
    ours = [each for pair in pairs for each in pair] or [Ours(model, *source) for model in models]
    contenders: list[Contender] = [*ours, *map(Peer, arguments.peer)]
    if arguments.peer:
        install_peers()
    print(f"{hardware()}\nIn brackets: the tuning half, then the held-out half. Seconds are for each file.\n")
    print("| Set | Measure |", *(f"{each.name} | s | MB |" for each in contenders))
    print("|---" * (2 + 3 * len(contenders)) + "|", flush=True)
    fallen = []
    for name, trial in trials():
        if not any(fnmatch(name, pattern) for pattern in arguments.only):
            continue
        entries = {
            each: entry_of(
                trial, each, (arguments.keep or scratch) / re.sub(r"[/\\:]", "-", each.name) / name
            )
            for each in contenders
        }
        for row in rows(name, list(entries.values())):
            print("|", " | ".join(row), "|", flush=True)
        for old, new in pairs:
            if (before := entries[old]) and (after := entries[new]):
                fallen += [f"{new.name}, {name}: {fall}." for fall in falls(before, after)]
    if pairs:
        print("", *fallen or ["Nothing fell."], sep="\n")
    return bool(fallen)


if __name__ == "__main__":
    ocrcli.processes.privacy.switch_off_usage_reports()  # for the peers too
    if not SHARED.is_dir():
        sys.exit(f"The sets are missing: there is no {SHARED}.")
    with TemporaryDirectory() as folder:
        sys.exit(main(parsed_arguments(), Path(folder)))
