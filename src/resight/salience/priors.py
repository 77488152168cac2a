"""Where people lie in a crop, learned from reference pictures without labels (section 3.2)."""

from collections.abc import Sequence

import cv2
import numpy as np

from resight.arrays import Flags, Floats, Picture, resize
from resight.salience.grid import coverage
from resight.salience.settings import Settings


def foreground(picture: Picture, settings: Settings) -> Floats:
    """Guess the share of each patch that is on the person, as rows x columns.

    Two cues vote on each pixel: its colour is far from both ends of its row, and its colour is
    rare along the crop's border. One guess is rough; their mean over many pictures is a body.
    """
    height, width = settings.height, settings.width
    lab = np.asarray(cv2.cvtColor(resize(picture, height, width), cv2.COLOR_RGB2LAB))
    planes = lab.transpose(2, 0, 1).astype(np.float32, order="C")
    side, end = max(1, width // 12), max(1, height // 64)
    from_left, from_right = (
        np.square(planes - edge.mean(axis=2, keepdims=True)).sum(axis=0)
        for edge in (planes[..., :side], planes[..., -side:])
    )
    distance = np.minimum(from_left, from_right)
    unlike_row = (
        distance > np.partition(distance, distance.size // 2, axis=None)[distance.size // 2]
    )

    colour = (
        (lab[..., 0] // 16).astype(np.intp) * 1024
        + (lab[..., 1] // 8).astype(np.intp) * 32
        + lab[..., 2] // 8
    )
    inner = colour[end:-end, side:-side]
    inside = np.bincount(inner.ravel(), minlength=16 * 1024)[colour]
    outside = np.bincount(colour.ravel())[colour] - inside
    unlike_border = inside * (colour.size - inner.size) > 2 * outside * inner.size

    down, across = coverage(settings)
    votes = unlike_row.astype(np.float32) + unlike_border
    return np.asarray(down @ votes @ across.T / (2 * settings.patch**2))


def occupancy(foregrounds: Sequence[Floats]) -> Floats:
    """Say how often each patch position is on a person, the likeliest position being 1.

    One imagined picture with its person in the middle breaks ties and steadies a small set.
    """
    middle = 1 - np.square(np.linspace(-0.9, 0.9, foregrounds[0].shape[1]))
    # In float32, the order of the pictures would break ties.
    votes = np.sum(foregrounds, axis=0, dtype=np.float64) + middle
    return np.asarray(votes / votes.max(), np.float32)


def body_prior(occupied: Floats, settings: Settings) -> Flags:
    """Keep the ``body_share`` of patch positions that are most often on a person."""
    count = max(1, round(settings.body_share * occupied.size))
    keep = np.zeros(occupied.shape, bool)
    keep.flat[np.argsort(-occupied, axis=None, kind="stable")[:count]] = True
    return keep


def head_prior(body: Flags, settings: Settings) -> Flags:
    """Drop the background beside the head, and keep every position below it."""
    keep = body.copy()
    keep[round(settings.head_rows * len(keep)) :] = True
    return keep
