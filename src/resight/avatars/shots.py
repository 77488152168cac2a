"""Avatars as cameras see them: the paper's set, and members of the public."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from resight.arrays import Floats, Grey
from resight.avatars.bodies import random_body, vary
from resight.avatars.camera import Camera, silhouette
from resight.avatars.mannequin import base_shape
from resight.avatars.outfits import random_outfit
from resight.avatars.poses import Gait, angles, clearance, posed
from resight.avatars.tape import measure_mesh
from resight.shape.traits import PAPER_TRAITS, TRAITS

FRAMES = 4

VARIATIONS = (
    ("neck", 100),
    *(("neck", 200), ("neck", 300), ("chest", 200), ("chest", 300), ("body", 50), ("body", 200)),
    *(("head_length", 125), ("head_width", 125)),
)
"""Rows (a) to (i) of the paper's Table 1: a trait, and its percentage."""

GAINS = {"neck": 0.35, "chest": 0.12, "body": 0.5, "head_length": 1, "head_width": 1}
"""What 100 points add to a trait on the mesh. Taken literally, 300% would not be human."""

_BASES = [
    {"gender": gender, "age": age, "muscle": muscle, "weight": weight, "height": height}
    for gender in (0, 1)
    for age, muscle, weight, height in (
        (0.75, 0.7, 0.55, 0.5),
        (0.85, 0.5, 0.7, 0.4),
        (0.95, 0.4, 0.6, 0.3),
    )
]
PAPER_AVATARS = len(_BASES) * len(VARIATIONS)


@dataclass(frozen=True)
class Shot:
    """One silhouette, and the truth about it.

    Attributes:
        mask: the person, as 255 on 0.
        avatar: the body's number.
        traits: the ``TRAITS``, measured on the undressed mesh.
        camera: what saw it.
    """

    mask: Grey
    avatar: int
    traits: Floats
    camera: Camera


def paper_set(seed: int, frames: int = FRAMES) -> Iterator[Shot]:
    """Yield random frames of each of 54 avatars, as they walk towards one camera."""
    random, camera = np.random.default_rng(seed), Camera(pixels=480)
    for number, base in enumerate(base_shape(None, **phenotype) for phenotype in _BASES):
        for avatar, (trait, percent) in enumerate(VARIATIONS, number * len(VARIATIONS)):
            change = GAINS[trait] * (percent / 100 - 1)
            shape = vary(base, trait, 1 + change)
            if trait == "chest":  # The paper's is a width, and the arms hang from its edges.
                shape = vary(shape, "shoulders", 1 + change / 2)
            for phase in random.random(frames):
                mask = silhouette(posed(shape, angles(Gait(), phase, clearance(shape))), camera)
                yield Shot(mask, avatar, _traits(shape), camera)


def percentages(avatar: int) -> list[int]:
    """Give the row of Table 1 for one of the paper's avatars."""
    trait, percent = VARIATIONS[avatar % len(VARIATIONS)]
    return [percent if name == trait else 100 for name in PAPER_TRAITS]


def public_shots(seed: int, avatar: int, frames: int) -> Iterator[Shot]:
    """Yield one member of the public, each time in another outfit and pose, on another camera."""
    random = np.random.default_rng([seed, avatar])
    shape = random_body(random)
    traits, least_arms = _traits(shape), clearance(shape)
    for _ in range(frames):
        posing = random.random() < 0.35
        outfit = random_outfit(random, loose=random.random() < (0.15 if posing else 0.65))
        gait, camera = _scene(random, posing)
        turns = angles(gait, random.random(), least_arms)
        turns += random.normal(0, 2, turns.shape) * (np.arange(len(turns)) > 0)[:, None]
        mask = silhouette(posed(shape + outfit.padding, turns), camera, outfit.drapes)
        yield Shot(mask, avatar, traits, camera)


def _traits(shape: Floats) -> Floats:
    return measure_mesh(shape)[: len(TRAITS)]


def _scene(random: np.random.Generator, posing: bool) -> tuple[Gait, Camera]:
    """Draw a passer-by under a surveillance camera, or someone who poses for a near one."""
    uniform, normal = random.uniform, random.normal
    pixels = int(np.exp(uniform(np.log(36), np.log(900))).clip(max=320))
    stance = {
        "elbows": uniform(0, 30),
        "feet": uniform(-5, 25),
        "stoop": normal(1, 3),
        "droop": normal(6, 6),
    }
    if posing:
        gait = Gait(0, 0, uniform(6, 45), legs=uniform(-2, 8), **stance)
        yaw = normal(0, 6) + random.choice([0, 90, 180, 270], p=(0.7, 0.1, 0.1, 0.1))
        return gait, Camera(
            yaw, normal(10, 10), normal(0, 5), normal(0, 1.2), uniform(1.3, 3.8), pixels
        )
    stride = uniform(10, 28) * (random.random() < 0.8)
    gait = Gait(stride, stride * uniform(0.2, 1), uniform(5, 16), legs=uniform(-2, 3), **stance)
    yaw = uniform(0, 360) if random.random() < 0.6 else normal(0, 15) + random.choice([0, 180])
    return gait, Camera(yaw, uniform(0, 35), normal(0, 4), normal(0, 2), uniform(3, 15), pixels)
