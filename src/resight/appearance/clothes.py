"""The colours of clothes by name, and whether a person carries a bag."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from resight.appearance.looks import WORN
from resight.arrays import Floats
from resight.people.parts import Part

REASONS = (None, "a silhouette", "no colours", "out of view", "seen from the front")

_PARTS = {
    "top": [Part.UPPER],
    "bottom": [Part.LOWER],
    "backpack": [Part.BACKPACK],
    "bag": [Part.BACKPACK, Part.BAG],
}
_SHOWN = 0.025  # The least share of the crop in which a garment can be judged
_CARRIED = 0.035  # The share of the person at which a bag is as likely as not
_MAIN = 0.35  # The share of a garment at which it is as likely as not to be called that colour

_MIDDLES = {"orange": 0.68, "yellow": 0.8, "pink": 0.72, "brown": 0.42, "beige": 0.72}

# Oklab (Ottosson, 2020), in which a hue stays the same as a colour fades or darkens.
_CONES = np.array(
    [[0.41222, 0.53633, 0.05145], [0.2119, 0.6807, 0.1074], [0.0883, 0.28172, 0.62998]], np.float32
)
_OKLAB = np.array(
    [[0.21045, 0.79362, -0.00407], [1.978, -2.42859, 0.45059], [0.0259, 0.78277, -0.80867]],
    np.float32,
)


@dataclass(frozen=True)
class Clothes:
    """People's ``CLOTHES``, with their swatches as a neutral camera would have shown them."""

    records: "np.recarray"
    swatches: Floats

    @classmethod
    def of(
        cls, records: "np.recarray", cameras: NDArray[np.str_], casts: Mapping[str, Floats]
    ) -> Self:
        """Take out each camera's cast, and restore its black and its white."""
        swatches = records.swatches / np.float32(255)
        for camera, (black, light) in casts.items():
            mine = (cameras == camera) & records.areas.any(axis=1)
            if mine.any():
                gains = np.exp(light.min() - light)
                scenes = (records.scene[mine] / 255 - black) * gains
                swatches[mine] = _balanced((swatches[mine] - black) * gains, scenes, gains.mean())
        return cls(records, swatches.clip(0, 1))

    def chances(self, item: str, colours: Sequence[str]) -> tuple[Floats, NDArray[np.intp]]:
        """Give each person's chance of having such an item, and an index into ``REASONS``."""
        records, parts = self.records, _PARTS[item]
        areas = records.areas.astype(np.float32)
        person = areas[:, 1:].sum(axis=1)
        shares = areas[:, parts] / person[:, None].clip(1e-6)
        garment = item in ("top", "bottom")
        chances = np.ones_like(shares) if garment else shares**2 / (shares**2 + _CARRIED**2)
        carried = chances.max(axis=1) > 0.5
        if colours:
            named = names(self.swatches[:, [WORN.index(part) for part in parts]], colours).mean(
                axis=2
            )
            chances *= named**2 / (named**2 + _MAIN**2) * (1 + _MAIN**2)
        causes = [
            ~areas.any(axis=1),
            records.grey & bool(colours),
            areas[:, parts[0] if garment else Part.UPPER] < _SHOWN,
            ~carried & (records.facing[:, 0] > 0.6) & (item == "backpack"),
        ]
        return chances.max(axis=1), np.select(causes, range(1, len(REASONS)))


def _balanced(swatches: Floats, scenes: Floats, white: float) -> Floats:
    """Correct one camera's swatches, by less the fewer they are."""
    trust = len(scenes) / (len(scenes) + 8)
    # Grass tints a background, and a uniform tints the tops, but only the light tints both.
    tints = [np.log(side.reshape(-1, 3).clip(0) + 0.05) for side in (swatches[:, 0], scenes[:, 2])]
    tops, behind = (np.median(tint - tint.mean(axis=1, keepdims=True), axis=0) for tint in tints)
    shared = trust * np.median([tops, 1.5 * behind, 0 * tops], axis=0)
    # Glare is white in any light.
    swatches = (swatches + 0.05) * np.exp(-shared * (1 - swatches.clip(0, 1) ** 3)) - 0.05
    darkest, brightest = scenes[:, :2].mean(axis=2).T
    low = trust * np.clip(np.quantile(darkest, 0.25) - 0.08, 0, 0.5)
    high = white + trust * (np.clip(np.quantile(brightest, 0.8) + 0.05, 0.6, 1) - white)
    return np.asarray((swatches - low) / max(high - low, 0.2), np.float32)


def names(colours: Floats, wanted: Sequence[str]) -> Floats:
    """Say how well any of some names suits each sRGB colour, from 0 to 1."""
    lightness, a, b = cv2.split(
        cv2.transform(np.cbrt(cv2.transform(colours.reshape(-1, 1, 3) ** 2.2, _CONES)), _OKLAB)
    )
    chroma, hue = np.hypot(a, b), np.degrees(np.arctan2(b, a))

    def above(values: NDArray[Any], edge: float | Floats, softness: float) -> Floats:
        return np.asarray(expit((values - edge) / softness))

    def around(middle: float, reach: float) -> Floats:
        return 1 - above(abs((hue - middle + 180) % 360 - 180), reach, 4)

    def lighter(edge: float) -> Floats:
        return above(lightness, edge, 0.035)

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
    suits = np.zeros_like(lightness)
    for name in wanted:
        shade, _, plain = name.rpartition(" ")
        middle = _MIDDLES.get(plain, 0.52)  # A dark yellow is lighter than a light brown.
        shades = {"": 1.0, "dark": 1 - lighter(middle - 0.06), "light": lighter(middle + 0.06)}
        suits += rules[plain]() * shades[shade]
    return np.asarray(np.clip(suits, 0, 1), np.float32).reshape(colours.shape[:-1])
