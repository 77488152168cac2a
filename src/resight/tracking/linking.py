"""How unlikely it is that one piece of a track goes on as another."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from resight.people.boxes import Boxes
from resight.tracking.tracks import End

LONGEST_GAP = 8.0
"""The most seconds for which somebody may be hidden."""


def costs(ends: Sequence[End], starts: Sequence[End]) -> Boxes:
    """Weigh motion, size and colours for ends x starts. Distances are in the people's heights.

    The weights were searched for together, on the clips of ``benchmarks/video.py``.
    """
    if not (ends and starts):
        return np.empty((len(ends), len(starts)))

    def both(name: str) -> tuple[Any, Any]:
        a, b = (np.array([getattr(one, name) for one in side]) for side in (ends, starts))
        return a[:, None], b[None]

    times, heights, places = map(both, ("time", "height", "place"))
    gap, tall = (times[1] - times[0]).clip(0), (heights[0] + heights[1]) / 2
    before, after = (speed / tall[..., None] for speed in both("speed"))
    sure = [side + 1e-3 for side in both("certainty")]
    speed = before + (sure[1] / np.add(*sure))[..., None] * (after - before)
    move = (places[1] - places[0]) / tall[..., None]
    miss = _length((move - speed * gap[..., None]) * (1, 1.4))  # The ground is seen at a slant.
    doubt = 0.15 + gap * (0.15 + 0.6 * (1 - np.maximum(*sure)))
    total = 1.4 * np.log1p((miss / doubt) ** 2) + np.log(doubt / 0.3)
    total += 0.9 * np.multiply(*sure) * _length(after - before) / (1 + gap)
    total += 4.5 * abs(np.log(np.divide(*heights)))
    for first, second in map(both, ("colours", "overall")):
        total += 9 * (1 - first[:, 0] @ second[0].T)

    # Whoever reaches the frame's edge has probably left. So has somebody who vanishes with nobody
    # near, unless they come out going the same way.
    turned = (-np.vecdot(before, after) / (_length(before) * _length(after) + 0.04)).clip(0)
    at_edge, alone = (np.add(*both(name), dtype=float) for name in ("at_edge", "alone"))
    adjacent = both("beyond")[0] == both("number")[1]
    total += ~adjacent * (3 * at_edge + 2 * turned * (0.3 + alone))
    for row, column in zip(*np.nonzero(adjacent), strict=True):
        if (forward := ends[row].trail) and (back := starts[column].trail):
            apart = _length(forward.places - back.places[::-1]) / tall[row, column]
            total[row, column] += 3.5 * (
                np.minimum([*apart[[0, -1]], apart.min()], 0.5).sum() - 0.75
            )
    return np.where((gap > 0) & ((gap <= LONGEST_GAP) | adjacent), total, np.inf)


def _length(vectors: Boxes) -> Boxes:
    return np.asarray(np.hypot(vectors[..., 0], vectors[..., 1]))
