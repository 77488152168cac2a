"""The colour features of SDALF (Farenzena et al., CVPR 2010), which eSDC adds to its score."""

from collections.abc import Sequence

import cv2
import numpy as np

from resight.arrays import Floats, Indices, Picture
from resight.salience.dlabsift import to_lab
from resight.salience.simd import kernel

_PARTS = ((0.16, 0.52), (0.52, 0.95))  # Torso and legs, as shares of the height
_HSV_BINS = (16, 16, 4)
_HEIGHT_SHARE = 0.4  # Of the distance by which regions are paired; colour has the rest


def weighted_hsv(picture: Picture) -> Floats:
    """Give the square roots of the torso's and the legs' HSV histograms, as one unit vector.

    A pixel counts for more the nearer it is to the vertical axis.
    """
    height, width, _ = picture.shape
    hsv = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2HSV_FULL), np.intp)
    nearness = np.exp(-0.5 * (np.linspace(-0.5, 0.5, width) / 0.18) ** 2)
    histograms = []
    for top, bottom in _PARTS:
        part = hsv[round(top * height) : round(bottom * height)]
        weights = np.tile(nearness, len(part))
        for channel, bins in enumerate(_HSV_BINS):
            histograms.append(
                np.bincount(part[..., channel].ravel() * bins // 256, weights, bins) / weights.sum()
            )
    return np.asarray(np.sqrt(np.concatenate(histograms) / len(histograms)), np.float32)


def hsv_distance(probes: Floats, others: Floats) -> Floats:
    """Give the Bhattacharyya distances between two stacks of ``weighted_hsv``, probes x others."""
    return np.asarray(np.sqrt(np.maximum(1 - probes @ others.T, 0)))


def stable_regions(picture: Picture) -> Floats:
    """Find the maximally stable colour regions near the vertical axis, as regions x 4.

    Each is its centre's share of the height, and its mean Lab colour over 100. The middle of the
    crop is always a region too, so that a flat picture has one.
    """
    height, width, _ = picture.shape
    lab = to_lab(picture) / 100
    middle = lab[:, :, width // 4 : width - width // 4].mean(axis=(1, 2))
    regions = [(0.5, *middle)]
    detector = cv2.MSER.create(
        min_area=15, max_area=height * width // 2, min_margin=0.003, edge_blur_size=3
    )
    for points in detector.detectRegions(picture)[0]:
        x, y = np.asarray(points).T
        if abs(x.mean() / width - 0.5) < 0.25:
            regions.append((y.mean() / height, *lab[:, y, x].mean(axis=1)))
    return np.array(regions, np.float32)


def region_distances(probes: Sequence[Floats], others: Sequence[Floats]) -> Floats:
    """Pair each probe region with its nearest in another picture, and average their gaps.

    Returns:
        2 x probes x others: the mean gap in height, and in colour.
    """
    gaps = np.zeros((2, len(probes), len(others)), np.float32)
    bounds = np.cumsum([0, *map(len, others)])
    theirs = np.concatenate(others).T.copy()
    scratch = np.empty((2, bounds[-1]), np.float32)
    for index, mine in enumerate(probes):
        _add_gaps(mine, theirs, bounds, *scratch, *gaps[:, index])
        gaps[:, index] /= len(mine)
    return gaps


@kernel
def _add_gaps(
    mine: Floats,
    theirs: Floats,
    bounds: Indices,
    height: Floats,
    colour: Floats,
    heights: Floats,
    colours: Floats,
) -> None:
    for i in range(len(mine)):
        y, light, a, b = mine[i, 0], mine[i, 1], mine[i, 2], mine[i, 3]
        for j in range(len(height)):
            dl, da, db = light - theirs[1, j], a - theirs[2, j], b - theirs[3, j]
            height[j] = abs(y - theirs[0, j])
            colour[j] = np.sqrt(dl * dl + da * da + db * db)
        for other in range(len(bounds) - 1):
            nearest, least = 0, np.inf
            for j in range(bounds[other], bounds[other + 1]):
                cost = _HEIGHT_SHARE * height[j] + (1 - _HEIGHT_SHARE) * colour[j]
                if cost < least:
                    nearest, least = j, cost
            heights[other] += height[nearest]
            colours[other] += colour[nearest]
