"""Avatars' silhouettes with the flaws of real masks, and what a network should say of each."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np
from joblib import Parallel, delayed

from resight.arrays import Floats, Grey
from resight.avatars.fabrics import clouds
from resight.avatars.photos import VIEWS, Photo
from resight.avatars.shots import Shot, public_shots
from resight.measuring import figure_of
from resight.parallel import CORES, stream
from resight.people.network import see
from resight.records import Progress
from resight.shape.silhouette import NoSilhouetteError, find_silhouette

_FRAMES = 8
_CHUNK = 100  # Avatars for a process at a time
_UNSLICED = 0.92  # The share of its area that a figure keeps when it loses only an arm
_SIDE = 0.85  # The sine of the turn from which a view is from the side: 58 degrees


@dataclass(frozen=True)
class Example:
    """A silhouette as ``find_silhouette`` gives it, with the truth of its ``READING``."""

    cover: Grey
    avatar: int
    traits: Floats
    shown: float
    stranger: bool
    side: bool
    headless: bool
    sliced: bool
    segmented: bool = False


def make_examples(seed: int, avatars: int, progress: Progress | None) -> list[Example]:
    """Render each avatar several times, on all cores."""
    chunks = (range(i, min(i + _CHUNK, avatars)) for i in range(0, avatars, _CHUNK))
    examples: list[Example] = []
    pool = Parallel(CORES if avatars > _CHUNK else 1, return_as="generator")
    for made in pool(delayed(_chunk)(seed, chunk) for chunk in chunks):
        examples += made
        if progress:
            progress(examples[-1].avatar + 1, avatars)
    return examples


def segmented_examples(
    photos: Sequence[Photo], seed: int, progress: Progress | None
) -> list[Example]:
    """Cut silhouettes from photos, ``VIEWS`` of an avatar, with the person network."""
    random, examples = np.random.default_rng(seed), []
    covers = stream(lambda photo: see(photo.picture).cover, photos)
    for number, (photo, cover) in enumerate(zip(photos, covers, strict=True)):
        if progress:
            progress(number, len(photos))
        height, width, _ = photo.picture.shape
        width = round(width * np.exp(random.normal(0, 0.05)))  # Crops are often stretched.
        with suppress(NoSilhouetteError):
            truth = photo.traits, photo.shown, False, _sideways(photo.yaw), False, False
            examples.append(
                Example(figure_of(cover, height, width), number // VIEWS, *truth, segmented=True)
            )
    return examples


def _sideways(yaw: float) -> bool:
    return bool(abs(np.sin(np.radians(yaw))) > _SIDE)


def _chunk(seed: int, avatars: range) -> list[Example]:
    examples = []
    for avatar in avatars:
        random = np.random.default_rng([seed, avatar, 1])
        for shot in public_shots(seed, avatar, _FRAMES):
            with suppress(NoSilhouetteError):
                examples.append(_example(shot, random))
    return examples


def _example(shot: Shot, random: np.random.Generator) -> Example:
    left, top, width, height = cv2.boundingRect(shot.mask)
    mask, chance = shot.mask.copy(), random.random(5)
    stranger = chance[0] < 0.06
    shown = random.uniform(0.25, 1) if chance[1] < 0.12 else 1
    shown = random.uniform(0.8, 1) if chance[1] > 0.86 else shown
    crown = random.uniform(0, 0.12) if chance[2] < 0.06 else 0
    mask[top + round(shown * height) :] = mask[: top + round(crown * height)] = 0
    if chance[3] < 0.1:  # Hands out of the frame
        reach = round(height * random.uniform(0.22, 0.35))
        mask[:, : max(left + width // 2 - reach, 0)] = mask[:, left + width // 2 + reach :] = 0
    area = np.count_nonzero(mask)
    if chance[4] < 0.07:  # Stepping into the frame
        edge = left + round(width * random.uniform(0, 0.5))
        mask[:, :: random.choice([-1, 1])][:, :edge] = 0
    sliced = bool(np.count_nonzero(mask) < _UNSLICED * area)
    mask = _roughened(_stranger(mask, random) if stranger else mask, random)
    side, cover = _sideways(shot.camera.yaw), find_silhouette(mask).cover
    return Example(cover, shot.avatar, shot.traits, shown, stranger, side, crown > 0.035, sliced)


def _roughened(mask: Grey, random: np.random.Generator) -> Grey:
    """Round off the outline and let it wander, as a segmenter does, or add specks."""
    if random.random() < 0.7:
        soft = cv2.GaussianBlur(mask, (0, 0), len(mask) * random.uniform(0.001, 0.008))
        drift = _clouds(random, mask.shape, random.integers(8, 40)) * random.uniform(0, 40)
        mask = 255 * (soft > (128 + random.normal(0, 15) + drift).clip(20, 235)).view(np.uint8)
    if random.random() < 0.1:
        mask = np.where(random.random(mask.shape) < random.uniform(0, 0.08), 255 - mask, mask)
    return np.pad(mask, 4)


def _stranger(mask: Grey, random: np.random.Generator) -> Grey:
    """Make something that cannot be measured: part of a person, two of them, or a plain shape."""
    height, width = mask.shape
    plain, uniform = np.zeros_like(mask), random.uniform
    match random.integers(8):
        case 0:
            return mask[round(height * uniform(0.22, 0.6)) :]
        case 1 | 2:
            return np.rot90(mask, int(random.integers(1, 4)))
        case 3:
            shift = round(height * uniform(0, 0.1)), round(height * uniform(0.12, 0.3))
            wide = np.pad(mask, [(0, length) for length in shift])
            return (wide | np.roll(wide, shift, (0, 1)))[:, :: random.choice([-1, 1])]
        case 4:
            return np.full((height, round(height * uniform(0.1, 1.2))), 255, np.uint8)
        case 5:
            size = uniform(0.3, 1, 2) * (width, height)
            cv2.ellipse(plain, ((width / 2, height / 2), tuple(size), 0), 255, -1)
        case 6:
            corners = random.integers(0, (width, height), (random.integers(3, 9), 2), np.int32)
            cv2.fillPoly(plain, [corners], 255)
        case _:
            plain[_clouds(random, mask.shape, random.integers(3, 20)) > uniform(-0.3, 0.7)] = 255
    return plain


def _clouds(random: np.random.Generator, shape: tuple[int, ...], cells: np.integer) -> Floats:
    return clouds(random, shape, (int(cells), int(cells) // 2 + 1))
