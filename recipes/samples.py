"""Draws the strips that recognisers are quantised on: python recipes/samples.py MATERIAL

MATERIAL comes from recipes/gathering/texts.py and fonts.py.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from ocrcli.training.synthetic.capture import captured
from ocrcli.training.synthetic.prose import Prose
from ocrcli.training.synthetic.scribe import Scribe
from ocrcli_dbnet.preprocessing import HEIGHT, PADDING
from ocrcli_dbnet.samples import SHEET

TEXTS = ("en", "en", "en", "en", "latin", "zh-cn", "zh-cn", "ja")
STRIPS, WIDTH = 96, 320
TEXT_HEIGHTS = (12, 56)


def main(material: Path) -> None:
    rng, texts = np.random.default_rng(0), [(material / f"texts/{n}.txt").read_text("utf-8") for n in TEXTS]
    prose = Prose(texts, "".join(set("".join(texts))))
    prose.shares = [1] * len(texts)
    scribe = Scribe(prose, [material / kind for kind in ("book", "body", "display")])
    sheet = np.full((STRIPS, HEIGHT, WIDTH, 3), PADDING, np.uint8)
    for row in sheet:
        is_document = rng.random() < 0.55
        grey = captured(rng, scribe.line(rng, 30), HEIGHT, TEXT_HEIGHTS, is_document)[0][:, :WIDTH, None]
        dark, light = (0, 255) if is_document else (rng.uniform(0, 130, 3), rng.uniform(125, 255, 3))
        row[:, : grey.shape[1]] = dark + grey / 255 * (light - dark)
    Image.fromarray(sheet.reshape(-1, WIDTH, 3)).save(SHEET, quality=90)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
