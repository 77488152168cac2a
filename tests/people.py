"""Pictures for the tests."""

import numpy as np
from PIL import Image
from scipy import ndimage

COLOURS = [
    (200, 30, 30),
    (30, 60, 190),
    (40, 150, 60),
    (225, 200, 50),
    (235, 235, 235),
    (210, 50, 200),
]

VARIATIONS = [
    "standard",
    "neck",
    "neck+",
    "chest",
    "chest+",
    "thin",
    "fat",
    "long head",
    "wide head",
]


def person(number, shot=0):
    """One of 36 people who differ in top and trousers. Each shot has its own place and noise."""
    random = np.random.default_rng([number, shot])
    picture = np.empty((128, 48, 3))
    picture[:] = np.linspace(170, 70, 128)[:, None, None]
    x = 24 + random.integers(-2, 3)
    picture[4:22, x - 6 : x + 6] = (40, 35, 30)
    picture[22:68, x - 12 : x + 12] = COLOURS[number % 6]
    picture[68:122, x - 9 : x + 9] = np.multiply(COLOURS[number // 6], 0.6)
    picture = ndimage.gaussian_filter(picture, 1, axes=(0, 1))  # No lens is sharp to the pixel.
    return (picture + random.normal(0, 3, (128, 48, 1))).clip(0, 255).astype(np.uint8)


def save(pixels, path, *args, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, *args, **options)
    return path


def crowd(gallery, count=24, **options):
    """Add people 0 to count - 1, and return their sightings' ids."""
    return gallery.add([person(i) for i in range(count)], crops=True, **options).sightings
