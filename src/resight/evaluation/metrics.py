"""CMC and mean average precision."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from resight.arrays import Flags, Floats


@dataclass(frozen=True)
class Accuracy:
    """One trial's figures.

    Attributes:
        cmc: the percentage of queries with a true match at rank 1, 2, ... or better.
        map: mean average precision, in percent.
        queries: how many queries count.
    """

    cmc: NDArray[np.float64]
    map: float
    queries: int


def accuracy(
    scores: NDArray[np.floating], same: NDArray[np.bool_], ignored: NDArray[np.bool_], ranks: int
) -> Accuracy:
    """Measure a ranking. A true match comes after every wrong one with the same score.

    Args:
        scores: queries x gallery; higher is more alike.
        same: where both show the same person.
        ignored: the pairs to leave out. A query left with no true match is left out too, and at
            least one must remain.
        ranks: the length of the CMC curve, which stays at 100 past the end of the gallery.
    """
    firsts, precisions = [], []
    for row, true, skip in zip(scores, same, ignored, strict=True):
        right = np.sort(-row[true & ~skip])
        if len(right):
            found = np.arange(1, len(right) + 1)
            places = found + np.sort(-row[~true & ~skip]).searchsorted(right, side="right")
            firsts.append(places[0])
            precisions.append((found / places).mean())
    cmc = 100 * (np.array(firsts)[:, None] <= np.arange(1, ranks + 1)).mean(axis=0)
    return Accuracy(cmc, 100 * float(np.mean(precisions)), len(firsts))


def first_matches(scores: Floats, same: Flags, itself: Flags, probabilities: Floats) -> Floats:
    """Give rows of a first match's probability and whether it shows the query's person.

    A match on the query's own camera counts here, as its probability claims no more. The query's
    own picture does not.
    """
    firsts = np.arange(len(scores)), scores.argmax(axis=1)
    return np.asarray(np.stack([probabilities, same[firsts]], axis=1)[~itself[firsts]])


def calibration_error(outcomes: Floats) -> float:
    """Give the mean gap between probability and truth, in ten bins of probability."""
    bins = (10 * outcomes[:, 0]).astype(int).clip(max=9)
    return float(abs(np.bincount(bins, outcomes[:, 0] - outcomes[:, 1])).sum() / len(outcomes))
