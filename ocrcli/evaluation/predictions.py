"""Reads the regions to be scored from results in JSON."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ocrcli.errors import InputError, describe
from ocrcli.evaluation.sets import Sample
from ocrcli.results import Polygon, Region, Word


def read_results(path: Path, samples: Sequence[Sample]) -> list[list[Region] | None]:
    """Return each sample's regions, or None. Results are matched to images by the ends of their paths."""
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
                found[matches[0]] = regions_of(document)
    except (AttributeError, LookupError, OSError, TypeError, ValueError) as error:
        place = f"{path}, line {number}" if number else path
        raise InputError(f"{place}: {describe(error)}.", "Give the output of `ocr spot -f jsonl`.") from error
    return found


def regions_of(document: Any) -> list[Region]:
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
