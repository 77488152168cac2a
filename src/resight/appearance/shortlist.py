"""A small colour signature for each picture, which picks the candidates worth matching."""

import cv2
import numpy as np
from numpy.typing import NDArray

from resight.appearance.colour import is_grey, remove_cast, tint, to_grey
from resight.arrays import Picture, resize
from resight.salience.grid import prepare
from resight.salience.settings import Settings

VERSION = "stripes-1"
"""Stored beside each signature. Change it with anything that changes a signature or a tint."""

_SIZE = Settings(height=64, width=24)
_STRIPES, _BINS = 8, 12
_SPANS = np.array([[0, 256], [80, 176], [80, 176]])  # Of OpenCV's 8-bit L, a and b
_OFFSETS = (np.arange(_SIZE.height) * _STRIPES // _SIZE.height * _BINS)[:, None]
_NEARNESS = np.tile(np.exp(-0.5 * (np.linspace(-0.5, 0.5, _SIZE.width) / 0.18) ** 2), _SIZE.height)

_LIGHTNESS = _STRIPES * _BINS

LENGTH = 3 * _LIGHTNESS


def signature(picture: Picture) -> NDArray[np.uint8]:
    """Give the square roots of Lab histograms in horizontal stripes, lightness first.

    The picture's own tint is taken out, so that a signature depends on no camera. A picture
    with no colours has zeros after its lightness.
    """
    small, grey = resize(picture, _SIZE.height, _SIZE.width), is_grey(picture)
    small = to_grey(small) if grey else remove_cast(small, tint(small))
    lab = cv2.cvtColor(prepare(small, _SIZE), cv2.COLOR_RGB2LAB)
    place = ((lab - _SPANS[:, 0]) * (_BINS / (_SPANS[:, 1] - _SPANS[:, 0])) - 0.5).clip(
        0, _BINS - 1.001
    )
    lower = place.astype(np.intp)
    slots = (lower + _OFFSETS[..., None] + np.arange(3) * _LIGHTNESS).ravel()
    weights = _NEARNESS.repeat(3)
    upper = (place - lower).ravel() * weights
    counts = np.bincount(slots, weights - upper, LENGTH) + np.bincount(slots + 1, upper, LENGTH)
    counts[_LIGHTNESS:] *= not grey
    return np.asarray(np.sqrt(counts * (_STRIPES / _NEARNESS.sum())) * 255 + 0.5, np.uint8)


def standing(photos: list[Picture], signatures: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Give each candidate the share of its kind that is more like a query's photos than it is.

    Candidates with no colours are a kind of their own, as they could never beat the others.
    """
    query = np.array([signature(photo) for photo in photos], np.float32).mean(axis=0)
    distance = -np.einsum("ij,j->i", signatures, query)
    coloured = signatures[:, _LIGHTNESS:].any(axis=1) & query[_LIGHTNESS:].any()
    shares = np.empty(len(signatures))
    for kind in (coloured, ~coloured):
        shares[kind] = np.sort(distance[kind]).searchsorted(distance[kind]) / max(kind.sum(), 1)
    return shares
