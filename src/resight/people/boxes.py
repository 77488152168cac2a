"""Arithmetic on boxes: left, top, right and bottom, along the last axis."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.floating[Any]]


def sizes(boxes: Boxes) -> Boxes:
    """Give widths and heights."""
    return boxes[..., 2:4] - boxes[..., :2]


def centres(boxes: Boxes) -> Boxes:
    """Give the middles."""
    return (boxes[..., :2] + boxes[..., 2:4]) / 2


def around(middles: Boxes, extents: Boxes) -> Boxes:
    """Give the boxes that have these middles, widths and heights."""
    return np.concatenate([middles - extents / 2, middles + extents / 2], axis=-1)


def areas(boxes: Boxes) -> Boxes:
    """Give the areas."""
    return np.asarray(sizes(boxes).prod(axis=-1))


def shared(a: Boxes, b: Boxes) -> Boxes:
    """Give the area that boxes have in common. They broadcast."""
    extents = np.minimum(a[..., 2:4], b[..., 2:4]) - np.maximum(a[..., :2], b[..., :2])
    return np.asarray(extents.clip(0).prod(axis=-1))


def iou(a: Boxes, b: Boxes) -> Boxes:
    """Give the common area over the joint one."""
    common = shared(a, b)
    return common / (areas(a) + areas(b) - common + 1e-9)


def inside(a: Boxes, b: Boxes) -> Boxes:
    """Give the share of the first that lies in the second."""
    return shared(a, b) / (areas(a) + 1e-9)


def region(box: Boxes) -> tuple[slice, slice]:
    """Give the rows and columns of the pixels that a box touches."""
    left, top, right, bottom = np.maximum(box[:4], 0).tolist()
    return np.s_[int(top) : int(bottom + 0.999), int(left) : int(right + 0.999)]
