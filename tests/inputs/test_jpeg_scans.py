"""A JPEG that has lost part of its picture is refused, and one that is only untidy is read."""

import io

import numpy as np
import pikepdf
import pytest
from PIL import ExifTags, Image

from ocrcli.errors import InputError
from ocrcli.inputs.decode import decode
from ocrcli.inputs.options import DEFAULTS, read_options
from support import ocr, written

pytestmark = pytest.mark.fast

PAGE = written([f"Parcel {number} left the depot at dawn, with {number * 7} others" for number in range(14)])
END = b"\xff\xd9"
CODINGS = {
    "baseline": ("RGB", {}),
    "fine": ("RGB", {"quality": 98, "subsampling": 0}),
    "fitted tables": ("RGB", {"optimize": True}),
    "progressive": ("RGB", {"progressive": True}),
    "restarts": ("RGB", {"restart_marker_rows": 1}),
    "progressive with restarts": ("RGB", {"progressive": True, "restart_marker_blocks": 9}),
    "grey": ("L", {}),
    "cmyk": ("CMYK", {}),
}
DAMAGE = {
    "cut, with an end marker": lambda jpeg, at: jpeg[:at] + END,
    "a zeroed sector": lambda jpeg, at: jpeg[:at] + bytes(4096) + jpeg[at + 4096 :],
    "a missing piece": lambda jpeg, at: jpeg[:at] + jpeg[at + 4096 :],
    "a piece twice": lambda jpeg, at: jpeg[: at + 8192] + jpeg[at:],
    "an unfinished download": lambda jpeg, at: jpeg[:at].ljust(len(jpeg), b"\0"),
}
UNTIDINESS = {
    "bytes in the header": lambda jpeg: jpeg.replace(b"\xff\xdb", b"stray\0\xff\xdb", 1),
    "bytes before the end": lambda jpeg: jpeg[:-2] + bytes(range(40)) + END,
    "bytes before restarts": lambda jpeg: jpeg.replace(b"\xff\xd3", b"stray bytes\xff\xd3"),
    "bytes before scans": lambda jpeg: jpeg.replace(b"\xff\xc4", b"stray bytes\xff\xff\xc4"),
    "padding": lambda jpeg: jpeg[:-2] + bytes(5000) + END,
    "a last restart marker": lambda jpeg: jpeg[:-2] + b"\xff\xd0" + END,
    "an unknown JFIF version": lambda jpeg: jpeg.replace(b"JFIF\0\1", b"JFIF\0\7"),
    "a video after it": lambda jpeg: jpeg + b"ftypmp42\xff\xda" + bytes(range(256)) * 20,
}


def encoded(coding="baseline", kind="JPEG", picture=PAGE, **more):
    mode, options = CODINGS[coding]
    picture.convert(mode).save(file := io.BytesIO(), kind, **options, **more)
    return file.getvalue()


@pytest.fixture
def pixels_of(tmp_path):
    def read(data, options=DEFAULTS):
        (tmp_path / "input").write_bytes(data)
        return [page.pixels for page in decode(tmp_path / "input", options)]

    return read


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
@pytest.mark.parametrize("coding", CODINGS)
def test_damage_is_refused(coding, damage, pixels_of):
    jpeg = encoded(coding)
    with pytest.raises(InputError, match="damaged"):
        pixels_of(damage(jpeg, len(jpeg) // 2))


@pytest.mark.parametrize("untidy", UNTIDINESS.values(), ids=UNTIDINESS)
@pytest.mark.parametrize("coding", CODINGS)
def test_untidiness_is_read_and_hides_no_damage(coding, untidy, pixels_of):
    jpeg = untidy(clean := encoded(coding))
    np.testing.assert_array_equal(pixels_of(jpeg), pixels_of(clean))
    with pytest.raises(InputError, match="damaged"):
        pixels_of(DAMAGE["a zeroed sector"](jpeg, len(clean) * 3 // 4))


def test_a_cut_between_two_restart_intervals(pixels_of):
    jpeg = encoded("restarts")
    with pytest.raises(InputError, match="damaged"):
        pixels_of(jpeg[: jpeg.rindex(b"\xff\xd2")] + END)


def test_a_cut_between_two_early_scans(pixels_of):
    first_scans = b"\xff\xc4".join(encoded("progressive").split(b"\xff\xc4")[:5])
    with pytest.raises(InputError, match="damaged"):
        pixels_of(first_scans + END)


def test_a_blank_area_is_no_zeroed_sector(pixels_of):
    jpeg = encoded("fitted tables", picture=written(["Short note"], canvas=(1200, 1600)))
    assert bytes(4096) in jpeg
    assert pixels_of(jpeg)[0][800:].min() == 255


def test_of_a_phones_pictures_only_the_first_counts(pixels_of):
    both = encoded(kind="MPO", save_all=True, append_images=[PAGE])
    assert len(pixels_of(DAMAGE["a zeroed sector"](both, len(both) * 3 // 4))) == 1
    with pytest.raises(InputError, match="damaged"):
        pixels_of(DAMAGE["a zeroed sector"](both, len(both) // 4))


@pytest.mark.parametrize("coding", ["baseline", "grey", "cmyk"])
def test_a_damaged_page_of_a_tiff(coding, pixels_of):
    second = PAGE.convert(CODINGS[coding][0])
    tiff = encoded(coding, "TIFF", compression="jpeg", save_all=True, append_images=[second])
    assert len(pixels_of(tiff)) == 2
    with Image.open(io.BytesIO(tiff)) as image:
        image.seek(1)
        at = image.tag_v2[ExifTags.Base.StripOffsets][3] + 200
    damaged = tiff[:at] + bytes(512) + tiff[at + 512 :]
    with pytest.raises(InputError, match=r"Page 2 is damaged.*--pages"):
        pixels_of(damaged)
    assert len(pixels_of(damaged, read_options("1", None, None))) == 1


def in_pdf(jpeg, picture=PAGE):
    with pikepdf.open(io.BytesIO(encoded(kind="PDF", picture=picture))) as document:
        document.pages[0].Resources.XObject.image.write(jpeg, filter=pikepdf.Name.DCTDecode)
        document.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_scan_in_a_pdf(damage, pixels_of):
    jpeg = encoded()
    with pytest.raises(InputError, match="part of its picture is lost"):
        pixels_of(in_pdf(damage(jpeg, len(jpeg) // 2)))


def test_a_pdf_may_hold_a_jpeg_with_no_end_marker_or_too_great_a_height(pixels_of):
    jpeg = encoded()
    at = jpeg.index(b"\xff\xc0") + 5
    for odd in (jpeg[:-2], jpeg[:at] + (2 * PAGE.height).to_bytes(2) + jpeg[at + 2 :]):
        (page,) = pixels_of(in_pdf(odd))
        assert page[:100].min() < 100


def test_a_damaged_logo_does_not_cost_its_page(pixels_of):
    jpeg = encoded(picture=(logo := PAGE.resize((200, 200))))
    assert len(pixels_of(in_pdf(jpeg[: len(jpeg) // 2] + END, logo))) == 1


def test_the_command_names_the_file_and_prints_no_text(tmp_path):
    (tmp_path / "half.jpg").write_bytes(encoded()[:30_000] + END)
    run = ocr("half.jpg", "-m", "shade", code=1, cwd=tmp_path)
    assert "half.jpg: It is damaged or cut off" in run.stderr
    assert not run.stdout
