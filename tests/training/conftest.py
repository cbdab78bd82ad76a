import json

import pytest
from PIL import Image, ImageDraw, ImageFont

import ocrcli
from support import model_of

PAGES = (("fox", "BAY"), ("42", "milk"), ("Zoë", "cup"))


@pytest.fixture(scope="session")
def labelled(tmp_path_factory):
    """Three small pictures of two words each."""
    folder, font, lines = tmp_path_factory.mktemp("labelled"), ImageFont.load_default(26), []
    for number, words in enumerate(PAGES):
        image, regions = Image.new("RGB", (96, 96), "white"), []
        canvas = ImageDraw.Draw(image)
        for row, word in enumerate(words):
            place = (14 + 6 * number, 10 + 42 * row)
            canvas.text(place, word, "black", font)
            left, top, right, bottom = canvas.textbbox(place, word, font)
            corners = [
                (left - 2, top - 2),
                (right + 2, top - 2),
                (right + 2, bottom + 2),
                (left - 2, bottom + 2),
            ]
            regions.append({"polygon": corners, "text": word})
        image.save(folder / f"{number}.png")
        lines.append(json.dumps({"image": f"{number}.png", "regions": regions}))
    (folder / "labels.jsonl").write_text("\n".join(lines))
    return folder


@pytest.fixture(scope="session")
def published_recogniser(weights_dir):
    """It never saw our synthetic text, so it can judge the labels."""
    return model_of(ocrcli.load("dbnet:small", weights_dir=weights_dir, device="cpu")).recogniser
