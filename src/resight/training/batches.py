"""Batches of avatars who are hard to tell apart, with their photos varied."""

from collections.abc import Sequence

import cv2
import numpy as np

from resight.arrays import Floats, Grey, Indices, Picture
from resight.avatars.photos import LOOKS, VIEWS, Photo
from resight.people.parts import INPUT, MAP, Part

PEOPLE = 32
"""In one batch, with two photos each."""

_DOUBT = 0.06  # Added to each one's colours, so that they meet other strangers each time


class Batches:
    """Gives everybody once in each round, beside a relative and strangers in similar colours."""

    def __init__(self, photos: Sequence[Photo], seed: int) -> None:
        self._photos, self._seed = photos, seed
        colours = np.array([_colours(photo) for photo in photos]).reshape(-1, VIEWS, 2, 3)
        logs = np.log(colours.mean(axis=1) + 30)
        self._colours = (logs - 0.7 * logs.mean(axis=2, keepdims=True)).reshape(-1, 6)
        self._drawn: list[Indices] = []

    def draw(self, step: int, random: np.random.Generator) -> tuple[Indices, Picture, Grey]:
        """Give a step's people, each twice, with their pictures at ``INPUT`` and their parts."""
        while len(self._drawn) <= step:
            self._drawn += self._round(np.random.default_rng([self._seed, len(self._drawn), 1]))
        people = self._drawn[step].repeat(2)
        views = random.random((len(people) // 2, VIEWS)).argsort()[:, :2].ravel()
        shown = [_varied(random, self._photos[i]) for i in people * VIEWS + views]
        pictures, parts = map(np.stack, zip(*shown, strict=True))
        return people, pictures, parts

    def _round(self, random: np.random.Generator) -> list[Indices]:
        def split(pairs: Indices) -> list[Indices]:
            if (count := 2 * len(pairs) // PEOPLE) < 2:
                return [pairs.ravel()[:PEOPLE]]
            own = colours[pairs[:, 0]] - colours[pairs[:, 0]].mean(axis=0)
            order = (own @ (own.T @ own @ random.normal(size=own.shape[1]))).argsort()
            low, high = np.split(pairs[order], [count // 2 * PEOPLE // 2])
            return split(low) + split(high)

        colours = random.normal(self._colours, _DOUBT)
        families = np.arange(len(colours)).reshape(-1, LOOKS)
        batches = split(random.permuted(families, axis=1).reshape(-1, 2))
        return [batches[i] for i in random.permutation(len(batches))]


def _colours(photo: Photo) -> Floats:
    """Give the mean colours of the top and the bottom."""
    parts = photo.parts[2::4, 2::4]
    small = cv2.resize(photo.picture, parts.shape[::-1], interpolation=cv2.INTER_AREA)
    worn = (small[parts == part] for part in (Part.UPPER, Part.LOWER))
    return np.array([(pixels.sum(axis=0) + 60) / (len(pixels) + 1) for pixels in worn], np.float32)


def _varied(random: np.random.Generator, photo: Photo) -> tuple[Picture, Grey]:
    """Trim a photo, perhaps mirror it, and change its exposure and cast."""
    (top, bottom), (left, right) = abs(random.normal(0, [[0.015], [0.03]], (2, 2)))
    mirror = random.choice([-1, 1])

    def moved(plane: Grey, size: tuple[int, int], how: int) -> Grey:
        height, width = plane.shape[:2]
        rows = slice(round(top * height), round((1 - bottom) * height))
        kept = plane[rows, round(left * width) : round((1 - right) * width)]
        return np.asarray(cv2.resize(kept, size[::-1], interpolation=how)[:, ::mirror])

    cast = random.normal(0, random.choice([0.015, 0.06], p=(0.9, 0.1)), 3)
    curve = np.linspace(0, 1, 256)[None, :, None] ** np.exp(random.normal(0, 0.08))
    levels = 255 * (curve * np.exp(random.normal(0, 0.08) + cast)).clip(0, 1)
    picture = np.asarray(cv2.LUT(photo.picture, levels.astype(np.uint8)), np.uint8)
    if random.random() < 0.04:
        picture[:] = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[..., None]
    return moved(picture, INPUT, cv2.INTER_LINEAR), moved(photo.parts, MAP, cv2.INTER_NEAREST_EXACT)
