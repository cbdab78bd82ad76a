"""A PDF page that shows an image file's page at its full quality."""

import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image
from pypdf import PageObject, PdfWriter

from ocrcli.arrays import Array, Pixels
from ocrcli.inputs.page import PageImage
from ocrcli.outputs.pdf_objects import add_stream, pdf_object

USUAL_DPI = 150  # for a picture that names none
MAX_POINTS = 14400  # the longest side that viewers accept
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")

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


def add_picture_page(document: PdfWriter, path: Path, image: PageImage) -> tuple[PageObject, Array]:
    """The new page, and the (2, 3) map from pixels to its coordinates."""
    rows, columns = image.pixels.shape[:2]
    scale = min(72 / (image.dpi or USUAL_DPI), MAX_POINTS / max(rows, columns))
    width, height = columns * scale, rows * scale
    data, entries, orientation = _stored_jpeg(path) if image.is_jpeg else _lossless(image.pixels)
    picture = add_stream(document, data, Type="/XObject", Subtype="/Image", **entries)
    drawing = f"{width:.4f} 0 0 {height:.4f} 0 0 cm {_UPRIGHT.get(orientation, _UPRIGHT[1])} cm /Picture Do"
    page = document.add_blank_page(width, height)
    contents = add_stream(document, drawing.encode())
    page.update(pdf_object({"Resources": {"XObject": {"Picture": picture}}, "Contents": contents}))
    return page, np.array([[scale, 0, 0], [0, -scale, height]])


def _stored_jpeg(path: Path) -> tuple[bytes, dict[str, Any], int]:
    with Image.open(path, formats=["JPEG"]) as jpeg:
        space = {"L": "/DeviceGray", "CMYK": "/DeviceCMYK"}.get(jpeg.mode, "/DeviceRGB")
        entries = _entries(jpeg.width, jpeg.height, space, 8) | {"Filter": "/DCTDecode"}
        if jpeg.mode == "CMYK":  # stored inverted, as Pillow also assumes
            entries["Decode"] = [1, 0] * 4
        return _without_metadata(path.read_bytes()), entries, jpeg.getexif().get(ExifTags.Base.Orientation, 1)


def _without_metadata(jpeg: bytes) -> bytes:
    """The picture alone: a shared PDF must not carry the place where a photo was taken, or its video."""
    kept, at = [jpeg[:2]], 2
    while (at := jpeg.find(b"\xff", at)) >= 0:
        marker = jpeg[at + 1]
        if marker == 0xD9:
            break
        if marker in (0x00, 0xFF):  # filling between segments
            at += 1
            continue
        end = at + 2 + int.from_bytes(jpeg[at + 2 : at + 4])
        if marker == 0xDA:  # coded data follows, up to the next marker
            end = following.start() if (following := _MARKER.search(jpeg, end)) else len(jpeg)
        if not (0xE1 <= marker <= 0xED or marker in (0xEF, 0xFE)):  # E0 and EE say how colour is coded
            kept.append(jpeg[at:end])
        at = end
    return b"".join([*kept, b"\xff\xd9"])


def _lossless(pixels: Pixels) -> tuple[bytes, dict[str, Any], int]:
    height, width = pixels.shape[:2]
    grey = pixels[..., 0]
    if (grey != pixels[..., 1]).any() or (grey != pixels[..., 2]).any():
        rows, colours, bits = pixels.reshape(height, -1), 3, 8
    elif ((grey == 0) | (grey == 255)).all():
        rows, colours, bits = np.packbits(grey, axis=1), 1, 1
    else:
        rows, colours, bits = grey, 1, 8
    # PNG's "up" filter, whose number 2 starts each row, halves the size of a scan.
    filtered = np.insert(np.diff(rows, axis=0, prepend=np.uint8(0)), 0, 2, axis=1)
    predictor = {"Predictor": 12, "Colors": colours, "BitsPerComponent": bits, "Columns": width}
    entries = _entries(width, height, "/DeviceRGB" if colours == 3 else "/DeviceGray", bits)
    return (
        zlib.compress(filtered.tobytes()),
        entries | {"Filter": "/FlateDecode", "DecodeParms": predictor},
        1,
    )


def _entries(width: int, height: int, space: str, bits: int) -> dict[str, Any]:
    return {"Width": width, "Height": height, "ColorSpace": space, "BitsPerComponent": bits}
