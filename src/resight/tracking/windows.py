"""Choosing the parts of a frame to show the detector, and their scales."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from resight.people.boxes import Boxes, areas, around, centres, sizes
from resight.people.detector import LEAST, LEAST_SIDE, least_scale, most_scale
from resight.tracking.change import enclosing

_LARGEST = 2.0  # Enlarging further shows nothing more.


@dataclass(frozen=True)
class Window:
    """A part of a frame, in whole pixels, and the scale to show it at."""

    box: Boxes
    scale: float

    @property
    def cost(self) -> float:
        """The pixels that the detector has to look at."""
        return float(areas(self.box) * self.scale**2)


def cover(boxes: Boxes, scales: Boxes, size: tuple[int, int]) -> list[Window]:
    """Cover boxes cheaply, each at its scale or more. Two share a window if that costs no more."""
    needs = [(box, float(scale)) for box, scale in zip(boxes, scales, strict=True)]
    needs.sort(key=lambda need: -need[1])

    def merged(a: tuple[Boxes, float], b: tuple[Boxes, float]) -> tuple[Boxes, float]:
        return enclosing(np.stack([a[0], b[0]])), max(a[1], b[1])

    def saving(a: tuple[Boxes, float], b: tuple[Boxes, float]) -> float:
        apart = sum(_window(*need, size).cost for need in (a, b))
        box, scale = merged(a, b)
        return 1.1 * apart - max(_window(box, scale, size).cost, float(areas(box)) * scale**2)

    groups: list[tuple[Boxes, float]] = []
    for need in needs:
        savings = [saving(group, need) for group in groups]
        if max(savings, default=-1) >= 0:
            need = merged(groups.pop(int(np.argmax(savings))), need)
        groups.append(need)
    while pairs := [
        (i, j) for i, j in combinations(range(len(groups)), 2) if saving(groups[i], groups[j]) >= 0
    ]:
        i, j = pairs[0]
        groups[i] = merged(groups[i], groups.pop(j))
    return [_window(*group, size) for group in groups]


def _window(box: Boxes, scale: float, size: tuple[int, int]) -> Window:
    """Grow a box until the detector has enough to look at, and keep it inside the frame."""
    frame = np.array(size, float)
    box = box.clip(0, np.tile(frame, 2))
    extent = np.maximum(sizes(box), 1)
    scale = max(min(scale, _LARGEST, most_scale(*extent)), least_scale(*frame))
    extent = np.minimum(np.maximum(extent, LEAST_SIDE / scale), frame)
    for side in (0, 1):
        extent[side] = min(max(extent[side], LEAST / scale**2 / extent[1 - side]), frame[side])
    middle = centres(box).clip(extent / 2, frame - extent / 2)
    return Window(around(middle, extent).round(), min(scale, most_scale(*extent)))
