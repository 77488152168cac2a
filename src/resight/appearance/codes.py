"""Embeddings at four bits a number, and their rough products with one direction."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from resight.arrays import Floats
from resight.salience.simd import kernel

_RUN = 8  # So many bytes' products with weights of 8 bits fit in 16.


def encode(vectors: Floats) -> dict[str, NDArray[Any]]:
    """Cut each number's range among these vectors into 16 steps. A vector becomes a column."""
    padded = np.pad(vectors, ((0, 0), (0, -vectors.shape[1] % (2 * _RUN))))
    low = padded.min(axis=0)
    steps = np.maximum((padded.max(axis=0) - low) / 15, 1e-9)
    levels = ((padded - low) / steps + 0.5).astype(np.uint8)
    codes = np.ascontiguousarray((levels[:, ::2] | levels[:, 1::2] << 4).T)
    return {"codes": codes, "scale": np.stack([low, steps])}


def products(coded: Mapping[str, NDArray[Any]], direction: Floats) -> Floats:
    """Give each vector's product with a direction, to about a seventh of their spread."""
    return _products(coded["codes"], coded["scale"], direction)


@kernel
def _products(codes: NDArray[np.uint8], scale: Floats, direction: Floats) -> Floats:
    low, steps = scale[0, : len(direction)], scale[1, : len(direction)]
    unit = np.abs(direction * steps).max() / 127 + 1e-30
    weights = np.zeros(2 * len(codes), np.int16)
    weights[: len(direction)] = np.rint(direction * steps / unit)
    # Rounding the weights must not shift a whole block against the others.
    base = (direction * (low + 7.5 * steps)).sum() - 7.5 * unit * weights.sum()
    count = codes.shape[1]
    sums, run = np.zeros(count, np.int32), np.zeros(count, np.int16)
    for first in range(0, len(codes), _RUN):
        for row in range(first, first + _RUN, 2):
            a, b = codes[row], codes[row + 1]
            w, x, y, z = weights[2 * row : 2 * row + 4]
            for i in range(count):
                run[i] += w * (a[i] & 15) + x * (a[i] >> 4) + y * (b[i] & 15) + z * (b[i] >> 4)
        for i in range(count):
            sums[i] += run[i]
            run[i] = 0
    return sums.astype(np.float32) * np.float32(unit) + np.float32(base)
