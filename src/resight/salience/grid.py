"""Bringing a picture to the working size, and where its patches lie."""

from functools import cache

import cv2
import numpy as np

from resight.arrays import Floats, Indices, Picture, resize
from resight.salience.settings import Settings


def prepare(picture: Picture, settings: Settings) -> Picture:
    """Resize an RGB picture, restore its black, and equalise its V channel in HSV.

    Equalising V cannot undo the loss of saturation in a washed-out picture. Taking away the
    level under which the darkest ``black_point`` of its values lie does.
    """
    picture = resize(picture, settings.height, settings.width)
    if settings.black_point:
        counts = np.bincount(picture.ravel(), minlength=256).cumsum()
        black = min(int(counts.searchsorted(settings.black_point * picture.size)), 200)
        levels = (np.arange(256) - black).clip(0) * (255 / (255 - black))
        picture = np.asarray(cv2.LUT(picture, levels.round().astype(np.uint8)))
    if not settings.equalise:
        return picture
    hue, saturation, value = cv2.split(cv2.cvtColor(picture, cv2.COLOR_RGB2HSV_FULL))
    hsv = cv2.merge([hue, saturation, cv2.equalizeHist(value)])
    return np.asarray(cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL))


@cache
def corners(settings: Settings) -> tuple[Indices, Indices]:
    """Return each row's top and each column's left, spread evenly to both edges."""
    rows, columns = settings.grid
    tops = np.linspace(0, settings.height - settings.patch, rows)
    lefts = np.linspace(0, settings.width - settings.patch, columns)
    return tops.round().astype(np.int64), lefts.round().astype(np.int64)


@cache
def coverage(settings: Settings) -> tuple[Floats, Floats]:
    """Return rows x height and columns x width matrices that are 1 where a patch has a pixel."""
    tops, lefts = corners(settings)
    down, across = (
        np.arange(settings.height) - tops[:, None],
        np.arange(settings.width) - lefts[:, None],
    )
    return (
        ((down >= 0) & (down < settings.patch)).astype(np.float32),
        ((across >= 0) & (across < settings.patch)).astype(np.float32),
    )
