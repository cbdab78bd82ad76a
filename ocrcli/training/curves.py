"""Plots a run's losses and validation scores."""

import math
from collections.abc import Mapping, Sequence
from io import BytesIO
from itertools import cycle

from PIL import Image, ImageDraw, ImageFont

Record = dict[str, float]  # "step", and each loss or score by its name
H_MEANS = ("detect", "spot", "read")
SCORES = (*H_MEANS, "characters")
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
PANEL = (1200, 800)  # drawn at twice the size, for smooth lines
LEFT, TOP, RIGHT, BOTTOM = 110, 120, 1130, 710


def plot(history: Sequence[Record]) -> bytes:
    """As a PNG."""
    names = [name for name in dict.fromkeys(name for record in history for name in record) if name != "step"]
    series = {name: [(r["step"], r[name]) for r in history if name in r] for name in names}
    losses = {
        name: [(step, math.log10(max(value, 1e-3))) for step, value in points]
        for name, points in series.items()
        if name not in SCORES
    }
    values = [value for points in losses.values() for _, value in points] or [0]
    decades = {
        power: f"{10.0**power:g}" for power in range(math.floor(min(values)), math.floor(max(values)) + 2)
    }
    steps = max([1, *(record["step"] for record in history)])
    scores = {name: series[name] for name in SCORES if name in series}
    picture = Image.new("RGB", (2 * PANEL[0], PANEL[1]))
    picture.paste(_panel("Training losses", losses, decades, steps))
    picture.paste(
        _panel("Validation scores", scores, {y: str(y) for y in range(0, 101, 20)}, steps), (PANEL[0], 0)
    )
    picture.reduce(2).quantize(64).save(packed := BytesIO(), "PNG")
    return packed.getvalue()


def _panel(
    title: str, series: Mapping[str, list[tuple[float, float]]], ticks: Mapping[int, str], steps: float
) -> Image.Image:
    def place(step: float, value: float) -> tuple[float, float]:
        share = (value - min(ticks)) / (max(ticks) - min(ticks))
        return LEFT + (RIGHT - LEFT) * step / steps, BOTTOM - (BOTTOM - TOP) * share

    panel, font = Image.new("RGB", PANEL, "white"), ImageFont.load_default(26)
    canvas = ImageDraw.Draw(panel)
    canvas.text((LEFT, 20), title, "black", ImageFont.load_default(32))
    for value, label in ticks.items():
        canvas.line([place(0, value), place(steps, value)], "#dddddd", 2)
        canvas.text((LEFT - 14, place(0, value)[1]), label, "black", font, anchor="rm")
    for step in {round(steps * quarter / 4) for quarter in range(5)}:
        canvas.text((place(step, 0)[0], BOTTOM + 14), f"{step:,}", "black", font, anchor="mt")
    canvas.text(((LEFT + RIGHT) / 2, BOTTOM + 50), "step", "black", font, anchor="mt")
    x: float = LEFT
    for (name, points), colour in zip(series.items(), cycle(COLOURS)):
        placed = [place(*point) for point in points]
        canvas.line(placed, colour, 4, joint="curve")
        for point in placed if len(placed) < 30 else ():
            canvas.circle(point, 7, colour)
        canvas.text((x, 68), name, colour, font)
        x += font.getlength(name) + 36
    return panel
