"""Shortening descriptors, so that matching runs on a few int16 in place of many float32."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from resight.arrays import Floats
from resight.salience.correspondence import Patches

_STEPS = 20_000  # For the longest possible vector: int16 holds it, and int32 its squared distances.
_NEEDED = 0.015  # A variance that ranks among the first hundred components of real patches


@dataclass(frozen=True)
class Projection:
    """Principal components of patch descriptors.

    What the components miss of a patch still counts in its energy. Projected distances then
    estimate the true ones without bias, and a patch unlike any in the sample stays salient.
    """

    mean: Floats
    axes: Floats
    offset: Floats
    gains: Floats
    unit: float

    @classmethod
    def fit(
        cls, sample: Floats, needed: Floats, dimensions: int, longest: float, whitening: float = 0
    ) -> Self:
        """Learn from patches x depth.

        Args:
            sample: descriptors, without labels.
            needed: directions to keep even if the sample never varies along them.
            dimensions: how many components to keep; rounded up to an even number.
            longest: a bound on any descriptor's distance from the mean.
            whitening: the power of its variance by which a component is divided. At 0,
                distances are preserved; above it, rare differences count for more.
        """
        mean = sample.mean(axis=0)
        centred = sample - mean
        needed = needed / np.linalg.norm(needed, axis=1, keepdims=True)
        variances, axes = np.linalg.eigh(
            centred.T @ centred / len(sample) + _NEEDED * (needed.T @ needed)
        )
        count = min(dimensions + dimensions % 2, len(mean) // 2 * 2)
        variances, axes = variances[::-1][:count], axes[:, ::-1][:, :count]
        variances = np.maximum(variances, 1e-3)
        gains = variances**-whitening
        gains *= np.sqrt(variances.sum() / (variances * gains**2).sum())
        unit = longest * max(float(gains.max()), 1.0) / _STEPS
        return cls(mean, np.ascontiguousarray(axes), mean @ axes, gains, unit)

    def __call__(self, descriptors: Floats) -> Patches:
        """Project one picture's rows x columns x depth."""
        # Centring after the product saves a pass over the descriptors.
        flat = descriptors.reshape(-1, len(self.mean))
        projected = flat @ self.axes
        projected -= self.offset
        spread = np.vecdot(flat, flat) - 2 * (flat @ self.mean) + self.mean @ self.mean
        missed = np.maximum(spread - np.vecdot(projected, projected), 0)
        projected *= self.gains / np.float32(self.unit)
        values = np.rint(projected, out=projected)
        energy = np.vecdot(values, values) + missed / self.unit**2
        grid = (1, *descriptors.shape[:2])
        return Patches(
            values.astype(np.int16).reshape(*grid, -1),
            energy.astype(np.int32).reshape(grid),
            self.unit,
        )
