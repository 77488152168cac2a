"""Fitting the trait regressors to avatars, and saving them as plain arrays."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.svm import SVR

from resight.arrays import Flags, Floats
from resight.media.files import replacing
from resight.parallel import each
from resight.records import Progress
from resight.shape import estimates, network, svr
from resight.shape.context import upper_torso
from resight.shape.profile import row_profile
from resight.training.album import HELD_OUT
from resight.training.examples import Example
from resight.training.networks import fit_networks

_SUPPORT = 2600
_GAMMAS, _COSTS = (1 / 16, 1 / 4, 1), (1, 4)


def train(examples: Sequence[Example], seed: int, progress: Progress | None) -> dict[str, Floats]:
    """Fit the networks and the SVR, and calibrate both on avatars that they have not seen."""
    last = {example.segmented: example.avatar for example in examples}
    held = [example.avatar <= last[example.segmented] // HELD_OUT for example in examples]
    seen = [example for example, out in zip(examples, held, strict=True) if not out]
    unseen = [e for e, out in zip(examples, held, strict=True) if out and not e.stranger]
    cut = np.array([example.segmented for example in unseen])

    profiles = np.stack(each(row_profile, (example.cover for example in seen)))
    logs = _logs(seen)
    weights = {
        "centre": profiles.mean(axis=(0, 1), dtype=np.float64).astype(np.float32),
        "scale": profiles[:20_000].std(axis=(0, 1)) + 0.03,
        "mean": logs.mean(axis=0),
        "spread": logs.std(axis=0),
        "calibration": np.ones((2, logs.shape[1]), np.float32),
    }
    targets = (logs - weights["mean"]) / weights["spread"]
    weights |= fit_networks(profiles, seen, targets, weights, seed, progress)

    readings = network.read([example.cover for example in unseen], weights)
    weights["calibration"] = _rms((readings.logs - _logs(unseen)) / readings.spreads, cut)
    readings.spreads *= weights["calibration"][cut.astype(int)]
    readings.segmented = cut
    weights |= _fit_svr(seen, unseen, weights)

    by_svr = estimates.by_svr(
        readings, _outlines(unseen), svr.descriptors(weights["support"]), weights
    )
    for name, found in (("network", estimates.by_network(readings, weights)), ("svr", by_svr)):
        # A trait that is never measurable has no range, and never needs one.
        known = np.where(np.isnan(found.logs).all(axis=0), 0, found.logs)
        weights[f"{name}_percentiles"] = np.nanpercentile(known, np.arange(101), axis=0).astype(
            np.float32
        )
    return weights


def save(weights: dict[str, Floats], path: Path) -> None:
    """Write the weights whole or not at all, with the networks' matrices at half precision."""
    arrays = {k: v.astype(np.float16 if k[0] == "w" else np.float32) for k, v in weights.items()}
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def _fit_svr(
    seen: Sequence[Example], unseen: Sequence[Example], weights: network.Weights
) -> dict[str, Floats]:
    """Choose one C and gamma for all traits, so that they share one kernel."""

    def clear(examples: Sequence[Example]) -> list[Example]:
        return [
            e
            for e in examples
            if not (e.stranger or e.headless or e.sliced or e.side) and len(e.cover) >= 80
        ]

    # The largest exact mask of each avatar. As in the paper, none is from the side.
    frames = sorted(clear(seen), key=lambda e: (e.avatar, len(e.cover)))
    taught = list({e.avatar: e for e in frames if not e.segmented}.values())[:_SUPPORT]
    tried, outlines = clear(unseen), _outlines(taught)
    support = svr.descriptors(outlines)
    within, across = (
        svr.squared_distances(rows, support)
        for rows in (support, svr.descriptors(_outlines(tried)))
    )
    mean, spread = weights["mean"], weights["spread"]

    def fitted(gamma: float, cost: float) -> tuple[float, dict[str, Floats]]:
        duals, bias = np.zeros((len(taught), len(mean)), np.float32), mean.copy()
        for i, y in enumerate(((_logs(taught) - mean) / spread).T):
            model = SVR(kernel="precomputed", C=cost).fit(np.exp(-gamma * within), y)
            duals[model.support_, i] = model.dual_coef_[0] * spread[i]
            bias[i] += model.intercept_[0] * spread[i]
        errors = np.exp(-gamma * across) @ duals + bias - _logs(tried)
        spreads = _rms(errors, np.array([example.segmented for example in tried]))
        found = {
            "gamma": np.array(gamma, np.float32),
            "duals": duals,
            "bias": bias,
            "svr_spreads": spreads,
        }
        return float((spreads[0] / spread).mean()), found

    _, best = min((fitted(*pair) for pair in product(_GAMMAS, _COSTS)), key=lambda fit: fit[0])
    return {"support": outlines, **best}


def _logs(examples: Sequence[Example]) -> Floats:
    return np.asarray(np.log([example.traits for example in examples]), np.float32)


def _outlines(examples: Sequence[Example]) -> Floats:
    return np.stack([upper_torso(example.cover, example.shown) for example in examples])


def _rms(errors: Floats, segmented: Flags) -> Floats:
    """Give each trait's root mean square error in masks, and in crops."""
    return np.sqrt([np.square(errors[kind]).mean(axis=0) for kind in (~segmented, segmented)])
