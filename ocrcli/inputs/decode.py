"""Opens any supported file by its content."""

import stat
from collections.abc import Generator
from pathlib import Path

from ocrcli.errors import InputError, describe
from ocrcli.inputs.kinds import is_pdf, read_head, unreadable
from ocrcli.inputs.options import ReadOptions
from ocrcli.inputs.page import PageImage


def decode(path: Path, options: ReadOptions) -> Generator[PageImage]:
    """The chosen pages, one at a time. Every fault of the file is an InputError."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError("It is not a regular file.", "Give an image or a PDF.")
        head = read_head(path)
    except OSError as error:
        raise unreadable(error) from error
    if not head:
        raise InputError("It is empty.", "Copy or scan it again.")
    if is_pdf(head):
        from ocrcli.inputs.pdf.decode import decode_pdf as pages
    else:
        from ocrcli.inputs.raster import decode_raster as pages
    try:
        yield from pages(path, options)
    except InputError:
        raise
    except MemoryError as error:
        raise InputError("There is not enough memory to decode it.", "Scale it down.") from error
    except Exception as error:  # decoders raise many unrelated types
        raise InputError(f"It is damaged or cut off: {describe(error)}.", "Copy or scan it again.") from error
