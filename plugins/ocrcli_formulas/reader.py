"""Docling's CodeFormulaV2, an Idefics3 network, run by Transformers."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import cv2
import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import Idefics3ForConditionalGeneration

from ocrcli.arrays import Pixels
from ocrcli.engines import Engine
from ocrcli.geometry.canvas import resized
from ocrcli.models.pretrained import Generation, Generator
from ocrcli.plugin import FormulaReader, Weights

TILE_PIXELS, TILE_TOKENS = 512, 64
LONG_SIDE_TILES = 4
MARGIN_SHARE = 0.125  # of the picture's height
# A formula with more pieces of ink, or a longer shape, is also shown in tiles, which takes far longer.
MOST_PIECES, MOST_ELONGATION = 50, 12
BATCH_TILES = 8
LEAST_SCORE = 0.96  # the tokens' mean: the network writes fluent LaTeX for a smudge too, but less surely
LEAST_TOKENS, TOKENS_PER_PIECE, MOST_TOKENS = 64, 8, 768  # the steps that a formula gets

ROW_END = "\\\\"
_ENVIRONMENT = re.compile(r"\\begin(\{[^{}]*\}).*?\\end\1")
_BORDER = "<fake_token_around_image>"
_TILE = "<image>" * TILE_TOKENS
_TAGS = re.compile(r"<loc_\d+>|</?formula>")
#: The network puts a space between any two tokens. Those in text and after a command's name are kept.
_SPACED = re.compile(r"(\\(?:text\w*|mbox) *\{[^{}]*\}|\\[A-Za-z]+ (?=[A-Za-z])|\\\\ |\\.)| ")

Grid = tuple[int, int]  # rows and columns of tiles; (0, 0) for the overview alone


class CodeFormula(FormulaReader):
    def __init__(self, weights: Weights, engine: Engine) -> None:
        self._generator = Generator(Idefics3ForConditionalGeneration, weights, engine)
        self._tokenizer = Tokenizer.from_file(str(weights.file("tokenizer.json")))

    def read(self, pictures: Sequence[Pixels]) -> list[str | None]:
        by_grid = defaultdict(list)  # These have the same prompt, so their batches need no padding.
        for index, picture in enumerate(pictures):
            by_grid[_grid(picture)].append(index)
        answers: dict[int, str | None] = {}
        for grid, indices in by_grid.items():
            size = max(BATCH_TILES // (math.prod(grid) + 1), 1)
            for batch in (indices[start : start + size] for start in range(0, len(indices), size)):
                answers |= zip(batch, self._read([pictures[index] for index in batch], grid), strict=True)
        return [answers[index] for index in range(len(pictures))]

    def _read(self, pictures: Sequence[Pixels], grid: Grid) -> list[str | None]:
        prompts = torch.tensor([self._tokenizer.encode(_prompt(grid)).ids] * len(pictures))
        tiles = torch.from_numpy(np.array([_tiles(picture, grid) for picture in pictures]))
        inputs = {
            "input_ids": prompts,
            "attention_mask": torch.ones_like(prompts),
            "pixel_values": tiles.permute(0, 1, 4, 2, 3) / 127.5 - 1,  # (B, tiles, 3, H, W), from -1 to 1
        }
        limit = min(LEAST_TOKENS + TOKENS_PER_PIECE * max(map(_pieces, pictures)), MOST_TOKENS)
        return list(map(self._latex, self._generator.generate(inputs, limit)))

    def _latex(self, generation: Generation) -> str | None:
        if not generation.ended or fmean(generation.scores or [0]) < LEAST_SCORE:
            return None
        return tidied(self._tokenizer.decode(generation.tokens, skip_special_tokens=False))


def tidied(answer: str) -> str | None:
    """The LaTeX in the network's answer, without the spaces that mean nothing. None if a row is repeated."""
    latex = _SPACED.sub(r"\1", _TAGS.sub("", answer)).strip().removesuffix(ROW_END)
    outside = _ENVIRONMENT.sub("", latex)
    if ROW_END not in outside and "&" not in outside:
        return latex
    rows = [row.strip() for row in latex.split(ROW_END)]
    # The network writes the rows of a derivation bare, which LaTeX does not allow.
    return rf"\begin{{aligned}}{latex}\end{{aligned}}" if len(set(rows)) == len(rows) else None


def _pieces(picture: Pixels) -> int:
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    return (
        cv2.connectedComponents(cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1])[0] - 1
    )


def _grid(picture: Pixels) -> Grid:
    height, width = picture.shape[:2]
    if _pieces(picture) <= MOST_PIECES and width <= MOST_ELONGATION * height:
        return 0, 0
    rows, columns = (math.ceil(LONG_SIDE_TILES * side / max(height, width)) for side in (height, width))
    return rows, columns


def _tiles(picture: Pixels, grid: Grid) -> list[Pixels]:
    """Row by row, and then the overview. The picture is stretched to fill them, as it was in training."""
    margin, paper = math.ceil(MARGIN_SHARE * len(picture)) + 4, np.median(picture, axis=(0, 1)).tolist()
    framed = cv2.copyMakeBorder(picture, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=paper)
    overview, (rows, columns) = resized(framed, TILE_PIXELS, TILE_PIXELS), grid
    if not rows:
        return [overview]
    large = resized(framed, columns * TILE_PIXELS, rows * TILE_PIXELS)
    return [tile for row in np.vsplit(large, rows) for tile in np.hsplit(row, columns)] + [overview]


def _prompt(grid: Grid) -> str:
    """This is what Idefics3's processor and the model's chat template write."""
    rows, columns = (range(1, count + 1) for count in grid)
    lines = ("".join(f"{_BORDER}<row_{row}_col_{column}>{_TILE}" for column in columns) for row in rows)
    image = (
        "".join(f"{line}\n" for line in lines) + "\n" * bool(rows) + f"{_BORDER}<global-img>{_TILE}{_BORDER}"
    )
    return f"<|start_of_role|>user:{image}<formula><end_of_utterance>\nassistant:"
