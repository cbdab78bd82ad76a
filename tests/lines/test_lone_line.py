"""--line and --characters."""

import numpy as np
import pikepdf
import pytest
from PIL import Image, ImageDraw, ImageOps

import ocrcli
from ocrcli.batch.provenance import Provenance
from ocrcli.files import digest_of
from ocrcli.inputs.options import DEFAULTS
from support import executor_of, ocr, typed_pdf, written

DIGITS = "0123456789"


@pytest.fixture(scope="module")
def mini():
    return ocrcli.load("dbnet:mini", device="cpu")


def tight(text, margin=0, **options):
    picture = written([text], **options)
    return ImageOps.expand(picture.crop(ImageOps.invert(picture).getbbox()), margin, "white")


def framed(text):
    picture = tight(text, 12)
    ImageDraw.Draw(picture).rectangle((1, 1, picture.width - 2, picture.height - 2), outline="black", width=2)
    return picture


def underlined(text):
    picture = written([text], canvas=(500, 50), at=(150, 2))
    ImageDraw.Draw(picture).line((0, 45, 500, 45), "black", 2)
    return picture


@pytest.mark.parametrize("text", ["7", "11", "Total 41.50", "HB80"])
@pytest.mark.parametrize(
    "drawn",
    [tight, lambda text: written([text]), lambda text: ImageOps.invert(tight(text, 4)), framed, underlined],
    ids=["tight", "loose", "inverted", "framed", "underlined"],
)
def test_a_line_is_read(mini, text, drawn):
    assert mini.spot(drawn(text), line=True).text == f"{text}\n"


@pytest.mark.parametrize("text", ["mini", "was gone.", "x = 'a'", "8-3"])
def test_a_tight_crop_keeps_its_small_marks(mini, text):
    assert mini.spot(tight(text), line=True).text == f"{text}\n"


def test_the_edges_of_other_lines_are_left_out_of_a_crop(mini):
    page = mini.spot(
        written(["jumpy quay", "Pier 4711", "Little hold"]), line=True, crop=(20, 56, 200, 74)
    ).pages[0]
    assert [word.text for word in page.words] == ["Pier", "4711"]
    assert 72 < page.words[0].box[1] < page.words[0].box[3] < 112


@pytest.mark.parametrize("size", [(200, 40), (1, 1)])
def test_a_blank_field_is_empty(mini, size):
    noise = np.random.default_rng(0).normal(235, 3, size[::-1]).astype(np.uint8)
    with pytest.warns(ocrcli.NoticeWarning, match="No text"):
        assert mini.spot(Image.fromarray(noise), line=True).text == ""


@pytest.mark.parametrize("line", [False, True])
def test_only_the_characters_are_written(mini, line):
    assert mini.spot(written(["4O7l1 9S"]), line=line, characters=DIGITS).text == "40711 95\n"


@pytest.mark.parametrize("characters", ["", " ", "0-9", "A-Z_"])
def test_no_characters_or_a_range_is_refused(mini, characters):
    with pytest.raises(ocrcli.UsageError):
        mini.spot(written(["1"]), characters=characters)


def test_a_pdfs_own_text_is_held_to_them_and_its_old_layer_stays(mini, tmp_path):
    content = b"BT /F 20 Tf 30 250 Td (4O7) Tj ET BT 3 Tr /F 20 Tf 30 100 Td (Earlier) Tj ET"
    document = mini.spot(typed_pdf(tmp_path / "a.pdf", content), characters=DIGITS)
    assert document.text == "407\n"
    document.save(tmp_path / "b.pdf")
    with pikepdf.open(tmp_path / "b.pdf") as copy:
        assert b"Earlier" in pikepdf.unparse_content_stream(pikepdf.parse_content_stream(copy.pages[0]))


def test_a_changed_option_redoes_a_result(tmp_path):
    written(["4O7"]).save(tmp_path / "a.png")

    def run(*options):
        summary = ocr("a.png", "-m", "dbnet:mini", "-o", "out", *options, cwd=tmp_path).stderr
        return "1 done" in summary, (tmp_path / "out/a.png.txt").read_text()

    assert run()[0]
    assert run("--characters", DIGITS) == (True, "407\n")
    assert run("--characters", DIGITS[::-1]) == (False, "407\n")
    assert run("--characters", DIGITS, "--line") == (True, "407\n")


def test_records_from_before_these_options_still_match(mini):
    earlier = digest_of(["spot", False, None, None, None, True, None])
    assert Provenance.of(executor_of(mini).chosen, DEFAULTS).settings == earlier


@pytest.mark.parametrize(("task", "message"), [("detect", "Use `ocr spot`"), ("spot", "can't be held")])
def test_the_command_says_when_it_cannot(task, message, tmp_path):
    written(["1"]).save(tmp_path / "a.png")
    assert message in ocr(task, tmp_path / "a.png", "-m", "shade", "--characters", "1", code=2).stderr
