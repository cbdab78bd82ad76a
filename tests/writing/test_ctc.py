"""Greedy CTC decoding."""

from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrcli.writing.ctc import best_path

pytestmark = pytest.mark.fast


@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from([0.4, 0.6, 0.9]))), st.integers(0, 2))
def test_each_run_gives_its_first_likeliest_frame_and_its_middle(frames, blank):
    classes, scores = np.array(frames).reshape(-1, 2).T
    runs = [list(run) for index, run in groupby(range(len(frames)), classes.__getitem__) if index != blank]
    peaks, middles = best_path(classes.astype(int), scores, blank)
    assert peaks.tolist() == [max(run, key=scores.__getitem__) for run in runs]
    assert middles.tolist() == [run[0] + len(run) / 2 for run in runs]
