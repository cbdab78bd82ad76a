"""Each model's scores on a quick sample of the scoreboard's sets. Raise a floor when its score rises."""

import pytest
from drawn_pages import main as draw_pages
from scorers import WHOLE, Labelled, image_sets

import ocrcli
from support import shared

pytestmark = pytest.mark.filterwarnings("ignore::ocrcli.NoticeWarning")

#: The set, one image in how many, the measure, and the floors. They leave room for rounding.
FLOORS = [
    ("totaltext", 8, "read", {"auto": 68, "dbnet:mini": 63, "abcnetv2:mini": 69}),
    ("icdar2015", 8, "read", {"auto": 57, "dbnet:mini": 42, "abcnetv2:mini": 60}),
    ("funsd", 9, "read", {"auto": 86, "dbnet:mini": 85}),
    ("sroie", 14, "read", {"auto": 89, "dbnet:mini": 87}),
    ("real/scans", 7, "words", {"auto": 93, "dbnet:mini": 94}),
    ("real/receipts", 7, "characters", {"auto": 91, "dbnet:mini": 92}),
    ("real/photos", 11, "words", {"auto": 12}),
    ("real/handwriting", 7, "characters", {"auto": 60, "dbnet:mini": 55}),
    ("scripts", 8, "characters", {"auto": 97}),
    ("real/greek", 5, "characters", {"auto": 88}),
    ("real/kannada", 5, "characters", {"auto": 85}),
    ("documents", 11, "paragraph_f1", {"auto": 58}),
    ("tables", 18, "teds", {"auto": 92}),
]
DRAWN_FLOORS = {"auto": 93, "abcnetv2:mini": 85, "dbnet:mini": 84}
SUFFIXES = {"json": ".json", "text": ".txt", "markdown": ".md"}


@pytest.fixture(scope="module")
def readers(reader):
    return {"auto": reader} | {
        name: ocrcli.load(name, device="cpu") for name in ("dbnet:mini", "abcnetv2:mini")
    }


def scores_of(reader, images, part, results):
    for image in images.sample(part):
        (result := results / image.relative_to(images.images)).parent.mkdir(parents=True, exist_ok=True)
        reader.spot(image).save(f"{result}{SUFFIXES[images.format]}")
    return images.scores(results, part)


@pytest.mark.parametrize(
    ("name", "step", "measure", "model", "floor"),
    [(*row, model, floor) for *row, floors in FLOORS for model, floor in floors.items()],
)
def test_real_images(readers, tmp_path, name, step, measure, model, floor):
    shared(f"sets/{name}")
    images = next(each for each in image_sets() if each.name == name)
    assert scores_of(readers[model], images, slice(0, None, step), tmp_path)[measure] >= floor


@pytest.mark.parametrize(("model", "floor"), DRAWN_FLOORS.items())
def test_drawn_pages(readers, tmp_path, model, floor):
    try:
        draw_pages(tmp_path / "set", 1)
    except OSError:
        pytest.skip("needs the DejaVu, Liberation and FreeFont fonts")
    assert scores_of(readers[model], Labelled(tmp_path / "set"), WHOLE, tmp_path / "results")["read"] >= floor
