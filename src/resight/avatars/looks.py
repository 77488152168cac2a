"""Painting an outfit: which cloth goes where, and which part of a person that is."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from resight.arrays import Flags, Floats, Grey
from resight.avatars.fabrics import TILE, cloth, colour, logo, plain, skin
from resight.avatars.outfits import Outfit, Zone, hairline
from resight.people.parts import Part


class Stuff(IntEnum):
    """What a surface is made of."""

    SKIN, HAIR, HAT, TOP, TRIM, INNER, BOTTOM, LEGS, SHOES, BACKPACK, BAG, SOLES, PANEL = range(13)


_PARTS = np.array(
    [
        *(Part.LIMBS, Part.HEAD, Part.HEAD, Part.UPPER, Part.UPPER, Part.UPPER),
        *(Part.LOWER, Part.LIMBS, Part.LIMBS, Part.BACKPACK, Part.BAG),
        *(Part.LIMBS, Part.BACKPACK),
    ],
    np.uint8,
)
_ITEMS = 6


@dataclass(frozen=True)
class Look:
    """A seed for each of: the person, the top, its details, its prints, the bottom, and the rest.

    Two people who share most of their seeds are look-alikes.
    """

    seeds: tuple[int, ...]

    @classmethod
    def random(cls, random: np.random.Generator) -> "Look":
        """Draw a stranger."""
        return cls(tuple(random.integers(2**62, size=_ITEMS).tolist()))

    def alike(self, random: np.random.Generator) -> "Look":
        """Draw someone who differs in the top or the bottom, and perhaps in more."""
        changed = random.random(_ITEMS) < 0.6
        changed[0], changed[random.choice([1, 4], p=(0.4, 0.6))] = random.random() < 0.3, True
        return self._redrawn(random, changed)

    def matching(self, random: np.random.Generator) -> "Look":
        """Draw someone with the same cloth in the top and the bottom, who may differ in details."""
        return self._redrawn(random, random.random(_ITEMS) < (0.3, 0, 0.7, 0.7, 0, 0.7))

    def _redrawn(self, random: np.random.Generator, changed: Flags) -> "Look":
        return Look(tuple(np.where(changed, Look.random(random).seeds, self.seeds).tolist()))


class Painter:
    """Colours the surfaces of one person."""

    def __init__(self, outfit: Outfit, look: Look) -> None:
        person, top, details, prints, bottom, rest = map(np.random.default_rng, look.seeds)
        tone = plain(skin(person))
        tiles = {
            Stuff.SKIN: tone,
            Stuff.HAIR: plain(colour(person, "hair")),
            Stuff.TOP: cloth(top, "top", 0.22),
            Stuff.TRIM: cloth(details, "top", 0),
            Stuff.INNER: cloth(details, "top", 0.2),
            Stuff.BOTTOM: cloth(bottom, "bottom", 0.06),
            Stuff.LEGS: tone if bottom.random() < 0.75 else cloth(bottom, "bottom", 0),
            Stuff.HAT: cloth(rest, "gear", 0),
            Stuff.SHOES: cloth(rest, "gear", 0.15),
            Stuff.BACKPACK: cloth(rest, "gear", 0.18),
            Stuff.BAG: cloth(rest, "gear", 0.15),
        }
        tiles[Stuff.SOLES] = plain(np.full(3, 0.85)) if rest.random() < 0.3 else tiles[Stuff.SHOES]
        tiles[Stuff.PANEL] = (
            cloth(rest, "gear", 0) if rest.random() < 0.3 else tiles[Stuff.BACKPACK]
        )
        self._outfit = outfit
        self._tiles = np.stack([tiles[stuff] for stuff in Stuff], dtype=np.float32)
        self._repeats = TILE / np.array([top.uniform(0.1, 0.3)] * 6 + [0.2] * 7, np.float32)
        self._hairline, self._beard = person.uniform(-0.012, 0.012), person.random() < 0.12
        self._trim = details.choice(7, p=(0.76, 0.05, 0.04, 0.03, 0.04, 0.02, 0.06))
        self._band, self._neck = details.uniform((0.66, 0.79), (0.78, 0.85))
        self._opening = details.uniform(0.01, 0.12) * (details.random() < 0.35)
        self._under = details.uniform(0.01, 0.04) * (details.random() < 0.15)
        self._boots = rest.uniform(0.08, 0.26) if rest.random() < 0.1 else 0.045
        self._panel, self._glasses = rest.uniform(0.6, 0.72), rest.random() < 0.3
        self._faded = bottom.uniform(0, 0.6) * (bottom.random() < 0.35)
        self._prints: list[tuple[int, Floats, NDArray[np.float64]]] = [
            (side, logo(prints), prints.uniform((-0.03, 0.68, 0.08), (0.03, 0.75, 0.3)))
            for side, chance in ((-1, 0.35), (1, 0.12))
            if prints.random() < chance
        ]

    def paint(self, places: Floats, zones: Grey) -> tuple[Floats, Grey]:
        """Give the colour and the ``Part`` of places on the mean body: x, y and level."""
        x, y, level = places
        stuff = self._stuff(x, y, level, zones)
        around = np.where(zones == Zone.TRUNK, 0.16 * np.arctan2(x, -y), x + y)
        rows, columns = (np.stack([1.7 * level, around]) * self._repeats[stuff]).astype(int) % TILE
        colours = self._tiles[stuff, rows, columns]
        for side, tile, (across, up, size) in self._prints:
            u, v = (x - across) / size + 0.5, (up - level) * 1.7 / size + 0.5
            on = (
                (stuff == Stuff.TOP)
                & (y * side > 0)
                & (np.maximum(abs(u - 0.5), abs(v - 0.5)) < 0.5)
            )
            ink = tile[(v[on] * (TILE - 1)).astype(int), (u[on] * (TILE - 1)).astype(int)]
            colours[on] += ink[:, 3:] * (ink[:, :3] - colours[on])
        thighs = (stuff == Stuff.BOTTOM) & (level < 0.5)
        colours[thighs] *= 1 + self._faded * np.exp(-(((level[thighs, None] - 0.36) / 0.08) ** 2))
        face = (zones == Zone.HEAD) & (y < -0.08) & (stuff == Stuff.SKIN)
        eyes = (abs(level - 0.936) < 0.006) & (abs(abs(x) - 0.033) < 0.018)
        eyes |= self._glasses & (abs(level - 0.934) < 0.009)
        colours[face & (eyes | (abs(level - 0.895) < 0.003) & (abs(x) < 0.025))] *= 0.55
        return colours, np.where(
            (zones == Zone.HEAD) & (stuff == Stuff.SKIN), np.uint8(Part.HEAD), _PARTS[stuff]
        )

    def _stuff(self, x: Floats, y: Floats, level: Floats, zones: Grey) -> Grey:
        outfit, wide = self._outfit, abs(x)
        trunk, arm, _, leg, foot, head, *worn = zones == np.arange(len(Zone))[:, None]
        stuff = np.full(len(x), Stuff.SKIN, np.uint8)
        stuff[leg] = Stuff.LEGS
        stuff[(trunk | leg) & (level > outfit.cuffs)] = Stuff.BOTTOM
        stuff[foot | leg & (level < self._boots)] = Stuff.SHOES
        stuff[foot & (level < 0.013)] = Stuff.SOLES
        stuff[(trunk | leg) & (level > outfit.hem - self._under)] = Stuff.INNER
        top = (trunk | leg) & (level > outfit.hem) | arm & (level > outfit.sleeves)
        top |= head & (level < 0.84)
        stuff[top] = Stuff.TOP
        trims = (
            False,
            arm,
            level > self._band + 0.03,
            abs(level - self._band) < 0.025,
            abs(y) < 0.025,
            level < self._band - 0.05,
            (level > 0.81) & (wide < 0.1),
        )
        stuff[top & trims[self._trim]] = Stuff.TRIM
        stuff[top & (y < 0) & (wide < self._opening)] = Stuff.INNER
        stuff[top & (y < 0) & (level - 0.6 * wide > self._neck)] = Stuff.SKIN
        hairy = (hairline(y, level) > self._hairline) | self._beard & (
            abs(level - 0.88) < 0.015
        ) & (y < -0.04)
        stuff[head & hairy] = Stuff.HAIR
        for drape in outfit.drapes:
            if drape.zone == Zone.BACKPACK:
                stuff[trunk & (level > 0.68) & (abs(wide - 0.11) < 0.022)] = Stuff.BACKPACK
        if outfit.strap:
            line = np.interp(level, (0.55, 0.83), outfit.strap[::-1])
            stuff[trunk & (level > 0.55) & (abs(x - line) < 0.02)] = Stuff.BAG
        hood = Stuff.INNER if self._under else Stuff.TOP
        for where, made in zip(
            worn, (Stuff.HAIR, Stuff.HAT, hood, Stuff.BACKPACK, Stuff.BAG), strict=True
        ):
            stuff[where] = made
        stuff[(zones == Zone.BACKPACK) & (level < self._panel) & (wide < 0.11)] = Stuff.PANEL
        return stuff
