"""Salience as outlier detection (Eq. 1 and 4-11), and the KNN salience that it is compared with.

``distances`` is always pictures x patches x references, sorted along the last axis: each patch's
distance to its best match in each reference picture (Eq. 2).
"""

import numpy as np

from resight.arrays import Floats
from resight.salience.correspondence import Correspondence
from resight.salience.settings import Settings


def sorted_distances(found: Correspondence) -> Floats:
    """Arrange the matches in the reference pictures as this module's ``distances``."""
    distances = np.ascontiguousarray(found.squared_distance.transpose(2, 1, 0))
    distances.sort(axis=-1)
    np.sqrt(distances, out=distances)
    return distances


def distance_salience(distances: Floats, beta: float) -> Floats:
    """Average the middle ``beta`` of each patch's distances (Eq. 4)."""
    references = distances.shape[-1]
    count = max(1, round(beta * references))
    first = (references - count) // 2
    return np.asarray(distances[..., first : first + count].mean(axis=-1))


def outlier_threshold(distances: Floats, mu: float) -> Floats:
    """Place each picture's threshold between its least and greatest distance (Eq. 5-8)."""
    least, greatest = distances[..., 0].min(axis=-1), distances[..., -1].max(axis=-1)
    return np.asarray(mu * (greatest - least) + least)


def density_factor(distances: Floats, threshold: Floats) -> Floats:
    """Give the share of each patch's distances that do not exceed the threshold (Eq. 9-10)."""
    within = (distances <= threshold[:, None, None]).sum(axis=-1, dtype=np.int16)
    return np.asarray(within / np.float32(distances.shape[-1]))


def density_salience(factor: Floats, sigma: float) -> Floats:
    """Make a patch with few close neighbours the more salient (Eq. 11)."""
    return np.asarray(np.exp(factor * np.float32(-0.5 / sigma**2)))


def distance_and_density(distances: Floats, settings: Settings) -> Floats:
    """Stack the two halves of Eq. 1: unscaled distance salience, and density salience."""
    factor = density_factor(distances, outlier_threshold(distances, settings.mu))
    density = density_salience(factor, settings.density_sigma)
    return np.stack([distance_salience(distances, settings.beta), density])


def combined_salience(density: Floats, distance: Floats, alpha: float) -> Floats:
    """Mix density salience with distance salience that is scaled to [0, 1] (Eq. 1, 17 and 18)."""
    return np.float32(alpha) * density + np.float32(1 - alpha) * distance


def knn_salience(distances: Floats, share: float) -> Floats:
    """Take the k-th smallest distance, k being ``share`` of the references (Zhao et al.)."""
    return distances[..., max(1, round(share * distances.shape[-1])) - 1].copy()
