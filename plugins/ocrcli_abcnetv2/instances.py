"""From an image to the network's input, and from the head's output to instances."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
import shapely
from PIL import Image

from ocrcli.arrays import Array, Pixels
from ocrcli.geometry.canvas import resized
from ocrcli_abcnetv2.settings import Settings

MEAN_BGR = np.array([103.530, 116.280, 123.675], np.float32)
MULTIPLE = 32
FINEST_STRIDE = 8


@dataclass(frozen=True, slots=True)
class Instances:
    scores: Array  # (K,)
    boxes: Array  # (K, 2, 2): top left and bottom right
    curves: Array  # (K, 8, 2): clockwise from the top left

    def __getitem__(self, chosen: Array) -> Self:
        return type(self)(self.scores[chosen], self.boxes[chosen], self.curves[chosen])

    def on_page(self, scaled: Array, original: Array) -> Self:
        """Both sizes are (width, height). Only the curves' ends are clipped, which keeps their shape."""
        curves = self.curves * (original / scaled)
        curves[:, [0, 3, 4, 7]] = curves[:, [0, 3, 4, 7]].clip(0, original)
        return type(self)(self.scores, (self.boxes * (original / scaled)).clip(0, original), curves)


def network_input(image: Pixels, settings: Settings, zoom: float = 1) -> tuple[Array, Array]:
    """(1, 3, H, W), padded, and the (width, height) of the picture within it."""
    size = np.array(image.shape[1::-1])
    scale = zoom * min(settings.min_size / size.min(), settings.max_size / size.max())
    width, height = size = np.maximum(np.floor(size * scale + 0.5), 1).astype(int)
    if settings.backbone == "light":
        scaled = resized(image, width, height)
    else:  # Pillow's filter, as in the authors' training: others differ enough to change the text
        scaled = np.asarray(Image.fromarray(image).resize((width, height), Image.Resampling.BILINEAR))
    batch = np.zeros((1, 3, height + -height % MULTIPLE, width + -width % MULTIPLE), np.float32)
    for plane, colour, mean in zip(batch[0], cv2.split(scaled)[::-1], MEAN_BGR, strict=True):
        np.subtract(colour, mean, out=plane[:height, :width])
    return batch, size


def find_instances(heads: Sequence[Array], settings: Settings) -> Instances:
    """Best first, in resized pixels. There is no cap on their number."""
    levels = [
        _candidates(head[0], FINEST_STRIDE << level, settings.threshold) for level, head in enumerate(heads)
    ]
    found = Instances(*(np.concatenate(parts) for parts in zip(*levels, strict=True)))
    found = found[np.argsort(-found.scores, kind="stable")]
    return found[_survivors(found.boxes, settings.nms)]


def _candidates(head: Array, stride: int, threshold: float) -> tuple[Array, Array, Array]:
    text, centredness = (1 + np.tanh(head[:2] / 2)) / 2  # a sigmoid that can't overflow
    rows, columns = np.nonzero(text > threshold)
    centres = np.stack([columns, rows], axis=-1)[:, None] + np.float32(0.5)  # (K, 1, 2)
    offsets = head[2:, rows, columns].T.reshape(-1, 10, 2)
    boxes = stride * (centres + offsets[:, :2] * [[-1], [1]])
    return np.sqrt(text * centredness)[rows, columns], boxes, stride * (centres + offsets[:, 2:])


def _survivors(boxes: Array, limit: float) -> Array:
    """Greedy non-maximum suppression."""
    areas = (boxes[:, 1] - boxes[:, 0]).prod(axis=1)
    tree = shapely.STRtree(shapely.box(*boxes.reshape(-1, 4).T))
    alive = np.ones(len(boxes), bool)
    for index, (low, high) in enumerate(boxes):
        if alive[index]:
            near = tree.query(tree.geometries[index])
            near = near[near > index]
            common = (np.minimum(high, boxes[near, 1]) - np.maximum(low, boxes[near, 0])).prod(axis=1)
            alive[near[common > limit * (areas[index] + areas[near] - common)]] = False
    return alive
