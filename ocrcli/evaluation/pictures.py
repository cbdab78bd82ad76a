"""Shows what went right and wrong in an image."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import closing

from PIL import Image, ImageDraw

from ocrcli.evaluation.metrics import LabelStyle, Verdict, verdicts
from ocrcli.evaluation.sets import Sample
from ocrcli.inputs.decode import decode
from ocrcli.inputs.options import FIRST_PAGE
from ocrcli.outputs.labels import Label, beside
from ocrcli.outputs.writer import plain
from ocrcli.results import Region

COLOURS = {
    Verdict.HIT: "#00873e",
    Verdict.MISREAD: "#d84a00",
    Verdict.MISSED: "#c2185b",
    Verdict.FALSE: "#1565c0",
}
AREA_PIXELS = 2_500_000  # The image is scaled to this area, so that its captions fit.
CAPTION_PIXELS, LEGEND_PIXELS = 15, 32  # These are heights.


def comparison(sample: Sample, regions: Sequence[Region], style: LabelStyle) -> Image.Image:
    with closing(decode(sample.image, FIRST_PAGE)) as pages:
        image = Image.fromarray(next(pages).pixels)
    scale = min(math.sqrt(AREA_PIXELS / (image.width * image.height)), 8000 / max(image.size))
    image = image.resize((max(round(image.width * scale), 1), max(round(image.height * scale), 1)))
    marks = [
        (verdict, tuple((x * scale, y * scale) for x, y in polygon), plain(caption))
        for verdict, polygon, caption in verdicts(regions, sample.labels, style)
        if len(polygon) > 2
    ]
    canvas = ImageDraw.Draw(image)
    for verdict, polygon, _ in marks:
        canvas.line([*polygon, polygon[0]], COLOURS[verdict], 2 if verdict is Verdict.HIT else 3)
    told = [mark for mark in marks if mark[2]]
    captions = [Label(caption, CAPTION_PIXELS) for *_, caption in told]
    labels = beside(captions, [mark[1] for mark in told], *image.size)
    for label, (verdict, *_) in zip(labels, told, strict=True):
        label.draw(canvas, "white", COLOURS[verdict])
    picture = Image.new("RGB", (max(image.width, 640), image.height + LEGEND_PIXELS), "white")
    picture.paste(image, (0, LEGEND_PIXELS))
    counts, x = Counter(verdict for verdict, *_ in marks), 4.0
    for verdict, colour in COLOURS.items():
        key = Label(f"{counts[verdict]} {verdict}", 20, x, 3)
        key.draw(ImageDraw.Draw(picture), "white", colour)
        x += key.width + 12
    return picture
