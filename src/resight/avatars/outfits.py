"""The cut of clothes, hair and bags: what they add to a body's shape."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from resight.arrays import Flags, Floats, Indices
from resight.avatars.mannequin import JOINTS, base_shape, mannequin


class Zone(IntEnum):
    """What a surface belongs to. The first six are the body's own."""

    TRUNK, ARM, HAND, LEG, FOOT, HEAD, HAIR, HAT, HOOD, BACKPACK, BAG = range(11)


class Drape(NamedTuple):
    """Something convex that hangs from the body: some of its vertices, and an offset for each."""

    anchors: Indices
    offsets: Floats
    zone: Zone


@dataclass(frozen=True)
class Outfit:
    """One person's clothes, without their colours.

    Attributes:
        padding: how far each point of a shape stands out.
        drapes: what hangs from it.
        hem: where the top ends, as a share of the height.
        sleeves: where its sleeves do.
        cuffs: where the trousers or the skirt do.
        strap: the x of a bag's strap at the shoulder and at the hip; None if there is none.
    """

    padding: Floats
    drapes: list[Drape]
    hem: float
    sleeves: float
    cuffs: float
    strap: tuple[float, float] | None


class Pattern(NamedTuple):
    """The mean body, on which clothes are cut and painted.

    Attributes:
        points: its vertices.
        normals: their directions outward.
        level: their share of its height.
        zones: six x vertices: how much each belongs to each of the body's zones.
    """

    points: Floats
    normals: Floats
    level: Floats
    zones: Floats


@cache
def pattern() -> Pattern:
    """Give the mean body."""
    model, points = mannequin(), base_shape(age=0.8)[: -len(JOINTS)]
    a, b, c = points[model.faces.T]
    normals = np.zeros_like(points)
    np.add.at(normals, model.faces, np.cross(b - a, c - a)[:, None])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)
    level = (points[:, 2] - points[:, 2].min()) / np.ptp(points[:, 2])
    bones = (
        *(("root", "spine", "clavicle"), ("upperarm", "lowerarm"), ("wrist",)),
        *(("upperleg", "lowerleg"), ("foot",), ("neck", "head")),
    )
    return Pattern(points, normals, level, np.stack([model.follows(*names) for names in bones]))


def hairline(y: Floats, level: Floats) -> Floats:
    """Give how far above the hairline a point of the head is. It runs lower at the back."""
    return np.asarray(level - 0.927 + 0.42 * (y + 0.03))


def random_outfit(random: np.random.Generator, *, loose: bool) -> Outfit:
    """Draw hair, and clothes that fit closely, or that range from a shirt to a coat and bags."""
    points, normals, level, (trunk, arms, hands, legs, feet, head) = pattern()
    x, y, _ = points.T
    uniform = random.uniform
    coat, skirt = (loose and random.random() < share for share in (0.12, 0.15))
    top, bottom = uniform(0.003, (0.026, 0.016)) if loose else uniform(0, 0.003, 2)
    hair = random.choice([0.002, uniform(0.003, 0.015), uniform(0.01, 0.035)], p=(0.15, 0.6, 0.25))
    hem = uniform(0.28, 0.46) if coat else uniform(0.46, 0.58)
    lengths = 0, uniform(0.6, 0.66), uniform(0.68, 0.76), 0.83
    sleeves = 0 if coat else random.choice(lengths, p=(0.55, 0.08, 0.33, 0.04))
    short = skirt or random.random() < 0.17
    cuffs = uniform(0.15, 0.43) if short else uniform(0.03, 0.06)
    flare = uniform(0, 0.035) if loose and not skirt and random.random() < 0.6 else 0
    depth = (
        top * (trunk * (level > hem) + arms * (level > sleeves))
        + (bottom + flare * (1 - level / 0.5).clip(0))
        * (trunk * (level <= hem) + legs)
        * (level > cuffs)
        + uniform(0, 0.014) * feet
        + hair * head * (hairline(y, level) / 0.02).clip(0, 1)
    )
    drapes: list[Drape] = []

    def hang(zone: Zone, among: Flags, *moves: ArrayLike, out: float = 0) -> None:
        found = np.flatnonzero(among)
        chosen = np.sort(random.permutation(found)[:150])
        offsets = np.array([(0, 0, 0), *moves])[:, None] + out * normals[chosen]
        anchors = np.tile(chosen, len(offsets))
        drapes.append(Drape(anchors, offsets.reshape(-1, 3).astype(np.float32), zone))

    def carry(zone: Zone, nearness: Floats, middle: ArrayLike, radii: ArrayLike) -> None:
        ball = random.normal(size=(80, 3))
        ball /= np.linalg.norm(ball, uniform(2.5, 6), axis=1, keepdims=True)
        offsets = (ball * np.asarray(radii) + np.asarray(middle)).astype(np.float32)
        drapes.append(Drape(np.full(len(ball), nearness.argmax()), offsets, zone))

    body, side = trunk + legs > 0.9, random.choice([-1, 1])
    if random.random() < 0.33:  # Long hair
        crown = (head > 0.5) & (hairline(y, level) > 0.01) & (level < 0.975) & (y > -0.07)
        hang(Zone.HAIR, crown, (0, uniform(0.02, 0.07), -uniform(0.05, 0.3)), out=0.004)
    if random.random() < 0.08:  # A bun
        hang(Zone.HAIR, (level > 0.985) & (abs(x) < 0.04), (0, 0.04, uniform(0.01, 0.06)))
    if loose and random.random() < 0.08:  # A hat, perhaps with a peak
        hang(Zone.HAT, level > 0.955, out=0.008)
        if random.random() < 0.6:
            hang(Zone.HAT, (abs(level - 0.96) < 0.006), (0, -0.08, 0), out=0.008)
    if coat or (loose and random.random() < 0.75):  # A top that hangs straight
        hang(Zone.TRUNK, body & (level > hem) & (level < uniform(0.66, 0.76)), out=0.004)
    if skirt and cuffs < hem:
        hang(Zone.LEG, body & (level > cuffs) & (level < hem + 0.02))
    if loose and random.random() < 0.2:  # A collar or a hood
        hang(Zone.HOOD, body & (level > 0.81) & (abs(x) < 0.09), (0, 0.04, uniform(0.02, 0.07)))
    if loose and random.random() < 0.35:
        radii = uniform((0.12, 0.07, 0.16), (0.18, 0.13, 0.25))
        back = y - 5 * abs(x) - 5 * abs(level - 0.7)
        carry(Zone.BACKPACK, back, (0, 0.6 * radii[1], -uniform(0, 0.1)), radii)
    if loose and random.random() < 0.16:  # A bag in one hand
        radii = uniform((0.03, 0.1, 0.1), (0.08, 0.2, 0.2))
        carry(Zone.BAG, hands * x * side, (0, 0, -0.8 * radii[2]), radii)
    strap = None
    if loose and random.random() < 0.28:  # A bag on a strap, at the side or behind
        behind = random.random() < 0.35
        hip = trunk * (x * side + 2 * behind * y) - 5 * abs(level - uniform(0.5, 0.66))
        radii = uniform((0.04, 0.1, 0.09), (0.09, 0.21, 0.2))
        if behind:
            carry(Zone.BAG, hip, (0, 0.05, 0), radii[[1, 0, 2]])
        else:
            carry(Zone.BAG, hip, (0.04 * side, uniform(-0.08, 0.1), 0), radii)
        strap = 0.11 * random.choice([-1, 1]), 0.16 * side
    padding = np.pad(normals * depth[:, None], ((0, len(JOINTS)), (0, 0)))
    return Outfit(padding.astype(np.float32), drapes, hem, sleeves, cuffs, strap)
