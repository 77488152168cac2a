"""The names of colours."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from resight.arrays import Floats

Namer = Callable[[Sequence[str]], Floats]
"""Says how well any of some names suits each of its colours, from 0 to 1."""

_MIDDLES = {"orange": 0.68, "yellow": 0.8, "pink": 0.72, "brown": 0.42, "beige": 0.72}

# Oklab (Ottosson, 2020), in which a hue stays the same as a colour fades or darkens.
_CONES = np.array(
    [[0.41222, 0.53633, 0.05145], [0.2119, 0.6807, 0.1074], [0.0883, 0.28172, 0.62998]], np.float32
)
_OKLAB = np.array(
    [[0.21045, 0.79362, -0.00407], [1.978, -2.42859, 0.45059], [0.0259, 0.78277, -0.80867]],
    np.float32,
)


def namer(colours: Floats) -> Namer:
    """Prepare to name sRGB colours of 0 to 1."""
    lightness, a, b = cv2.split(
        cv2.transform(np.cbrt(cv2.transform(colours.reshape(-1, 1, 3) ** 2.2, _CONES)), _OKLAB)
    )
    chroma, hue = np.hypot(a, b), np.degrees(np.arctan2(b, a))

    def above(values: NDArray[Any], edge: float | Floats, softness: float) -> Floats:
        return np.asarray(0.5 + 0.5 * np.tanh((values - edge) / (2 * softness)))

    def around(middle: float, reach: float) -> Floats:
        return 1 - above(abs((hue - middle + 180) % 360 - 180), reach, 4)

    @cache
    def lighter(edge: float) -> Floats:
        return above(lightness, edge, 0.035)

    @cache
    def stronger(edge: float) -> Floats:
        return above(chroma, edge, 0.2 * edge)

    # White takes on the colour of the light, and so needs a stronger one to be called coloured.
    dull = 1 - above(chroma, 0.026 + 0.03 * lighter(0.85), 0.006)
    tinged, vivid = (1 - dull) * lighter(0.2), above(chroma, 0.16 * lightness, 0.01)
    rules: dict[str, Callable[[], NDArray[Any]]] = {
        "black": lambda: (1 - lighter(0.35)) * (1 - tinged),
        "white": lambda: lighter(0.78) * dull,
        "grey": lambda: lighter(0.35) * (1 - lighter(0.78)) * dull,
        "red": lambda: around(19, 19) * stronger(0.075) * (1 - lighter(0.69)),
        "orange": lambda: around(56, 19) * vivid * lighter(0.48),
        "yellow": lambda: around(96, 19) * stronger(0.075) * lighter(0.56),
        "green": lambda: around(150, 38) * tinged,
        "blue": lambda: around(238, 46) * tinged,
        "purple": lambda: around(311, 24) * stronger(0.065),
        "pink": lambda: (
            (around(350, 18) * lighter(0.55) + around(20, 12) * lighter(0.69)) * stronger(0.05)
        ),
        "brown": lambda: (
            around(55, 35)
            * above(chroma, 0.02, 0.005)
            * (1 - vivid * lighter(0.45))
            * (1 - lighter(0.57))
            * lighter(0.22)
        ),
        "beige": lambda: (
            around(83, 30) * above(chroma, 0.025, 0.005) * (1 - stronger(0.075)) * lighter(0.55)
        ),
        "dark": lambda: 1 - lighter(0.45),
        "light": lambda: lighter(0.62),
    }

    @cache
    def suits(name: str) -> Floats:
        shade, _, plain = name.rpartition(" ")
        if not shade:
            return rules[plain]()
        middle = _MIDDLES.get(plain, 0.52)  # A dark yellow is lighter than a light brown.
        return suits(plain) * (
            1 - lighter(middle - 0.06) if shade == "dark" else lighter(middle + 0.06)
        )

    return lambda wanted: (
        np.sum([*map(suits, wanted)], axis=0).clip(0, 1).reshape(colours.shape[:-1])
    )
