"""Straightening a band."""

import numpy as np
import pytest

from ocrcli.geometry.band import Band

pytestmark = pytest.mark.fast


def test_straightening_a_ring_makes_its_radius_the_rows():
    radius = np.hypot(*(np.mgrid[:400, :400] - 199.5))
    image = np.repeat(radius.clip(0, 255).astype(np.uint8)[..., None], 3, axis=2)
    angles = np.linspace(-4, 1, 49)
    band = Band.around(200 + 150 * np.column_stack([np.cos(angles), np.sin(angles)]), 48).smoothed(5)
    strip = band.straighten(image, 700, 48)[..., 0]
    np.testing.assert_allclose(
        strip, np.broadcast_to(np.arange(173, 125, -1)[:, None], strip.shape), atol=1.5
    )
