"""Every constant of the salience methods.

The paper states none. The descriptor and the baselines follow Zhao, Ouyang and Wang (CVPR 2013),
on which it builds; the rest were chosen by measurement.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from resight.errors import UsageError

_RANGES: dict[str, tuple[float, float]] = {
    "height": (8, 512),
    "width": (8, 512),
    "black_point": (0, 0.5),
    "patch": (2, 64),
    "step": (1, 512),
    "bins": (2, 256),
    "colour_blur": (0, 10),
    "clip": (1e-3, 1),
    "gradient_sigma": (0.2, 10),
    "orientations": (2, 32),
    "sharpness": (1, 31),
    "cells": (1, 8),
    "slack": (0, 512),
    "dimensions": (0, 4096),
    "references": (1, 2000),
    "alpha": (0, 1),
    "beta": (1e-3, 1),
    "mu": (0, 1),
    "density_sigma": (1e-3, 1000),
    "knn_share": (1e-3, 1),
    "floor": (0, 1),
    "nu": (1e-3, 1),
    "gamma": (1e-6, 1000),
    "sigma": (1e-3, 1000),
    "epsilon": (1e-3, 1000),
    "body_share": (0.05, 1),
    "head_rows": (0, 1),
    "hsv_weight": (0, 1000),
    "mscr_height_weight": (0, 1000),
    "mscr_colour_weight": (0, 1000),
    "softness": (0, 32),
    "whitening": (0, 0.5),
    "hubness": (0, 1),
    "centring": (0, 2),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The constants of the salience methods. ``docs/methods.md`` explains each one."""

    # Preparation and grid, in pixels
    height: int = 128
    width: int = 48
    black_point: float = 0.03
    equalise: bool = True
    patch: int = 10
    step: int = 4
    # dLabSift
    bins: int = 32
    scales: tuple[float, ...] = (0.5, 0.75, 1.0)
    colour_blur: float = 0.6
    clip: float = 0.1
    gradient_sigma: float = 1.0
    orientations: int = 8
    sharpness: int = 9
    cells: int = 4
    # Search
    slack: int = 0
    dimensions: int = 144
    references: int = 100
    # Eq. 1-11
    alpha: float = 0.3
    beta: float = 0.5
    mu: float = 0.3
    density_sigma: float = 1.4
    # The baselines' salience
    knn_share: float = 0.5
    floor: float = 0.3
    nu: float = 0.5
    gamma: float = 0.07
    # Eq. 15 and 16
    sigma: float = 1.4
    epsilon: float = 1.0
    # Priors
    body_share: float = 0.62
    head_rows: float = 0.2
    # eSDC
    hsv_weight: float = 0.6
    mscr_height_weight: float = 0.4
    mscr_colour_weight: float = 1.0
    # The adaptive method
    softness: float = 1.0
    whitening: float = 0.15
    hubness: float = 0.3
    centring: float = 0.2

    def __post_init__(self) -> None:
        if not isinstance(self.scales, tuple | list) or not isinstance(self.equalise, bool):
            raise UsageError("scales must be a list of numbers, and equalise true or false")
        object.__setattr__(self, "scales", tuple(self.scales))
        for field in fields(self):
            if field.name in _RANGES:
                value, (low, high) = getattr(self, field.name), _RANGES[field.name]
                whole = field.type is int
                if not (
                    hasattr(value, "__index__" if whole else "__float__") and low <= value <= high
                ):
                    kind = "a whole number" if whole else "a number"
                    raise UsageError(
                        f"{field.name} must be {kind} from {low} to {high}, not {value}"
                    )
                object.__setattr__(self, field.name, int(value) if whole else float(value))
        if self.patch > min(self.height, self.width):
            raise UsageError(f"a patch of {self.patch} does not fit {self.height}x{self.width}")
        if not self.scales or not all(
            isinstance(s, int | float) and 1 <= s * self.patch <= self.patch for s in self.scales
        ):
            raise UsageError(f"scales must lie from 1 / patch to 1, not {self.scales}")

    def changed(self, values: Mapping[str, Any]) -> Self:
        """Return a copy with some constants changed, by name."""
        names = [field.name for field in fields(self)]
        if unknown := [name for name in values if name not in names]:
            raise UsageError(f"unknown setting {unknown[0]!r}: choose from {', '.join(names)}")
        return replace(self, **values)

    @property
    def grid(self) -> tuple[int, int]:
        """The number of rows and columns of patches."""
        return (
            (self.height - self.patch) // self.step + 1,
            (self.width - self.patch) // self.step + 1,
        )

    @property
    def depth(self) -> int:
        """The length of one dLabSift descriptor."""
        return 3 * (self.bins * len(self.scales) + self.cells**2 * self.orientations)


LEARNED = Settings(patch=8, step=8, slack=1, sigma=0.6)
"""Those of matching on the person network's grid of patches."""
OF_MATCHING = ("slack", "references", "alpha", "beta", "mu", "density_sigma", "sigma", "epsilon")
"""The constants that mean something there. The others describe dLabSift, or other methods."""


def learned_settings(changes: Mapping[str, Any], *, alone: bool) -> Settings:
    """Change the default method's constants. ``alone``: no other method can use the rest."""
    changed = LEARNED.changed({name: changes[name] for name in OF_MATCHING if name in changes})
    if alone and (others := [name for name in changes if name not in OF_MATCHING]):
        raise UsageError(
            f"the learned method has no setting {others[0]!r}: choose from {', '.join(OF_MATCHING)}"
        )
    return changed
