"""A box around each blob of a DB probability map."""

import cv2
import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.engines import Engine, Normalisation
from ocrcli.plugin import Model, Weights
from ocrcli.results import Region

SIZE = 640


class Boxes(Model):
    view = SIZE  # the core tiles pages that are much larger

    def __init__(self, weights: Weights, engine: Engine) -> None:
        pixels = Normalisation(mean=(123.675, 116.28, 103.53), std=(58.395, 57.12, 57.375), bgr=True)
        self._network = engine.load(weights.file("inference.onnx"), pixels=pixels)
        self._threshold = weights.settings["threshold"]

    def detect(self, image: Pixels) -> list[Region]:
        height, width = image.shape[:2]
        size = [32 * max(round(side * SIZE / max(height, width) / 32), 1) for side in (width, height)]
        probability = self._network(cv2.resize(image, size)[None])[0][0, 0]
        probability = cv2.resize(probability, (width, height))
        mask = (probability > self._threshold).astype(np.uint8)
        regions = []
        for blob in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, w, h = cv2.boundingRect(blob)
            grow = min(w, h) / 2  # the map marks only the core of each line
            left, top, right, bottom = x - grow, y - grow, x + w + grow, y + h + grow
            score = float(probability[y : y + h, x : x + w].mean())
            regions.append(Region(((left, top), (right, top), (right, bottom), (left, bottom)), score))
        return regions
