"""Colour casts, and pictures with no colour."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from resight.salience.arrays import Floats, Picture

_POWER = 6  # Shades of grey (Finlayson and Trezzi, 2004): bright pixels show the light best.
_POWERS = ((np.arange(256) + 1) / 256) ** _POWER
_CAMERA_TINT = 0.08  # A camera's mean tint below this is left alone.
_SCENE_TINT = 0.2  # What clothes and background alone seldom exceed in one picture.


def tint(picture: Picture) -> Floats:
    """Estimate the light's colour, as the logarithms of three gains that sum to zero."""
    light = np.log(cv2.mean(cv2.LUT(picture, _POWERS))[:3]) / _POWER
    return np.asarray(light - light.mean(), np.float32)


def cast(mean_tint: ArrayLike, pictures: int) -> Floats:
    """Return as much of the mean tint of a camera's pictures as is surely the camera's own.

    A red coat tints one picture too, so the fewer the pictures, the stronger a tint must be.
    """
    mean = np.asarray(mean_tint, np.float32)
    threshold = _CAMERA_TINT + _SCENE_TINT / pictures**0.5
    sureness = np.clip((np.linalg.norm(mean) / threshold - 1) * 3, 0, 1)
    # Rounding keeps a gallery's fitted state valid while a few more pictures arrive.
    return np.asarray((mean * sureness).round(2) + 0, np.float32)


def remove_cast(picture: Picture, colour: Floats) -> Picture:
    """Undo a cast by dimming the channels that it favours, so that nothing clips."""
    if not colour.any():
        return picture
    return np.asarray(cv2.transform(picture, np.diag(np.exp(colour.min() - colour))))


def is_grey(picture: Picture) -> bool:
    """Tell whether a picture has no colour, beyond what compression adds."""
    return bool((picture.max(axis=2) - picture.min(axis=2) > 6).mean() < 0.002)


def to_grey(picture: Picture) -> Picture:
    """Drop a picture's colour, keeping three channels."""
    return np.asarray(cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB))
