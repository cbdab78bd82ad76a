"""What differs between variants. The authors' checkpoints don't record it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Settings:
    min_size: int  # of the resized image's short side
    max_size: int  # cap on its long side
    threshold: float  # on a cell's class probability
    min_score: float  # on an instance's score
    nms: float
    pool: tuple[int, int]  # height and width of an instance's features
    steps: int  # the longest text
    classes: int  # the characters, then "unknown" and "end", which is also CTC's blank
    zooms: tuple[float, ...] = (1,)  # the page is read at each of these multiples of that size
    min_text_score: float = 0
    cuts_long_words: bool = False  # if so, long words on paper and long codes come from the line model

    # The network. The defaults are those of the authors' checkpoints.
    backbone: Literal["light", "resnet18", "resnet50", "resnet50-msra"] = "resnet50-msra"
    levels: tuple[int, int] = (2, 7)  # the pyramid's finest and coarsest
    channels: int = 256
    passes: int = 2  # of BiFPN
    head_depth: int = 4
    head_groups: int = 32  # 0 for no norm, so that a cell's result does not depend on the whole picture
    coordconv_depth: int = 4
    pooler: Literal["bezier_align", "roi_align", "roi_pool", "precise_roi_pool"] = "bezier_align"
    pixels: bool = False  # the recogniser pools the picture too
    encoder_depth: int = 2
    encoder_channels: int = 256
    decoder: Literal["attention", "ctc"] = "attention"
    reader_blocks: int = 0  # the depth of a second reader, which sees only each word's pixels; 0 for none
    spelling: bool = False  # whether n-grams decide the second reader's doubtful letters

    # Training only.
    auxiliary_ctc: bool = False  # helps an attention decoder start
    curve_beta: float = 1  # in strides: where the Bezier loss turns from square to linear
    jitter: float = 0  # of the true curves that the recogniser gets, in text heights
    reader_words: int = 128  # that the second reader learns in a step

    def __post_init__(self) -> None:
        sizes = self.min_size, self.max_size, *self.pool, *self.zooms, self.steps, self.channels, self.passes
        if min(*sizes, self.head_depth, self.encoder_depth, self.encoder_channels, self.reader_words) <= 0:
            raise ValueError("sizes and depths must be above 0")
        if self.levels[0] not in (2, 3) or self.levels[1] not in (5, 6, 7):
            raise ValueError("levels must start at 2 or 3 and end at 5, 6 or 7")
        if self.coordconv_depth not in range(1, 5):
            raise ValueError("coordconv_depth must be from 1 to 4")
        if self.encoder_channels % 8 or self.head_groups < 0 or self.channels % (self.head_groups or 1):
            raise ValueError("encoder_channels must be a multiple of 8, and channels one of head_groups")
        if min(self.curve_beta, self.jitter, self.reader_blocks) < 0:
            raise ValueError("curve_beta, jitter and reader_blocks can't be negative")

    @property
    def finest_stride(self) -> int:
        return 1 << self.levels[0]
