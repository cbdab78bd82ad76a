"""From the decoders' output to text."""

import numpy as np
import pytest

from ocrcli_abcnetv2.decoding import decode_ctc


def test_ctc_merges_runs_and_keeps_doubled_letters():
    columns = np.log(np.eye(4)[[[0, 0, 3, 0, 1, 1], [3] * 6]] * 0.9 + 0.025)
    first, second = decode_ctc(columns, "ab")
    assert (first.text, first.score, second.text) == ("aab", pytest.approx(0.925), "")
