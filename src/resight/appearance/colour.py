"""Colour casts, and pictures with no colour."""

from collections.abc import Sequence

import cv2
import numpy as np

from resight.arrays import Floats, Picture, resize

_LEVELS = np.arange(256) / 255
_DARKEST = 0.02  # The share of pixels that counts as black
_POWER = 3  # Shades of grey (Finlayson and Trezzi, 2004): bright pixels show the light best.
_CAMERA_TINT = 0.08  # A camera's mean tint below this is left alone.
_SCENE_TINT = 0.08  # What clothes and background add to one picture's
# From the first of each pair to the second, a crop's own correction grows to its whole.
_HAZE, _VEIL, _SHARED = (0.2, 0.3), (0.08, 0.14), (0.06, 0.16)
_REGIONS = np.s_[:10], np.s_[14:30, 7:17], np.s_[36:56, 7:17], np.s_[10:, :4], np.s_[10:, 20:]
_NOISE = 6  # The colour that compression gives to grey, in levels


def tint(picture: Picture) -> Floats:
    """Estimate how a picture's black and its light differ from neutral, as 2 x 3.

    The first row is each channel's black level above the lowest, from 0 to 1. The second is the
    logarithm of each channel's gain above that level, and sums to zero.
    """
    shares = np.stack(
        [cv2.calcHist([picture], [c], None, [256], [0, 256]).ravel() for c in range(3)]
    )
    shares = shares / (picture.size // 3)
    black = _LEVELS[(shares.cumsum(axis=1) < _DARKEST).sum(axis=1)]
    black -= black.min()
    lit = (_LEVELS - black[:, None]).clip(0.01)
    light = np.log((shares * lit**_POWER).sum(axis=1)) / _POWER
    return np.array([black, light - light.mean()], np.float32)


def cast(tints: Floats) -> Floats:
    """Return as much of the mean tint of a camera's pictures as is surely the camera's own.

    A red coat tints one picture too, so the fewer the pictures, the stronger a tint must be.
    """
    mean = tints.mean(axis=0)
    threshold = _CAMERA_TINT + _SCENE_TINT / len(tints) ** 0.5
    sureness = np.clip((np.linalg.norm(mean) / threshold - 1) * 4, 0, 1)
    # Rounding keeps a gallery's fitted state valid while a few more pictures arrive.
    return np.asarray((mean * sureness).round(2), np.float32)


def possible_casts(picture: Picture, known: Sequence[Floats]) -> list[Floats]:
    """List the casts that a photo from an unknown camera may have, starting with none.

    One photo cannot tell a red coat from a red light, so a search tries both readings, and that
    of the known camera whose cast is nearest.
    """
    own = tint(picture)
    options = [np.zeros_like(own), cast(own[None])]
    options.append(min([options[0], *known], key=lambda other: float(np.linalg.norm(other - own))))
    return [c for i, c in enumerate(options) if not any(np.array_equal(c, o) for o in options[:i])]


def remove_cast(picture: Picture, colour: Floats) -> Picture:
    """Undo a cast by dimming the channels that it favours, so that nothing clips."""
    if not colour.any():
        return picture
    black, light = colour
    gains = np.exp(light.min() - light)
    return _relevelled(picture, black, gains)


def neutralised(picture: Picture) -> Picture:
    """Undo a veil or a cast that one crop shows beyond doubt. Most crops come back as they are.

    A red coat tints the trunk, and grass the sides, but only the camera tints every region.
    """
    small = resize(picture, 64, 24) / np.float32(255)
    # A saturated colour is dark in some channels, so only what is dark in all shows a veil's hue.
    peaks = small.max(axis=2)
    darkest = small[peaks <= np.quantile(peaks, _DARKEST)].mean(axis=0)
    black = darkest - darkest.min() + np.quantile(small.min(axis=2), _DARKEST)
    veiled = max(np.interp(black.mean(), _HAZE, (0, 1)), np.interp(np.ptp(black), _VEIL, (0, 1)))
    # In a picture of one flat shade, nothing is black.
    veiled *= np.interp(np.quantile(small, 0.98) - black.mean(), (0.1, 0.2), (0, 1))
    black = veiled * (black - min(black.min(), 0.06))
    lit = ((small - black) / (1 - black)).clip(0.01) ** _POWER
    lights = np.log([lit[region].mean(axis=(0, 1)) for region in _REGIONS]) / _POWER
    lights -= lights.mean(axis=1, keepdims=True)
    light = np.median(lights, axis=0)
    least = (lights @ light).min() / (np.linalg.norm(light) + 1e-6)
    light *= np.interp(least, _SHARED, (0, 1))
    if not (black.any() or light.any()):
        return picture
    gains = np.exp(-light) / (1 - black)
    return _relevelled(picture, black, gains)


def is_grey(picture: Picture) -> bool:
    """Tell whether a picture shows no colours: it is greyscale, or night-vision green."""
    red, green, blue = picture[::2, ::2].transpose(2, 0, 1).astype(np.int16)
    others = np.maximum(red, blue)
    if (
        np.maximum(others, green) - np.minimum(np.minimum(red, blue), green) > _NOISE
    ).mean() < 0.002:
        return True
    lit = (np.maximum(others, green) > 40) & (green < 245)  # Black and glare have no hue.
    return bool(lit.any() and (green[lit] > 1.3 * others[lit]).mean() > 0.99)


def to_grey(picture: Picture) -> Picture:
    """Drop a picture's colour, keeping three channels."""
    return np.asarray(cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB))


def _relevelled(picture: Picture, black: Floats, gains: Floats) -> Picture:
    """Take each channel's black level away, and multiply what is left."""
    levels = np.column_stack([np.diag(gains), -255 * black * gains])
    return np.asarray(cv2.transform(picture, levels))
