"""A PDF page that shows an image file's page at its full quality."""

import io
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pikepdf
from pikepdf import Dictionary, Name
from PIL import ExifTags, Image, TiffImagePlugin

from ocrcli.arrays import Array, Pixels
from ocrcli.inputs.page import Coding, PageImage
from ocrcli.outputs.jpeg import joined_strips, without_metadata

USUAL_DPI = 150  # assumed for a picture that states no resolution
CAMERA_DPI = 72  # cameras state this whatever the picture shows
A4 = 842  # points, which the longer side of such a picture gets at most
MAX_POINTS = 14400  # the longest side that viewers accept
QUALITY = 80  # for a photo that has lost detail already

# For each EXIF orientation, the matrix that shows the stored picture upright in the unit square.
_UPRIGHT = {
    1: "1 0 0 1 0 0",
    2: "-1 0 0 1 1 0",
    3: "-1 0 0 -1 1 1",
    4: "1 0 0 -1 0 1",
    5: "0 -1 -1 0 1 1",
    6: "0 -1 1 0 0 1",
    7: "0 1 1 0 0 0",
    8: "0 1 -1 0 1 0",
}


@dataclass(frozen=True, slots=True)
class _Picture:
    data: bytes
    entries: dict[str, Any]
    orientation: int = 1


def picture_page(path: Path, image: PageImage, dpi: float | None = None) -> tuple[pikepdf.Pdf, Array]:
    """A PDF of that one page, and the (2, 3) map from pixels to its coordinates. `dpi` fixes its size."""
    rows, columns = image.pixels.shape[:2]
    has_dpi = image.dpi and round(image.dpi) != CAMERA_DPI
    longest = MAX_POINTS if has_dpi else A4 * max(rows / columns / 1.5, 1)
    scale = min(72 / (image.dpi or USUAL_DPI), min(longest, MAX_POINTS) / max(rows, columns))
    scale = 72 / dpi if dpi else scale
    width, height = columns * scale, rows * scale
    picture, document = _stored(path, image), pikepdf.new()
    stream = document.make_stream(picture.data, Type=Name.XObject, Subtype=Name.Image, **picture.entries)
    upright = _UPRIGHT.get(picture.orientation, _UPRIGHT[1])
    page = Dictionary(
        Type=Name.Page,
        MediaBox=[0, 0, round(width, 4), round(height, 4)],
        Resources=Dictionary(XObject=Dictionary(Picture=stream)),
        Contents=document.make_stream(
            f"{width:.4f} 0 0 {height:.4f} 0 0 cm {upright} cm /Picture Do".encode()
        ),
    )
    document.pages.append(pikepdf.Page(page))
    return document, np.array([[scale, 0, 0], [0, -scale, height]])


def _stored(path: Path, image: PageImage) -> _Picture:
    if image.coding is Coding.JPEG:
        return _jpeg(path.read_bytes())
    if image.coding is Coding.LOSSY:
        Image.fromarray(image.pixels).save(data := io.BytesIO(), "JPEG", quality=QUALITY, optimize=True)
        return _jpeg(data.getvalue())
    if image.coding is Coding.JPEG_IN_TIFF and (joined := joined_strips(path, image.frame, image.pixels)):
        return _jpeg(joined)
    return _lossless(image.pixels)


def _jpeg(data: bytes) -> _Picture:
    with Image.open(io.BytesIO(data), formats=["JPEG"]) as jpeg:
        space = {"L": Name.DeviceGray, "CMYK": Name.DeviceCMYK}.get(jpeg.mode, Name.DeviceRGB)
        entries = _entries(jpeg.width, jpeg.height, space, 8) | {"Filter": Name.DCTDecode}
        if jpeg.mode == "CMYK":  # stored inverted, as Pillow also assumes
            entries["Decode"] = [1, 0] * 4
        return _Picture(without_metadata(data), entries, jpeg.getexif().get(ExifTags.Base.Orientation, 1))


def _lossless(pixels: Pixels) -> _Picture:
    height, width = pixels.shape[:2]
    grey = pixels[..., 0]
    if (grey != pixels[..., 1]).any() or (grey != pixels[..., 2]).any():
        return _deflated(pixels.reshape(height, -1), width, 3, 8)
    if ((grey != 0) & (grey != 255)).any():
        return _deflated(grey, width, 1, 8)
    # Group 4 suits print, and Flate suits dithering.
    codings = _group_4(grey), _deflated(np.packbits(grey, axis=1), width, 1, 1)
    return min(codings, key=lambda each: len(each.data))


def _deflated(rows: Array, width: int, colours: int, bits: int) -> _Picture:
    # PNG's "up" filter, whose number 2 starts each row, halves the size of a scan.
    filtered = np.insert(np.diff(rows, axis=0, prepend=np.uint8(0)), 0, 2, axis=1)
    predictor = Dictionary(Predictor=12, Colors=colours, BitsPerComponent=bits, Columns=width)
    entries = _entries(width, len(rows), Name.DeviceRGB if colours == 3 else Name.DeviceGray, bits)
    return _Picture(
        zlib.compress(filtered.tobytes()), entries | {"Filter": Name.FlateDecode, "DecodeParms": predictor}
    )


def _group_4(grey: Array) -> _Picture:
    """Codes the page as a single Group 4 strip, since a PDF can't hold several. No pixel changes."""
    height, width = grey.shape
    Image.fromarray(grey == 0).save(data := io.BytesIO(), "TIFF", compression="group4", strip_size=2**31 - 1)
    with TiffImagePlugin.TiffImageFile(io.BytesIO(data.getvalue())) as tiff:
        (start,), (length,) = (
            tiff.tag_v2[tag] for tag in (ExifTags.Base.StripOffsets, ExifTags.Base.StripByteCounts)
        )
    coding = {"Filter": Name.CCITTFaxDecode, "DecodeParms": Dictionary(K=-1, Columns=width, Rows=height)}
    return _Picture(
        data.getvalue()[start : start + length], _entries(width, height, Name.DeviceGray, 1) | coding
    )


def _entries(width: int, height: int, space: Name, bits: int) -> dict[str, Any]:
    return {"Width": width, "Height": height, "ColorSpace": space, "BitsPerComponent": bits}
