"""What an evaluation returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from resight.arrays import Floats
from resight.evaluation.metrics import Accuracy, calibration_error

_RANKS = (1, 5, 10, 20)


@dataclass(frozen=True)
class Figures:
    """CMC at four ranks and mean average precision, in percent."""

    rank1: float
    rank5: float
    rank10: float
    rank20: float
    map: float


@dataclass(frozen=True)
class MethodResult(Figures):
    """One method's means over the trials.

    Attributes:
        method: its name.
        mask: the mask that it ran with.
        spread: each figure's standard deviation between trials.
        cmc: the mean curve, from rank 1 to 50.
        salience_seconds: the time that one trial spent on salience.
        seconds: the time that one trial took in all, once the pictures had been read.
        calibration_error: of the first match's probability; None for a method that gives none.
    """

    method: str
    mask: str
    spread: Figures
    cmc: tuple[float, ...]
    salience_seconds: float
    seconds: float
    calibration_error: float | None


@dataclass(frozen=True)
class Evaluation(Figures):
    """The first method's figures, every method's results, and how they were measured.

    Attributes:
        layout: the data set's layout.
        protocol: how it was split.
        trials: how many splits were run.
        queries: how many queries counted, summed over the trials.
        unmatched: how many more were left out because their person is not in the gallery.
        gallery: the mean number of pictures in a trial's gallery.
        methods: one result a method, in the order asked for.
        notes: what a reader of the figures should know.
    """

    layout: str
    protocol: str
    trials: int
    queries: int
    unmatched: int
    gallery: float
    methods: tuple[MethodResult, ...]
    notes: tuple[str, ...]


class Run(NamedTuple):
    """One trial of one method. ``outcomes`` are its ``first_matches``, if it has probabilities."""

    accuracy: Accuracy
    salience_seconds: float
    seconds: float
    outcomes: Floats | None


def summarise(name: str, mask: str, runs: Sequence[Run]) -> MethodResult:
    """Average a method's trials."""
    found, salience, seconds, _ = zip(*runs, strict=True)
    outcomes = [run.outcomes for run in runs if run.outcomes is not None and len(run.outcomes)]
    table = np.array([[*(a.cmc[rank - 1] for rank in _RANKS), a.map] for a in found])
    means, spread = table.mean(axis=0), table.std(axis=0, ddof=min(1, len(runs) - 1))
    return MethodResult(
        **vars(Figures(*means.tolist())),
        method=name,
        mask=mask,
        spread=Figures(*spread.tolist()),
        cmc=tuple(np.mean([a.cmc for a in found], axis=0).tolist()),
        salience_seconds=float(np.mean(salience)),
        seconds=float(np.mean(seconds)),
        calibration_error=calibration_error(np.vstack(outcomes)) if outcomes else None,
    )
