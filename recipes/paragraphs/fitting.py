"""Trains the network of ocrcli/layout/paragraphs.py on labelled rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from random import Random

import numpy as np
import torch
from torch import nn

from ocrcli.arrays import Array
from ocrcli.layout.grey_page import Type
from ocrcli.layout.patterns import ends_sentence
from ocrcli.layout.row_features import features_of
from ocrcli.layout.runs import TextRun
from ocrcli.layout.text_rows import Row

VARIANTS = 12  # of each page
WIDTH, DEPTH, DROPOUT = 48, 3, 0.15
STEPS, WINDOWS, WINDOW_ROWS = 6000, 16, 64


@dataclass(frozen=True)
class Labelled:
    row: Row
    block: int
    is_heading: bool


Columns = Sequence[Sequence[Labelled]]


def rearranged(page: Columns, random: Random) -> Columns:
    """Adds what made-up pages seldom have: wide gaps, tables in the way, and last lines that are full."""
    columns: list[list[Labelled]] = []
    gap_share, cut_share = random.choice((0, 0.1, 0.6)), random.choice((0, 0, 0.15))
    for column in page:
        columns.append([])
        shift, was_heading = 0.0, False
        for _, group in groupby(column, lambda each: each.block):
            block = list(group)
            first, last = block[0], block[-1]
            if random.random() < (gap_share if first.is_heading or was_heading else gap_share / 8):
                shift += random.expovariate(0.5) * first.row.box.height
            if random.random() < cut_share:
                columns.append([])
            lost = 0.0
            if len(block) > 3 and ends_sentence(last.row.text) and random.random() < 0.2:
                *block, before, _ = block
                *runs, end = before.row.runs
                closed = replace(end, text=end.text.rstrip(".,-") + ".")
                block.append(replace(before, row=replace(before.row, runs=[*runs, closed])))
                lost = last.row.type.baseline - before.row.type.baseline
            columns[-1] += [replace(each, row=lowered(each.row, shift)) for each in block]
            shift, was_heading = shift - lost, first.is_heading
    return list(filter(None, columns))


def lowered(row: Row, shift: float) -> Row:
    runs = [replace(run, top=run.top + shift, bottom=run.bottom + shift) for run in row.runs]
    return Row(runs, row.type._replace(baseline=row.type.baseline + shift))


def varied(page: Columns, random: Random) -> tuple[Array, Array]:
    """Features and labels of the page as a photo, a crop, another script or a mere detector might give it."""
    if random.random() < 0.5:
        column = random.choice(page)
        # Headings are rare, so crops favour them.
        start = random.choices(range(len(column)), [1 + 30 * each.is_heading for each in column])[0]
        page = [column[max(start - random.choice((0, 0, 1, 5)), 0) : start + random.randint(1, 16)]]
    page = rearranged(page, random)
    noise, has_type = random.choice((0, 0.02, 0.04, random.uniform(0, 0.14))), random.random() > 0.12
    has_case, has_text = random.random() > 0.07, has_type or random.random() > 0.25

    def changed(row: Row) -> Row:
        dx, dy, more, taller = (random.gauss(0, noise) * row.box.height for _ in range(4))

        def moved(run: TextRun) -> TextRun:
            text = run.text if has_case else "".join("א" if each.isalpha() else each for each in run.text)
            # The reader drops a full stop now and then.
            text = text.rstrip(".,") if random.random() < 0.04 else text
            box = run.left + 2 * dx, run.top + dy - taller, run.right + 2 * more, run.bottom + dy + taller
            return TextRun(run.members, text * has_text, *box)

        runs, own = list(map(moved, row.runs)), row.type
        size, weight = (each * random.lognormvariate(0, noise) for each in (own.size, own.weight))
        own = Type(size, weight, own.baseline + dy, own.shade + random.gauss(0, noise / 2), own.slant)
        return replace(row, runs=runs, type=own if has_type else Type.around(runs[0]))

    labels = [
        (not n or each.block != column[n - 1].block, each.is_heading)
        for column in page
        for n, each in enumerate(column)
    ]
    return features_of([[changed(each.row) for each in column] for column in page]), np.array(labels)


def fitted(pages: Sequence[Columns]) -> dict[str, Array]:
    """The matrices that the product loads."""
    random = Random(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    samples = [varied(page, random) for page in pages for _ in range(VARIANTS)]
    random.shuffle(samples)
    # Pages follow each other with an empty row between, which is zero in every layer as padding is.
    tables = [np.pad(np.column_stack([x, y, np.ones(len(x))]), ((0, 1), (0, 0))) for x, y in samples]
    rows = torch.from_numpy(np.vstack(tables, dtype=np.float32))
    widths = [rows.shape[1] - 3, *[WIDTH] * (DEPTH - 1)]
    layers = nn.ModuleList([*(nn.Linear(3 * width, WIDTH) for width in widths), nn.Linear(WIDTH, 2)])
    optimiser = torch.optim.AdamW(layers.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.004, total_steps=STEPS)
    for _ in range(STEPS):
        batch = rows[torch.randint(len(rows) - WINDOW_ROWS, (WINDOWS, 1)) + torch.arange(WINDOW_ROWS)]
        values, labels, is_row = batch[..., :-3], batch[..., -3:-1], batch[..., -1:]
        for layer in layers[:-1]:
            around = torch.cat([values.roll(1, 1), values, values.roll(-1, 1)], dim=2)
            values = layer(nn.functional.dropout(around, DROPOUT)).relu() * is_row
        losses = nn.functional.binary_cross_entropy_with_logits(
            layers[-1](values), labels.clip(0.004, 0.996), reduction="none"
        )
        optimiser.zero_grad()
        (losses * is_row)[:, DEPTH:-DEPTH].mean().backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    state = layers.half().state_dict()
    return {
        str(n): torch.vstack([state[f"{n}.weight"].T, state[f"{n}.bias"]]).numpy() for n in range(DEPTH + 1)
    }
