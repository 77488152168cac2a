"""Crops of dressed avatars, as a detector would cut them from a poor camera's picture."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from resight.arrays import Floats, Grey, Picture
from resight.avatars.bodies import random_body
from resight.avatars.camera import Camera, Surface, surface
from resight.avatars.fabrics import clouds
from resight.avatars.looks import Look, Painter
from resight.avatars.mannequin import JOINTS
from resight.avatars.outfits import Outfit, random_outfit
from resight.avatars.poses import Gait, angles, clearance, posed
from resight.avatars.scenery import SIZE, street
from resight.avatars.tape import measure_mesh
from resight.people.parts import MAP
from resight.shape.traits import TRAITS

LOOKS, VIEWS = 4, 3
"""A family is so many look-alikes with one body, each in so many photos.

The first two share a cut of clothes, as do the last two. The third wears the first's cloth, and
the fourth the second's.
"""

_POSES = 4
_PIXELS = 168
_LEFT = np.char.endswith(JOINTS, ".L")[:, None]

Figure = tuple[Floats, Grey]
"""A lit person's colours and parts."""


@dataclass(frozen=True)
class Photo:
    """One crop, and the truth about it.

    Attributes:
        jpeg: the crop, in its own proportions.
        parts: each pixel's ``Part``, stretched to ``MAP``.
        yaw: 0 for the front, in degrees.
        traits: the ``TRAITS``, measured on the undressed mesh.
        shown: the share of the person's height in view, from the crown down.
    """

    jpeg: bytes
    parts: Grey
    yaw: float
    traits: Floats
    shown: float

    @property
    def picture(self) -> Picture:
        """Decode the crop."""
        return np.asarray(cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR_RGB))


def photograph(seed: int, families: range) -> Iterator[Photo]:
    """Yield ``LOOKS`` x ``VIEWS`` photos of each family, one person after another."""
    random = np.random.default_rng([seed, families.start, 2])
    streets = deque((street(random) for _ in range(6)), maxlen=24)
    passers: deque[Figure] = deque(maxlen=60)
    for _ in families:
        streets.append(street(random))
        shape = random_body(random)
        traits, least_arms = measure_mesh(shape)[: len(TRAITS)], clearance(shape)
        first, others = Look.random(random), list(passers)
        second = first.alike(random)
        for i, look in enumerate([first, second, first.matching(random), second.matching(random)]):
            if i % 2 == 0:
                outfit = random_outfit(random, loose=random.random() < 0.93)
                views = [_view(random, shape, outfit, least_arms) for _ in range(_POSES)]
            painter = Painter(outfit, look)
            for chosen in random.choice(_POSES, VIEWS, replace=False):
                seen, yaw = views[chosen]
                figure = lit(random, seen, painter)
                scene = streets[random.integers(len(streets))]
                picture, parts, shown = _staged(random, figure, scene, others)
                parts = np.asarray(
                    cv2.resize(parts, MAP[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
                )
                yield Photo(_filmed(random, picture), parts, yaw, traits, shown)
            passers.append(figure)


def _view(
    random: np.random.Generator, shape: Floats, outfit: Outfit, least_arms: float
) -> tuple[Surface, float]:
    uniform, normal = random.uniform, random.normal
    stride, phase = uniform(10, 28) * (random.random() < 0.85), random.random()
    gait = Gait(
        stride,
        stride * uniform(0.2, 1),
        uniform(3, 14),
        0,
        uniform(-2, 3),
        uniform(-5, 20),
        normal(2, 4),
        normal(5, 5),
    )
    # Either arm may hold something up.
    bends = np.where(random.random(2) < 0.22, uniform(50, 135, 2), uniform(0, 35, 2))
    left, right = (angles(replace(gait, elbows=bend), phase, least_arms - 4) for bend in bends)
    turns = np.where(_LEFT, left, right)
    turns[1:] += normal(0, 2.5, turns[1:].shape)
    turns[JOINTS.index("head")] += normal((6, 0, 0), (9, 2, 15))
    yaw, elevation = uniform(0, 360), min(abs(normal(0, 20)), 50)
    camera = Camera(yaw, elevation, normal(0, 4), normal(0, 2.5), uniform(3, 15), _PIXELS)
    return surface(posed(shape + outfit.padding, turns), camera, outfit.drapes), yaw


def lit(random: np.random.Generator, seen: Surface, painter: Painter) -> Figure:
    """Shade a person under the sky and a sun, with creases in their clothes."""
    colours, parts = painter.paint(seen.places, seen.zones)
    uniform, size = random.uniform, seen.mask.shape
    sun = random.normal((0, -0.5, 0.8), 0.6).astype(np.float32)
    creases = clouds(random, size, (int(uniform(12, 50)), int(uniform(8, 26))))[seen.mask]
    creases *= abs(clouds(random, size, (10, 5))[seen.mask]) * uniform(0.05, 0.3)
    direct = (sun / np.linalg.norm(sun) @ seen.normals + 1.5 * creases).clip(0)
    if random.random() < 0.2:  # Under a tree
        direct *= (0.5 + 2 * clouds(random, size, (7, 3))[seen.mask]).clip(0, 1)
    sky = 0.8 + 0.22 * seen.normals[2] - 0.12 * seen.normals[1] + 0.5 * creases
    sunny = uniform(0, 0.9) ** 2
    light = ((1 - 0.45 * sunny) * sky + sunny * direct) * (1 - (9 * seen.hollows).clip(0, 0.45))
    # A person may be in more light than what is behind them, or less, and in light of its own hue.
    light *= np.exp(random.normal(-0.05, 0.18) + random.normal(0.1, 0.25) * (seen.places[2] - 0.5))
    colours = colours * np.exp(random.normal(0, 0.03) * np.array([1, 0, -1]))
    picture, labels = np.zeros((*size, 3), np.float32), np.zeros(size, np.uint8)
    picture[seen.mask] = colours * light[:, None] + uniform(0, 0.09) * direct[:, None] ** 3
    labels[seen.mask] = parts
    return picture, labels


def _staged(
    random: np.random.Generator, figure: Figure, scene: Floats, others: list[Figure]
) -> tuple[Floats, Grey, float]:
    """Stand a figure in a street, and cut a box around it. Also give how much of it shows."""
    uniform = random.uniform
    behind = scene
    scene = np.roll(behind, random.integers(SIZE), axis=1) * np.float32(uniform(0.7, 1.25))
    labels = np.zeros((SIZE, SIZE), np.uint8)

    def stand(figure: Figure, x: float, y: float, scale: float, own: bool = False) -> None:
        height, width = figure[1].shape
        move = np.array(
            [
                [scale, 0, round(SIZE / 2 + x - scale * width / 2)],
                [0, scale, round(SIZE / 2 + y - scale * height / 2)],
            ]
        )
        colours, parts = (
            cv2.warpAffine(plane, move, (SIZE, SIZE), flags=cv2.INTER_NEAREST) for plane in figure
        )
        cv2.copyTo(colours, parts, scene)
        np.copyto(labels, parts * own, where=parts > 0)

    # Their shadow lies on the ground from their feet.
    height, width = figure[1].shape
    lean, length = uniform(-1.2, 1.2), uniform(-0.3, 0.4)
    feet = height - 0.07 * _PIXELS
    fall = np.array(
        [
            [1, -lean, (SIZE - width) / 2 + lean * feet],
            [0, length, (SIZE - height) / 2 + (1 - length) * feet],
        ]
    )
    shadow = cv2.blur(
        cv2.warpAffine((figure[1] > 0).astype(np.float32), fall, (SIZE, SIZE)),
        (int(uniform(2, 14)),) * 2,
    )
    scene *= 1 - uniform(0, 0.65) * shadow[..., None]
    for _ in range(random.choice(3, p=(0.65, 0.25, 0.1)) if others else 0):
        aside, scale = random.choice([-1, 1]) * uniform(16, 55), uniform(0.5, 1)
        stand(
            others[random.integers(len(others))], aside, -uniform(20, 110) * (1.05 - scale), scale
        )
    stand(figure, 0, 0, 1.0, own=True)
    left, top, width, height = cv2.boundingRect(labels)
    if others and random.random() < 0.1:
        aside = random.choice([-1, 1]) * uniform(26, 55)
        stand(others[random.integers(len(others))], aside, uniform(10, 100), uniform(1, 1.2))
    floor = SIZE
    if random.random() < 0.08:  # A wall, a car or a post
        floor, x = top + int(height * uniform(0.6, 0.9)), int(uniform(60, 150))
        post = random.random() < 0.4
        hidden = np.s_[top:, x : x + int(uniform(2, 9))] if post else np.s_[floor:, x : x + 90]
        scene[hidden], labels[hidden] = behind[::-1][hidden] * uniform(0.4, 1.3), 0
        floor = SIZE if post or x > left else floor

    loose = random.random() < 0.25
    above, below = height * (uniform(0, 0.16, 2) if loose else uniform(-0.015, 0.055, 2))
    if random.random() < 0.08:
        below = -height * uniform(0, 0.4)
    tall = height + above + below
    wide = width * uniform(0.95, 1.25) if random.random() < 0.4 else tall * uniform(0.33, 0.52)
    wide = max(wide, 0.8 * width, 0.22 * tall)
    middle = left + width / 2 + random.normal(0, 0.05 * wide)
    y0, y1, x0, x1 = np.clip(
        [top - above, top + height + below, middle - wide / 2, middle + wide / 2], 0, SIZE
    ).astype(int)
    return scene[y0:y1, x0:x1], labels[y0:y1, x0:x1], min((min(y1, floor) - top) / height, 1)


def _filmed(random: np.random.Generator, scene: Floats) -> bytes:
    """Record a scene with a camera's own exposure, cast, blur, noise and compression."""
    uniform, normal = random.uniform, random.normal
    scale = min(np.exp(uniform(np.log(0.45), np.log(1.6))), 1)
    blurred = cv2.GaussianBlur(
        scene, (0, 0), uniform(0.35, 0.7) / scale, sigmaY=uniform(0.35, 0.6) / scale
    )
    picture = cv2.resize(blurred, None, fx=scale, fy=scale)
    if random.random() < 0.4:  # Sharpened
        picture += uniform(0.3, 1.5) * (picture - cv2.GaussianBlur(picture, (0, 0), 1))
    saturation = np.exp(normal(-0.08, 0.22))
    gains = np.exp(normal(0, 0.25) + normal(0, random.choice([0.025, 0.07], p=(0.7, 0.3)), 3))
    mixing = gains[:, None] * (saturation * np.eye(3) + (1 - saturation) / 3)
    picture = cv2.pow(cv2.transform(picture, mixing).clip(1e-4, 1), np.exp(normal(0, 0.18)))
    if random.random() < 0.15:  # Burnt lights and crushed shadows
        picture = ((picture - uniform(0, 0.1)) * uniform(1.1, 2)).clip(0, 1)
    haze = abs(normal(0, 0.06))
    noise = random.standard_normal(picture.shape, np.float32) * uniform(0, 0.02)
    levels = (255 * (haze + (1 - haze) * picture + noise)).clip(0, 255).astype(np.uint8)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(uniform(45, 96))]
    return cv2.imencode(".jpg", levels[..., ::-1], quality)[1].tobytes()
