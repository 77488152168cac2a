"""Fitting the trait regressors to avatars, and saving them as plain arrays."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.svm import SVR

from resight.arrays import Floats
from resight.parallel import each
from resight.records import Progress
from resight.shape import estimates, network, svr
from resight.shape.context import upper_torso
from resight.shape.profile import row_profile
from resight.training.examples import Example
from resight.training.networks import fit_networks

_HELD_OUT = 1000  # Avatars
_SUPPORT = 2000
_GAMMAS, _COSTS = (1 / 16, 1 / 4, 1), (1, 4)


def train(examples: Sequence[Example], seed: int, progress: Progress | None) -> dict[str, Floats]:
    """Fit the networks and the SVR, and calibrate both on avatars that they have not seen."""
    held = min(_HELD_OUT, (examples[-1].avatar + 1) // 4)
    seen = [example for example in examples if example.avatar >= held]
    unseen = [example for example in examples if example.avatar < held and not example.stranger]

    profiles = np.stack(each(row_profile, (example.cover for example in seen)))
    logs = _logs(seen)
    weights = {
        "centre": profiles.mean(axis=(0, 1), dtype=np.float64).astype(np.float32),
        "scale": profiles[:20_000].std(axis=(0, 1)) + 0.03,
        "mean": logs.mean(axis=0),
        "spread": logs.std(axis=0),
        "calibration": np.ones(logs.shape[1], np.float32),
    }
    targets = (logs - weights["mean"]) / weights["spread"]
    weights |= fit_networks(profiles, seen, targets, weights, seed, progress)

    covers = [example.cover for example in unseen]
    readings = network.read(covers, weights)
    weights["calibration"] = _rms((readings.logs - _logs(unseen)) / readings.spreads)
    readings = network.read(covers, weights)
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
    partial = path.with_name(path.name + ".partial")
    with partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
    partial.replace(path)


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

    # One frame of each avatar. As in the paper, none is from the side.
    taught = list({e.avatar: e for e in clear(seen)}.values())[:_SUPPORT]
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
        spreads = _rms(errors)
        found = {
            "gamma": np.array(gamma, np.float32),
            "duals": duals,
            "bias": bias,
            "svr_spreads": spreads,
        }
        return float((spreads / spread).mean()), found

    _, best = min((fitted(*pair) for pair in product(_GAMMAS, _COSTS)), key=lambda fit: fit[0])
    return {"support": outlines, **best}


def _logs(examples: Sequence[Example]) -> Floats:
    return np.asarray(np.log([example.traits for example in examples]), np.float32)


def _outlines(examples: Sequence[Example]) -> Floats:
    return np.stack([upper_torso(example.cover, example.shown) for example in examples])


def _rms(errors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.square(errors).mean(axis=0)))
