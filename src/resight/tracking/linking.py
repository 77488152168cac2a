"""How unlikely it is that one piece of a track goes on as another."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from resight.people.boxes import Boxes
from resight.tracking.tracks import End

LONGEST_GAP = 8.0
"""The most seconds for which somebody may be hidden."""

C = dict(
    base=0.12,
    drift=0.2,
    unsure=0.5,
    motion=1.5,
    trail=2.0,
    colour=18.0,
    size=4.0,
    gap=0.9,
    edge=3.0,
    back=2.0,
    turn=0.5,
    overall=0.5,
    cap=0.6,
    vert=1.5,
    near=1.5,
)


def costs(ends: Sequence[End], starts: Sequence[End]) -> Boxes:
    """Weigh motion, size and colours for ends x starts. Distances are in the people's heights."""
    if not (ends and starts):
        return np.empty((len(ends), len(starts)))

    def both(name: str) -> tuple[Any, Any]:
        a, b = (np.array([getattr(one, name) for one in side]) for side in (ends, starts))
        return a[:, None], b[None]

    times, heights, places, speeds = map(both, ("time", "height", "place", "speed"))
    gap, tall = (times[1] - times[0]).clip(0), (heights[0] + heights[1]) / 2
    adjacent = both("beyond")[0] == both("number")[1]
    sure = [side + 1e-3 for side in both("certainty")]
    speed = (sure[0][..., None] * speeds[0] + sure[1][..., None] * speeds[1]) / np.add(*sure)[
        ..., None
    ]
    miss = _length((places[1] - places[0] - speed * gap[..., None]) * (1, C["vert"])) / tall
    doubt = C["base"] + gap * (C["drift"] + C["unsure"] * (1 - np.maximum(*sure)))
    total = C["motion"] * np.log1p((miss / doubt) ** 2) + C["gap"] * np.log(doubt / 0.3)
    total += C["turn"] * sure[0] * sure[1] * _length(speeds[0] - speeds[1]) / tall * 2 / (1 + gap)
    total += C["size"] * abs(np.log(heights[0] / heights[1]))
    for name, share in (("colours", 1 - C["overall"]), ("overall", C["overall"])):
        before, after = both(name)
        total += C["colour"] * share * (1 - before[:, 0] @ after[0].T)
    # Whoever reaches the frame's edge has probably left.
    total += C["edge"] * ~adjacent * np.add(*both("at_edge"), dtype=float)
    # So has somebody who vanishes with nobody near, unless they come out going the same way.
    pace = _length(speeds[0]) * _length(speeds[1]) + (0.2 * tall) ** 2
    turned = (-(speeds[0] * speeds[1]).sum(axis=-1) / pace).clip(0)
    total += C["back"] * ~adjacent * turned * (0.3 + np.add(*both("alone"), dtype=float))
    for row, column in zip(*np.nonzero(adjacent), strict=True):
        if (forward := ends[row].trail) and (back := starts[column].trail):
            apart = _length(forward.places - back.places[::-1]) / tall[row, column]
            misses = np.minimum([apart[0], apart[-1], apart.min()], C["cap"])
            total[row, column] += C["trail"] * (misses.sum() - C["near"] * C["cap"])
    return np.where((gap > 0) & ((gap <= LONGEST_GAP) | adjacent), total, np.inf)


def _length(vectors: Boxes) -> Boxes:
    return np.asarray(np.hypot(vectors[..., 0], vectors[..., 1]))
