"""The regions to be scored: from a model, or from a JSON Lines file."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ocrcli.batch import runner
from ocrcli.batch.destinations import Stream
from ocrcli.batch.finding import Input
from ocrcli.batch.worker import Outcome, Worker
from ocrcli.errors import InputError, describe
from ocrcli.evaluation.sets import Sample
from ocrcli.inputs.options import FIRST_PAGE
from ocrcli.models.choice import ChosenModel
from ocrcli.outputs import Format
from ocrcli.results import Polygon, Region, Word


def predict(model: ChosenModel, inputs: Sequence[Input]) -> Iterator[tuple[Outcome, list[Region]]]:
    """Through the same code as `ocr spot`, so the scores are those of its output."""
    worker = Worker(model, FIRST_PAGE, Stream({Format.JSONL: ""}), len(inputs))
    for outcome in runner.run(inputs, lambda: worker, lambda item: False, ordered=True):
        yield outcome, _regions(json.loads(outcome.printed)) if outcome.printed else []


def read_results(path: Path, samples: Sequence[Sample]) -> list[list[Region] | None]:
    """Each sample's regions, or None. A result belongs to the image whose path ends most like its source."""
    named = defaultdict(list)
    for index, sample in enumerate(samples):
        named[sample.image.name].append(index)
    found: list[list[Region] | None] = [None] * len(samples)
    number = 0
    try:
        for number, line in enumerate(path.read_text("utf-8-sig").split("\n"), 1):  # noqa: B007
            if not line.strip():
                continue
            document = json.loads(line)
            parts = Path(document["source"].replace("\\", "/")).parts
            matches, depth = named[parts[-1]], 1
            while len(matches) > 1:
                if (depth := depth + 1) > len(parts):
                    raise ValueError(f"{document['source']} could be any of {len(matches)} images")
                matches = [i for i in matches if samples[i].image.absolute().parts[-depth:] == parts[-depth:]]
            if matches and "error" not in document:
                found[matches[0]] = _regions(document)
    except (AttributeError, LookupError, OSError, TypeError, ValueError) as error:
        place = f"{path}, line {number}" if number else path
        raise InputError(f"{place}: {describe(error)}.", "Give the output of `ocr spot -f jsonl`.") from error
    return found


def _regions(document: Any) -> list[Region]:
    return [
        Region(
            _polygon(region),
            region.get("score", 1),
            region.get("text"),
            words=tuple(
                Word(_polygon(w), w["text"], w.get("text_score", 1)) for w in region.get("words") or ()
            ),
        )
        for page in document["pages"][:1]
        for region in page["regions"]
    ]


def _polygon(item: Any) -> Polygon:
    return tuple((float(x), float(y)) for x, y in item["polygon"])
