"""Why two pictures match: the terms of Eq. 16, as patches and as words."""

import numpy as np

from resight.records import PatchMatch
from resight.salience.encoded import Encoded
from resight.salience.grid import corners
from resight.salience.matcher import Matcher

_PARTS = ("head", "upper body", "legs and feet")
_PART_ENDS = (0.17, 0.52)  # As shares of the height
_PAIRS = 5


def evidence(
    matcher: Matcher, probe: Encoded, candidate: Encoded
) -> tuple[str, tuple[PatchMatch, ...]]:
    """Give the reason for one probe's match with one candidate, and its strongest patches."""
    settings = matcher.settings
    terms, positions = (array.ravel() for array in matcher.terms(probe, candidate))
    shares = terms / max(float(terms.sum()), 1e-30)
    tops, lefts = corners(settings)
    origins = np.stack(np.meshgrid(lefts, tops), axis=-1).reshape(-1, 2)
    boxes = np.hstack([origins, origins + settings.patch]) / ([settings.width, settings.height] * 2)
    kept = np.flatnonzero(matcher.keep)

    pairs: list[PatchMatch] = []
    free = np.ones(len(kept), bool)
    while free.any() and len(pairs) < _PAIRS:
        best = int(np.where(free, shares, -1).argmax())
        mine, theirs = boxes[kept[best]].tolist(), boxes[positions[best]].tolist()
        pairs.append(PatchMatch(tuple(mine), tuple(theirs), float(shares[best])))
        free &= abs(origins[kept] - origins[kept[best]]).max(axis=1) >= settings.patch

    part = np.searchsorted(_PART_ENDS, boxes[kept][:, [1, 3]].mean(axis=1))
    totals = np.bincount(part, shares, len(_PARTS))
    reason = ", ".join(
        f"{_PARTS[i]} {totals[i]:.0%}" for i in np.argsort(-totals) if totals[i] >= 0.005
    )
    return reason, tuple(pairs)
