"""RoIPool (Girshick 2015): the maximum of each bin, with box and bins snapped to whole cells."""

import torch
from torch import Tensor

from ocrcli.nn.poolers.base import BoxPooler


class RoiPool(BoxPooler):
    def pool_boxes(self, features: Tensor, boxes: Tensor) -> Tensor:
        channels, height, width = features.shape[1:]
        cells = (boxes + 0.5).floor()
        rows, has_rows = _bins(cells[:, 1], cells[:, 3], self.height, height)  # (K, H, S)
        columns, has_columns = _bins(cells[:, 0], cells[:, 2], self.width, width)  # (K, W, T)
        places = rows[:, :, None, :, None] * width + columns[:, None, :, None, :]  # (K, H, W, S, T)
        values = features.reshape(channels, -1).T.index_select(0, places.flatten())
        best = values.reshape(boxes.shape[0], self.height, self.width, -1, channels).amax(dim=3)
        return best.permute(0, 3, 1, 2) * (has_rows[:, None, :, None] & has_columns[:, None, None, :])


def _bins(first: Tensor, last: Tensor, count: int, size: int) -> tuple[Tensor, Tensor]:
    """Each bin's cells, with its last one repeated to fill the row, and whether it has any on the map."""
    edges = torch.arange(count + 1).to(first) * (last - first + 1).clamp(min=1)[:, None] / count
    start = (first[:, None] + edges[:, :-1].floor()).clamp(0, size)
    stop = (first[:, None] + edges[:, 1:].ceil()).clamp(0, size)
    widest = (stop - start).amax(dim=(0, 1)).long().clamp(min=1).item()
    torch._check(widest >= 1)  # type: ignore[no-untyped-call]  # the exporter can't know it
    cells = torch.minimum(start[..., None] + torch.arange(widest, device=first.device), stop[..., None] - 1)
    return cells.clamp(min=0).long(), stop - start >= 1
