"""What differs between variants. The checkpoints don't record it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Settings:
    min_size: int  # of the resized image's short side
    max_size: int  # cap on its long side
    threshold: float  # on a cell's class probability
    min_score: float  # on an instance's score
    nms: float
    pool: list[int]  # height and width of an instance's features
    steps: int  # the longest text
    classes: int  # the characters, then "unknown" and "end"
