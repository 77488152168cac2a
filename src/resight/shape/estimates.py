"""Traits with their uncertainties, by either regressor."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from resight.arrays import Flags, Floats
from resight.records import Trait
from resight.shape import svr
from resight.shape.network import Weights
from resight.shape.support import REASONS, obstacles
from resight.shape.traits import TRAITS


@dataclass(frozen=True)
class Estimates:
    """People x traits of what was measured.

    Attributes:
        logs: the logarithm of each trait; NaN where it cannot be measured.
        spreads: the standard deviation of that.
        reasons: why it cannot, as an index into ``REASONS``.
        weak: whether an estimate leaves open more than half of the population's variance.
    """

    logs: Floats
    spreads: Floats
    reasons: NDArray[np.intp]
    weak: Flags

    def traits(self, person: int) -> dict[str, Trait]:
        """Give one person's traits by name."""
        values = np.exp(self.logs[person])
        columns = values.tolist(), (values * self.spreads[person]).tolist(), self.reasons[person]
        return {
            name: Trait(None, None, REASONS[why]) if why else Trait(value, spread, None)
            for name, value, spread, why in zip(TRAITS, *columns, strict=True)
        }


def by_network(readings: "np.recarray", weights: Weights) -> Estimates:
    """Keep those of the networks' traits that each view supports."""
    offsets = (readings.logs - weights["mean"]) / weights["spread"]
    reasons = obstacles(readings, offsets, readings.spreads / weights["spread"], sideways=True)
    return _kept(readings.logs, readings.spreads, reasons, weights)


def by_svr(
    readings: "np.recarray", outlines: Floats, support: Floats, weights: Weights
) -> Estimates:
    """Regress the traits from upper torsos. The network's readings only say what each view is."""
    gamma = float(weights["gamma"])
    logs = svr.predict(outlines, support, gamma, weights["duals"], weights["bias"])
    # It has one uncertainty for each trait in masks, and one in crops, whatever the view.
    spreads = weights["svr_spreads"][readings.segmented.astype(int)]
    reasons = obstacles(readings, np.zeros_like(logs), spreads / weights["spread"], sideways=False)
    return _kept(logs, spreads, reasons, weights)


def _kept(logs: Floats, spreads: Floats, reasons: NDArray[np.intp], weights: Weights) -> Estimates:
    weak = np.square(spreads / weights["spread"]) > 0.5
    return Estimates(np.where(reasons, np.nan, logs), spreads, reasons, weak)
