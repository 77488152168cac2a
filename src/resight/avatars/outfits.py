"""What clothes, hair and bags add to a body's outline."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np

from resight.arrays import Flags, Floats, Indices
from resight.avatars.mannequin import JOINTS, base_shape, mannequin

Drape = tuple[Indices, Floats]
"""Something convex that hangs from the body: some of its vertices, and an offset for each."""


@dataclass(frozen=True)
class Outfit:
    """How far each point of a shape stands out, and what hangs from it. The default is nothing."""

    padding: Floats | float = 0
    drapes: list[Drape] = field(default_factory=list)


def random_outfit(random: np.random.Generator, *, loose: bool) -> Outfit:
    """Draw hair, and clothes that fit closely, or that range from a shirt to a coat and bags."""
    points, normals, level, parts = _regions()
    x, y, _ = points.T
    uniform = random.uniform
    top, bottom = uniform(0.003, (0.016, 0.012)) if loose else uniform(0, 0.003, 2)
    hair = random.choice([0.002, uniform(0.003, 0.015), uniform(0.01, 0.035)], p=(0.15, 0.6, 0.25))
    hem = uniform(0.46, 0.56)
    depth = (
        top * (level > hem) * (parts["trunk"] + parts["arms"] * (level > uniform(0.5, 0.76)))
        + bottom * (parts["trunk"] + parts["legs"]) * (level <= hem) * (level > uniform(-0.3, 0.4))
        + uniform(0, 0.012) * parts["feet"]
        + hair * parts["scalp"]
    )
    drapes: list[Drape] = []

    def hang(among: Flags, *offsets: tuple[float, float, float]) -> None:
        chosen = np.flatnonzero(among)[::3]
        moves = np.array(offsets or [(0, 0, 0)], np.float32)
        drapes.append((np.tile(chosen, len(moves)), moves.repeat(len(chosen), axis=0)))

    body = parts["trunk"] + parts["legs"] > 0.9
    if random.random() < 0.25:  # Long hair
        hang((parts["scalp"] > 0.5) & (level < 0.97), (0, 0, 0), (0, 0.03, -uniform(0.05, 0.25)))
    if random.random() < 0.15:  # A bun
        hang((level > 0.985) & (abs(x) < 0.04), (0, 0, 0), (0, 0.04, uniform(0.01, 0.06)))
    if loose and random.random() < 0.7:  # A top that hangs straight
        hang(body & (level > hem) & (level < uniform(0.66, 0.76)))
    if loose and random.random() < 0.2:  # A skirt, or a coat's tails
        hang(body & (level > uniform(0.15, 0.42)) & (level < 0.56))
    if loose and random.random() < 0.15:  # A collar or a hood
        hang(body & (level > 0.81) & (abs(x) < 0.09), (0, 0, 0), (0, 0.03, uniform(0.02, 0.08)))
    if loose and random.random() < 0.2:  # A backpack
        hang(body & (abs(level - 0.7) < 0.1) & (abs(x) < 0.13) & (y > 0), (0, 0, 0), (0, 0.17, 0))
    if loose and random.random() < 0.15:  # A bag in one hand
        hand = (parts["hands"] > 0.9) & (x * random.choice([-1, 1]) > 0)
        hang(hand, (0, 0, 0), (0.04, 0.12, -0.25), (-0.04, -0.12, -0.25))
    padding = np.pad(normals * depth[:, None], ((0, len(JOINTS)), (0, 0)))
    return Outfit(padding.astype(np.float32), drapes)


@cache
def _regions() -> tuple[Floats, Floats, Floats, dict[str, Floats]]:
    """Give the mean body's vertices, their normals, their share of its height, and their parts."""
    model, points = mannequin(), base_shape(age=0.8)[: -len(JOINTS)]
    a, b, c = points[model.faces.T]
    normals = np.zeros_like(points)
    np.add.at(normals, model.faces, np.cross(b - a, c - a)[:, None])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)
    level = (points[:, 2] - points[:, 2].min()) / np.ptp(points[:, 2])
    parts = {
        "trunk": model.follows("root", "spine", "clavicle"),
        "arms": model.follows("upperarm", "lowerarm"),
        "hands": model.follows("wrist"),
        "legs": model.follows("upperleg", "lowerleg"),
        "feet": model.follows("foot"),
        "scalp": ((level - 0.935 + 0.25 * (points[:, 1] + 0.03)) / 0.02).clip(0, 1)
        * model.follows("head"),
    }
    return points, normals, level, parts
