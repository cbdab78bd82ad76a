import struct
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pypdf
import pytest
from PIL import Image, ImageOps

from ocrcli.errors import InputError, UsageError
from ocrcli.inputs.decode import decode
from ocrcli.inputs.options import PageRanges, ReadOptions
from support import INPUTS, written

pytestmark = pytest.mark.fast

PICTURE = written(["Lantern 42"])


def pages(path, **options):
    return list(decode(path, ReadOptions(**options)))


def difference(page, picture):
    return np.abs(page.pixels.astype(int) - np.asarray(picture.convert("RGB"))).mean()


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation(orientation, suffix, tmp_path):
    exif = Image.Exif()
    exif[0x112] = orientation
    PICTURE.save(tmp_path / f"a.{suffix}", exif=exif)
    shown = PICTURE.copy()
    shown.info["exif"] = exif.tobytes()
    assert difference(pages(tmp_path / f"a.{suffix}")[0], ImageOps.exif_transpose(shown)) < 3


@pytest.mark.parametrize(("dtype", "white"), [("u2", 4095), ("u2", 65535), ("i4", 10**6), ("f4", 1)])
def test_deep_greys_are_scaled(dtype, white, tmp_path):
    Image.fromarray((np.asarray(PICTURE.convert("L")) / 255 * white).astype(dtype)).save(tmp_path / "a.tif")
    assert difference(pages(tmp_path / "a.tif")[0], PICTURE) < 1


def test_dark_and_light_writing_on_one_transparent_ground_both_show(tmp_path):
    pixels = np.zeros((40, 40, 2), np.uint8)
    pixels[5:10, 5:35], pixels[25:30, 5:35] = (0, 255), (255, 255)
    Image.fromarray(pixels).save(tmp_path / "a.png")
    assert pages(tmp_path / "a.png")[0].pixels[[7, 15, 27], 20, 0].tolist() == [0, 128, 255]


def test_previews_are_not_pages_but_blank_pages_are(tmp_path):
    blank = Image.new("RGB", PICTURE.size, "white")
    PICTURE.save(tmp_path / "phone.jpg", "MPO", save_all=True, append_images=[blank.copy()])
    assert len(pages(tmp_path / "phone.jpg")) == 1
    for suffix in ("tif", "gif", "pdf"):
        PICTURE.save(tmp_path / f"a.{suffix}", save_all=True, append_images=[blank.copy(), PICTURE.copy()])
        assert [page.pixels.min() > 240 for page in pages(tmp_path / f"a.{suffix}")] == [False, True, False]


def test_a_scan_is_rendered_at_its_own_resolution_unless_told(tmp_path):
    PICTURE.save(tmp_path / "a.pdf", resolution=300, quality=95)
    (page,) = pages(tmp_path / "a.pdf")
    assert page.dpi == 300
    assert difference(page, PICTURE) < 4
    assert pages(tmp_path / "a.pdf", dpi=600)[0].pixels.shape[1] == 2 * PICTURE.width


def test_passwords():
    assert len(pages(INPUTS / "bad_password.pdf", password="orchard")) >= 1
    assert len(pages(INPUTS / "scan_three_pages.pdf", password="orchard")) == 3
    with pytest.raises(InputError, match="password is wrong"):
        pages(INPUTS / "bad_password.pdf", password="meadow")


@pytest.mark.parametrize(
    ("text", "indices"), [("2", [1]), ("-2", [0, 1]), ("3, 1", [0, 2]), ("2 – 9", [1, 2]), ("1;3-", [0, 2])]
)
def test_page_ranges(text, indices):
    assert [
        page.index for page in pages(INPUTS / "g4_three_pages.tif", pages=PageRanges.parse(text))
    ] == indices


@pytest.mark.parametrize("text", ["", "0", "a", "3-2", "1-2-3"])
def test_bad_page_ranges(text):
    with pytest.raises(UsageError):
        PageRanges.parse(text)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bad_empty.png", "empty"),
        ("bad_truncated.jpg", "cut off"),
        ("bad_text_file.jpg", "not an image"),
        ("bad_password.pdf", "--password"),
        ("bad_60000x60000.png", "over the limit"),
    ],
)
def test_bad_files_get_a_cause_and_a_remedy(name, cause):
    with pytest.raises(InputError, match=cause) as raised:
        pages(INPUTS / name)
    assert raised.value.hint


@pytest.mark.parametrize("share", [0.1, 0.4, 0.7, 0.9])
@pytest.mark.parametrize(
    "name",
    [
        "plain.png",
        "cmyk.jpg",
        "format.webp",
        "format.avif",
        "format.heic",
        "format.gif",
        "format.bmp",
        "g4_three_pages.tif",
        "scan_three_pages.pdf",
    ],
)
def test_a_part_of_a_file_is_never_passed_off_as_the_whole(name, share, tmp_path):
    data = (INPUTS / name).read_bytes()
    (tmp_path / name).write_bytes(data[: int(share * len(data))])
    with pytest.raises(InputError, match="cut off"):
        pages(tmp_path / name)


def test_a_200_megapixel_photo_is_within_the_limit(tmp_path):
    data = bytearray((INPUTS / "bad_60000x60000.png").read_bytes())
    data[16:24] = struct.pack(">II", 16320, 12240)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data[:60])
    with pytest.raises(InputError, match="cut off"):
        pages(tmp_path / "a.png")


def test_pdf_limits(tmp_path):
    document = pypdf.PdfWriter()
    document.add_blank_page(14400, 14400)
    document.write(tmp_path / "poster.pdf")
    with pytest.raises(InputError, match="Lower --dpi"):
        pages(tmp_path / "poster.pdf", dpi=300)
    assert len(ReadOptions().chosen(2000)) == 2000
    with pytest.raises(InputError, match="limit of 20,000 pages"):
        ReadOptions().chosen(20_001)


def test_decoding_on_many_threads_leaves_the_warning_filters_alone():
    def pages(_):
        return len(list(decode(INPUTS / "g4_three_pages.tif", ReadOptions())))

    pages(0)
    before = list(warnings.filters)
    assert set(ThreadPoolExecutor(8).map(pages, range(24))) == {3}
    assert warnings.filters == before
