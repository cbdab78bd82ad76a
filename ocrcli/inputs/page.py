"""A decoded page."""

from dataclasses import dataclass

from ocrcli.arrays import Array, Pixels


@dataclass(frozen=True, slots=True, eq=False)
class PageImage:
    index: int
    pixels: Pixels  # as a viewer shows the page
    dpi: float | None = None
    page_count: int = 1  # of the whole file
    is_jpeg: bool = False  # then the file itself can go into a PDF
    #: PDF only: the (2, 3) map from pixels to the page's own coordinates,
    to_pdf: Array | None = None
    #: and (N, 4) boxes, in those coordinates, of the text that the page already has.
    text_boxes: Array | None = None
