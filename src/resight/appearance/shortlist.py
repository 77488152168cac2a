"""A small colour signature for each picture, which picks the candidates worth matching."""

import cv2
import numpy as np
from numpy.typing import NDArray

from resight.appearance.colour import is_grey, remove_cast, tint
from resight.salience.arrays import Indices, Picture
from resight.salience.grid import prepare, resize
from resight.salience.settings import Settings

VERSION = "stripes-1"
"""Stored beside each signature. Change it with anything that changes a signature or a tint."""

_SIZE = Settings(height=64, width=24)
_STRIPES, _BINS = 8, 12
_SPANS = np.array([[0, 256], [80, 176], [80, 176]])  # Of OpenCV's 8-bit L, a and b
_OFFSETS = (np.arange(_SIZE.height) * _STRIPES // _SIZE.height * _BINS)[:, None]
_NEARNESS = np.tile(np.exp(-0.5 * (np.linspace(-0.5, 0.5, _SIZE.width) / 0.18) ** 2), _SIZE.height)

LENGTH = 3 * _STRIPES * _BINS


def signature(picture: Picture) -> NDArray[np.uint8]:
    """Give the square roots of Lab histograms in horizontal stripes, lightness first.

    The picture's own tint is taken out, so that a signature depends on no camera.
    """
    small = resize(picture, _SIZE.height, _SIZE.width)
    lab = cv2.cvtColor(prepare(remove_cast(small, tint(small)), _SIZE), cv2.COLOR_RGB2LAB)
    place = ((lab - _SPANS[:, 0]) * (_BINS / (_SPANS[:, 1] - _SPANS[:, 0])) - 0.5).clip(
        0, _BINS - 1.001
    )
    lower = place.astype(np.intp)
    slots = (lower + _OFFSETS[..., None] + np.arange(3) * (LENGTH // 3)).ravel()
    weights = _NEARNESS.repeat(3)
    upper = (place - lower).ravel() * weights
    counts = np.bincount(slots, weights - upper, LENGTH) + np.bincount(slots + 1, upper, LENGTH)
    return np.asarray(np.sqrt(counts * (_STRIPES / _NEARNESS.sum())) * 255 + 0.5, np.uint8)


def by_likeness(photos: list[Picture], signatures: NDArray[np.uint8]) -> Indices:
    """Order candidates' signatures by their likeness to a query's photos, the closest first."""
    used = LENGTH // 3 if all(map(is_grey, photos)) else LENGTH
    query = np.mean([signature(photo)[:used] for photo in photos], axis=0, dtype=np.float32)
    return np.argsort(-np.einsum("ij,j->i", signatures[:, :used], query), kind="stable")
