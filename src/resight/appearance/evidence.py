"""Why two pictures match: the terms of Eq. 16, as patches and as words."""

import numpy as np
from numpy.typing import NDArray

from resight.arrays import Floats, Indices, Positions
from resight.records import PatchMatch
from resight.salience.encoded import Encoded
from resight.salience.grid import corners
from resight.salience.matcher import Matcher
from resight.salience.settings import Settings

_PARTS = ("head", "upper body", "legs and feet")
_PART_ENDS = (0.17, 0.52)  # As shares of the height
_PAIRS = 5


def evidence(
    matcher: Matcher, probe: Encoded, candidate: Encoded
) -> tuple[str, tuple[PatchMatch, ...]]:
    """Give the reason for one probe's match with one candidate, and its strongest patches."""
    settings, kept = matcher.settings, np.flatnonzero(matcher.keep)
    middles = (
        corners(settings)[0][kept // settings.grid[1]] + settings.patch / 2
    ) / settings.height
    names = np.take(_PARTS, np.searchsorted(_PART_ENDS, middles))
    return explained(*matcher.terms(probe, candidate), kept, names, settings)


def explained(
    terms: Floats, positions: Positions, kept: Indices, names: NDArray[np.str_], settings: Settings
) -> tuple[str, tuple[PatchMatch, ...]]:
    """Share a match out among the names of the kept patches, and pick the strongest pairs."""
    terms, positions = terms.ravel(), positions.ravel()
    shares = terms / max(float(terms.sum()), 1e-30)
    tops, lefts = corners(settings)
    origins = np.stack(np.meshgrid(lefts, tops), axis=-1).reshape(-1, 2)
    boxes = np.hstack([origins, origins + settings.patch]) / ([settings.width, settings.height] * 2)

    pairs: list[PatchMatch] = []
    free = np.ones(len(kept), bool)
    while free.any() and len(pairs) < _PAIRS:
        best = int(np.where(free, shares, -1).argmax())
        mine, theirs = boxes[kept[best]].tolist(), boxes[positions[best]].tolist()
        pairs.append(PatchMatch(tuple(mine), tuple(theirs), float(shares[best])))
        free &= abs(origins[kept] - origins[kept[best]]).max(axis=1) >= settings.patch

    totals = sorted(((shares[names == name].sum(), name) for name in set(names)), reverse=True)
    return ", ".join(f"{name} {share:.0%}" for share, name in totals if share >= 0.005), tuple(
        pairs
    )
