"""The paper's regressor: support vectors with a radial kernel, on shape context (Eq. 5 and 7)."""

import numpy as np

from resight.arrays import Floats
from resight.parallel import in_slices
from resight.shape.context import ANGLES, POINTS, RADII, shape_context

LENGTH = POINTS * RADII * ANGLES


def descriptors(outlines: Floats) -> Floats:
    """Give outlines x 2,400: each one's shape contexts, end to end."""
    parts = in_slices(lambda part: shape_context(outlines[part]), len(outlines), 16)
    return np.concatenate(parts).reshape(-1, LENGTH)


def squared_distances(rows: Floats, columns: Floats) -> Floats:
    """Give the squared distance between each pair of descriptors."""
    lengths = [np.einsum("ij,ij->i", side, side) for side in (rows, columns)]
    return np.asarray(lengths[0][:, None] + lengths[1] - 2 * rows @ columns.T).clip(0)


def predict(outlines: Floats, support: Floats, gamma: float, duals: Floats, bias: Floats) -> Floats:
    """Eq. 5, for all traits at once: ``duals`` is support vectors x traits."""
    found = np.empty((len(outlines), len(bias)), np.float32)
    for first in range(0, len(outlines), 1024):
        distances = squared_distances(descriptors(outlines[first : first + 1024]), support)
        found[first : first + 1024] = np.exp(-gamma * distances) @ duals + bias
    return found
