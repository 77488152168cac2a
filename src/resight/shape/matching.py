"""Ranking silhouettes by their upper torsos' shape contexts."""

import numpy as np

from resight.arrays import Floats
from resight.parallel import in_slices
from resight.shape.context import matching_costs, shape_context


def shape_scores(queries: Floats, others: Floats, shortlist: int) -> Floats:
    """Give each outline's score, from 0 to 1: one less its mean matching cost with the queries.

    Only the ``shortlist`` whose points lie closest are matched, or all if that is 0. The rest
    score below 0, in order of that distance.
    """
    if not len(others):
        return np.empty(0, np.float32)
    apart = np.square(others - queries.mean(axis=0)).sum(axis=(1, 2))
    scores = -1 - apart
    near = np.flatnonzero(apart <= np.sort(apart)[: shortlist or None][-1])
    contexts = shape_context(queries)

    def match(part: slice) -> None:
        for i, other in zip(near[part], shape_context(others[near[part]]), strict=True):
            scores[i] = 1 - np.mean([matching_costs(context, other) for context in contexts])

    in_slices(match, len(near), 16)
    return np.asarray(scores)


def differences(queries: Floats, outline: Floats) -> tuple[int, Floats]:
    """Give the query that is closest to an outline, and the cost of each of its points."""
    other, *contexts = shape_context(np.concatenate([outline[None], queries]))
    costs = np.array([matching_costs(context, other) for context in contexts])
    closest = int(costs.mean(axis=1).argmin())
    return closest, costs[closest]


def worded(costs: Floats) -> str:
    """Name the parts of the outline that agree best and worst."""
    # From the end of the cut to the crown, one side's 20 points fall about so.
    side = (costs + costs[::-1])[: len(costs) // 2]
    means = [part.mean() for part in np.split(side, (6, 11, 14))]
    best, *_, worst = np.array(("upper arms", "shoulders", "neck", "head"))[np.argsort(means)]
    return f"{best} most alike, {worst} least"
