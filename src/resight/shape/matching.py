"""Ranking silhouettes by their upper torsos' shape contexts."""

from collections.abc import Sequence

import numpy as np

from resight.arrays import Floats, Grey
from resight.parallel import in_slices
from resight.shape.context import matching_costs, shape_context, upper_torso

# A stride changes a figure's height in the picture by this much, and so moves its chest cut.
_STRIDES = (0.98, 0.99, 1, 1.01, 1.02)
_GUESSES = tuple(np.linspace(0.86, 1.14, 15))  # The height of a cut-off figure is an estimate.


def query_outlines(cover: Grey, shown: float) -> Floats:
    """Give a query's upper torso, cut at each of several depths."""
    return np.stack(
        [upper_torso(cover, shown * stride) for stride in (_STRIDES if shown == 1 else _GUESSES)]
    )


def shape_scores(queries: Sequence[Floats], others: Floats, shortlist: int) -> Floats:
    """Give each outline's score, from 0 to 1: one less its mean matching cost with the queries.

    Each is matched with that cut of a query whose points lie closest to its own. Only the
    ``shortlist`` closest are matched, or all if that is 0. The rest score below 0, in that order.
    """
    if not len(others):
        return np.empty(0, np.float32)
    distances = [_distances(cuts, others) for cuts in queries]
    chosen = np.transpose([table.argmin(axis=0) for table in distances])
    apart = np.mean([table.min(axis=0) for table in distances], axis=0)
    scores = -1 - apart
    near = np.flatnonzero(apart <= np.sort(apart)[: shortlist or None][-1])
    contexts = list(map(shape_context, queries))

    def match(part: slice) -> None:
        for i, other in zip(near[part], shape_context(others[near[part]]), strict=True):
            pairs = zip(contexts, chosen[i], strict=True)
            scores[i] = 1 - np.mean([matching_costs(cuts[cut], other) for cuts, cut in pairs])

    in_slices(match, len(near), 16)
    return np.asarray(scores)


def differences(queries: Sequence[Floats], outline: Floats) -> tuple[int, Floats, Floats]:
    """Give the query that best matches an outline, its points, and the cost of each."""
    cut = [cuts[_distances(cuts, outline[None]).argmin()] for cuts in queries]
    other, *contexts = shape_context(np.stack([outline, *cut]))
    costs = np.array([matching_costs(context, other) for context in contexts])
    best = int(costs.mean(axis=1).argmin())
    return best, cut[best], costs[best]


def worded(costs: Floats) -> str:
    """Name the parts of the outline that agree best and worst."""
    # From the end of the cut to the crown, one side's 20 points fall about so.
    side = (costs + costs[::-1])[: len(costs) // 2]
    means = [part.mean() for part in np.split(side, (6, 11, 14))]
    best, *_, worst = np.array(("upper arms", "shoulders", "neck", "head"))[np.argsort(means)]
    return f"{best} most alike, {worst} least"


def _distances(cuts: Floats, others: Floats) -> Floats:
    return np.array([np.square(others - cut).sum(axis=(1, 2)) for cut in cuts])
