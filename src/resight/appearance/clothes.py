"""Whether a person wears a garment of some colour, or carries a bag."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from resight.appearance.looks import WORN
from resight.appearance.names import Namer, namer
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


class Balance:
    """Takes out one camera's cast, and restores its black and white, less so from few crops."""

    def __init__(self, records: "np.recarray", cast: Floats) -> None:
        self._black, light = cast
        self._gains = np.exp(light.min() - light)
        worn, scenes = (
            (side / 255 - self._black) * self._gains for side in (records.swatches, records.scene)
        )
        trust, white = len(scenes) / (len(scenes) + 8), self._gains.mean()
        # Grass tints a background, and a uniform tints the tops, but only the light tints both.
        tints = [np.log(side.reshape(-1, 3).clip(0) + 0.05) for side in (worn[:, 0], scenes[:, 2])]
        tops, behind = (np.median(t - t.mean(axis=1, keepdims=True), axis=0) for t in tints)
        self._tint = np.float32(trust * np.median([tops, 1.5 * behind, 0 * tops], axis=0))
        darkest, brightest = scenes[:, :2].mean(axis=2).T
        self._low = float(trust * np.clip(np.quantile(darkest, 0.25) - 0.08, 0, 0.5))
        high = white + trust * (np.clip(np.quantile(brightest, 0.8) + 0.05, 0.6, 1) - white)
        self._range = float(max(high - self._low, 0.2))

    def __call__(self, swatches: Floats) -> Floats:
        """Correct colours of 0 to 1."""
        swatches = (swatches - self._black) * self._gains
        # Glare is white in any light.
        swatches = (swatches + 0.05) * np.exp(-self._tint * (1 - swatches.clip(0, 1) ** 3)) - 0.05
        return np.asarray((swatches - self._low) / self._range)


@dataclass(frozen=True)
class Clothes:
    """People's ``CLOTHES``, with their swatches as a neutral camera would have shown them."""

    records: "np.recarray"
    swatches: Floats
    _found: dict[tuple[str, ...], tuple[Floats, NDArray[np.intp]]] = field(default_factory=dict)
    _namers: dict[Part, Namer] = field(default_factory=dict)

    @classmethod
    def of(
        cls, records: "np.recarray", cameras: NDArray[np.str_], balances: Mapping[str, Balance]
    ) -> Self:
        """Correct each camera's swatches."""
        swatches = records.swatches / np.float32(255)
        for camera in balances.keys() & set(cameras.tolist()):
            swatches[cameras == camera] = balances[camera](swatches[cameras == camera])
        return cls(records, swatches.clip(0, 1))

    def chances(self, item: str, colours: Sequence[str]) -> tuple[Floats, NDArray[np.intp]]:
        """Give each person's chance of having such an item, and an index into ``REASONS``."""
        if (sought := (item, *colours)) not in self._found:
            self._found[sought] = self._chances(item, colours)
        return self._found[sought]

    def _chances(self, item: str, colours: Sequence[str]) -> tuple[Floats, NDArray[np.intp]]:
        records, parts = self.records, _PARTS[item]
        areas = records.areas.astype(np.float32)
        person = areas[:, 1:].sum(axis=1)
        shares = areas[:, parts] / person[:, None].clip(1e-6)
        garment = item in ("top", "bottom")
        chances = np.ones_like(shares) if garment else shares**2 / (shares**2 + _CARRIED**2)
        carried = chances.max(axis=1) > 0.5
        if colours:
            named = np.stack([self._namer(part)(colours).mean(axis=1) for part in parts], axis=1)
            chances *= named**2 / (named**2 + _MAIN**2) * (1 + _MAIN**2)
        causes = [
            ~areas.any(axis=1),
            records.grey & bool(colours),
            areas[:, parts[0] if garment else Part.UPPER] < _SHOWN,
            ~carried & (records.facing[:, 0] > 0.6) & (item == "backpack"),
        ]
        return chances.max(axis=1), np.select(causes, range(1, len(REASONS)))

    def _namer(self, part: Part) -> Namer:
        if part not in self._namers:
            self._namers[part] = namer(self.swatches[:, WORN.index(part)])
        return self._namers[part]
