"""Cutting a picture into windows."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrcli.geometry.tiles import spans

pytestmark = pytest.mark.fast


@given(st.integers(1, 500))
def test_spans_cover_a_length_once_and_keep_the_network_s_multiple(blocks):
    parts = spans(32 * blocks, 1074, 96, 32)
    assert [0, *(part.own_stop for part in parts)] == [*(part.own_start for part in parts), 32 * blocks]
    assert all(part.start <= part.own_start < part.own_stop <= part.stop for part in parts)
    assert all((part.stop - part.start) % 32 == 0 for part in parts)
