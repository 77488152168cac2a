"""The peer: dLabSift and patch matching in vectorised NumPy and SciPy, with no compiled kernel."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from resight.salience.dlabsift import FLAT, to_lab
from resight.salience.grid import corners, prepare


def dlabsift(picture, s):
    lab = to_lab(prepare(picture, s))
    parts = [_histograms(lab, scale, s) for scale in s.scales]
    return np.concatenate([*parts, _sift(lab, s)], axis=-1)


def nearest(probes, others):
    """Give the squared distance from each probe patch to the nearest in its row of each other."""
    count, rows, columns, depth = probes.shape
    found = np.empty((rows, len(others), count * columns), np.float32)
    for row in range(rows):
        mine, theirs = (side[:, row].reshape(-1, depth) for side in (probes, others))
        gains = theirs @ mine.T - np.vecdot(theirs, theirs)[:, None] / 2
        found[row] = np.vecdot(mine, mine) - 2 * gains.reshape(len(others), columns, -1).max(axis=1)
    return found


def _unit(vectors, floor=0):
    return vectors / np.sqrt(np.vecdot(vectors, vectors) + floor)[..., None]


def _histograms(lab, scale, s):
    sigma, side = s.colour_blur / scale, round(s.patch * scale)
    blurred = ndimage.gaussian_filter(lab, sigma, mode="nearest", axes=(1, 2))
    ys, xs = (((np.arange(m := round(n * scale)) + 0.5) * n / m).astype(int) for n in lab.shape[1:])
    low, span = np.float32([[0, -128, -128], [100, 256, 256]])[..., None, None]
    bins = ((blurred[:, ys][..., xs] - low) * s.bins / span).astype(int).clip(0, s.bins - 1)
    tops, lefts = (
        np.minimum((first * scale).round().astype(int), length - side)
        for first, length in zip(corners(s), bins.shape[1:], strict=True)
    )
    windows = sliding_window_view(bins, (side, side), axis=(1, 2))[:, tops[:, None], lefts]
    windows = windows.transpose(1, 2, 0, 3, 4).reshape(-1, side * side)
    slots = windows + s.bins * np.arange(len(windows))[:, None]
    counts = np.bincount(slots.ravel(), minlength=len(windows) * s.bins).astype(np.float32)
    return _unit(np.minimum(_unit(counts.reshape(-1, s.bins)), s.clip)).reshape(*s.grid, -1)


def _sift(lab, s):
    down, across = (
        ndimage.gaussian_filter(
            lab, s.gradient_sigma, order, mode="nearest", truncate=3, axes=(1, 2)
        )
        for order in ((1, 0), (0, 1))
    )
    angles = (2 * np.pi * np.arange(s.orientations) / s.orientations).astype(np.float32)
    cosine = np.cos(np.arctan2(down, across)[..., None] - angles)
    energy = np.maximum(cosine, 0) ** s.sharpness * np.hypot(down, across)[..., None]
    tops, lefts = corners(s)
    windows = sliding_window_view(energy, (s.patch, s.patch), axis=(1, 2))[:, tops[:, None], lefts]
    centres = np.arange(s.cells)[:, None] + 0.5
    pooling = np.maximum(1 - abs((np.arange(s.patch) + 0.5) * s.cells / s.patch - centres), 0)
    pooling = pooling.astype(np.float32)
    cells = np.einsum("cmnoyx,iy,jx->mncijo", windows, pooling, pooling, optimize=True)
    return _unit(cells.reshape(*s.grid, 3, -1), FLAT).reshape(*s.grid, -1)
