"""Ways to turn the features under a curved band into a rectangle of fixed size."""

from ocrcli.nn.poolers.base import Pooler
from ocrcli.nn.poolers.bezier_align import BezierAlign
from ocrcli.nn.poolers.precise_roi_pool import PreciseRoiPool
from ocrcli.nn.poolers.roi_align import RoiAlign
from ocrcli.nn.poolers.roi_pool import RoiPool

POOLERS: dict[str, type[Pooler]] = {
    "bezier_align": BezierAlign,
    "roi_align": RoiAlign,
    "roi_pool": RoiPool,
    "precise_roi_pool": PreciseRoiPool,
}

__all__ = ["POOLERS", "BezierAlign", "Pooler", "PreciseRoiPool", "RoiAlign", "RoiPool"]
