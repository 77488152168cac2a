"""Where a person is in each frame of a video."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from resight.people.boxes import Boxes, iou

POINT = np.dtype([("frame", "<i4"), ("time", "<f8"), ("box", "<f4", 4)])
"""A path is these, in order. Between two of them, a box moves evenly."""

Points = NDArray[Any]


def boxes_at(points: Points, frames: NDArray[Any]) -> Boxes:
    """Give a path's boxes in these frames."""
    return np.stack([np.interp(frames, points["frame"], side) for side in points["box"].T], axis=-1)


def every_frame(points: Points) -> Points:
    """Fill in a point for each frame between the first and the last."""
    frames = np.arange(points["frame"][0], points["frame"][-1] + 1)
    times = np.interp(frames, points["frame"], points["time"])
    return np.rec.fromarrays([frames, times, boxes_at(points, frames)], POINT)


def agreement(a: Points, b: Points) -> float:
    """Give two paths' usual IoU over the time that they share.

    That must be two seconds, or half of the shorter, as people who cross are alike for a moment.
    """
    first, last = max(a["time"][0], b["time"][0]), min(a["time"][-1], b["time"][-1])
    if last - first < min(2, *(np.ptp(side["time"]) / 2 for side in (a, b))):
        return 0
    frames = np.interp(np.linspace(first, last, 50), a["time"], a["frame"])
    return float(np.quantile(iou(boxes_at(a, frames), boxes_at(b, frames)), 0.4))


def united(a: Points, b: Points) -> Points:
    """Lengthen the first path by whatever the second has before and after it."""
    frames = b["frame"]
    return np.concatenate([b[frames < a["frame"][0]], a, b[frames > a["frame"][-1]]])
