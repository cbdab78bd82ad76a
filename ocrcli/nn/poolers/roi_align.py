"""RoIAlign (He et al. 2017): the mean of four bilinear samples in each bin of a box."""

import torch
from torch import Tensor
from torch.nn import functional as F

from ocrcli.nn.poolers.base import BoxPooler, sample, spread

RATIO = 2  # samples along each side of a bin


class RoiAlign(BoxPooler):
    def pool_boxes(self, features: Tensor, boxes: Tensor) -> Tensor:
        rows, columns = RATIO * self.height, RATIO * self.width
        across, down = ((torch.arange(count).to(boxes) + 0.5) / count for count in (columns, rows))
        x = spread(boxes[:, 0], boxes[:, 2], across.repeat(rows))
        y = spread(boxes[:, 1], boxes[:, 3], down.repeat_interleave(columns))
        samples = sample(features, torch.stack([x, y], dim=-1) - 0.5).transpose(0, 1)  # (K, C, rows*columns)
        return F.avg_pool2d(torch.unflatten(samples, 2, (rows, columns)), RATIO)
