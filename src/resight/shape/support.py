"""Which traits a view can support."""

import numpy as np
from numpy.typing import NDArray

from resight.arrays import Floats
from resight.shape.network import WHOLE
from resight.shape.traits import TRAITS

REASONS = (
    None,
    "no silhouette",
    "too few pixels",
    "not one upright person",
    "cut off",
    "seen from the side",
    "too uncertain",
)
FEWEST_PIXELS = 40

# The share of the height that must be in view, and the fewest pixels of height.
_NEEDS = {
    "neck": (0.3, 80),
    "chest": (0.42, FEWEST_PIXELS),
    "body": (WHOLE, FEWEST_PIXELS),
    "head_length": (0.3, 80),
    "head_width": (0.3, 80),
    "shoulders": (0.35, FEWEST_PIXELS),
    "waist": (0.52, FEWEST_PIXELS),
    "hips": (0.62, FEWEST_PIXELS),
    "legs": (WHOLE, 60),
    "arms": (0.65, 60),
}
_SHOWN, _PIXELS = np.array([_NEEDS[name] for name in TRAITS]).T
_OF_HEAD = np.isin(TRAITS, ("neck", "head_length", "head_width"))
_FROM_FRONT = np.isin(TRAITS, ("head_width", "shoulders"))
# An estimate this loose, and this near the mean, says no more than the population does.
_GUESS, _USUAL = 0.9, 0.5


def obstacles(
    readings: "np.recarray", offsets: Floats, spreads: Floats, *, sideways: bool
) -> NDArray[np.intp]:
    """Give readings x traits of indices into ``REASONS``: 0 where a trait can be measured.

    Each estimate's offset from the population's mean, and its spread, are in units of the
    population's spread. ``sideways`` says whether the regressor knows side views at all.
    """
    pixels, shown = readings.pixels[:, None], readings.shown[:, None]
    causes = [
        pixels == 0,
        (pixels < FEWEST_PIXELS) | (pixels < _PIXELS * shown),
        readings.stranger[:, None],
        (shown < _SHOWN) | readings.sliced[:, None] | (readings.headless[:, None] & _OF_HEAD),
        readings.side[:, None] & (_FROM_FRONT | (not sideways)),
        (spreads > _GUESS) & (abs(offsets) < _USUAL),
    ]
    return np.select(causes, range(1, len(REASONS)))
