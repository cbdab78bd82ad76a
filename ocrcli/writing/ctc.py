"""Greedy CTC decoding (Graves et al. 2006): each run of frames with the same best class is one character."""

import numpy as np

from ocrcli.arrays import Array


def runs_of(classes: Array) -> tuple[Array, Array]:
    """The frames at which each run of one class starts and stops."""
    padded = np.concatenate([[-1], classes, [-1]])
    edges = np.flatnonzero(padded[1:] != padded[:-1])
    return edges[:-1], edges[1:]


def best_path(classes: Array, scores: Array, blank: int = 0) -> tuple[Array, Array]:
    """Each character's likeliest frame, and the middle of its run, from each frame's best class and score."""
    starts, stops = runs_of(classes)
    by_run_and_score = np.lexsort((-scores, np.repeat(starts, stops - starts)))
    written = classes[starts] != blank
    return by_run_and_score[starts[written]], (starts + stops)[written] / 2
