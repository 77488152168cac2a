"""Simple drawn pedestrians, each of whom can be seen by any number of cameras."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

_TOPS = (
    "#b3302e",
    "#27508f",
    "#2f7548",
    "#d9b53c",
    "#e4e2dc",
    "#26272b",
    "#77797d",
    "#70408a",
    "#d9772f",
)
_TROUSERS = ("#22283a", "#3c5578", "#202022", "#8c7b5e", "#5d6064")
_SKIN = ("#f0c9a8", "#d6a277", "#a8714a", "#6e452c")
_HAIR = ("#1d1713", "#54371f", "#b08d4f", "#8d8d8d")
_ZOOM = 3  # Drawn large and shrunk, for smooth edges


def draw_figure(person: int, camera: int) -> NDArray[np.uint8]:
    """Draw a person as a camera sees them, at 128x48. The pose, ground and light all differ."""
    wardrobe, moment = (
        np.random.default_rng([0, person]),
        np.random.default_rng([1, person, camera]),
    )
    top, accent, bag = wardrobe.choice(_TOPS, 3, replace=False)
    trousers, skin, hair = (wardrobe.choice(colours) for colours in (_TROUSERS, _SKIN, _HAIR))
    pattern, has_bag, half = (
        wardrobe.integers(4),
        wardrobe.random() < 0.4,
        wardrobe.uniform(8.5, 11.5),
    )

    wall, ground = (tuple(moment.integers(110, 175) + moment.integers(-9, 10, 3)) for _ in range(2))
    image = Image.new("RGB", (48 * _ZOOM, 128 * _ZOOM), wall)
    pen = ImageDraw.Draw(image)
    middle, drop, stride = 24 + moment.uniform(-3, 3), moment.uniform(-2, 2), moment.uniform(0, 7)

    def at(*points: tuple[float, float]) -> list[tuple[float, float]]:
        return [((middle + x) * _ZOOM, (y + drop) * _ZOOM) for x, y in points]

    pen.rectangle(at((-40, moment.uniform(45, 85)), (40, 140)), ground)
    for side in (-1, 1):
        foot = side * (4 + stride)
        pen.line(at((side * 4.5, 64), (foot, 118)), trousers, 9 * _ZOOM)
        pen.ellipse(at((foot - 5, 116), (foot + 5, 123)), "#1b1b1d")
        hand = side * (half + 2 + stride / 3)
        pen.ellipse(at((hand - 2.5, 62), (hand + 2.5, 69)), skin)
        pen.line(at((side * half, 27), (hand, 64)), top, 5 * _ZOOM)
    pen.rectangle(at((-2.5, 18), (2.5, 26)), skin)
    pen.rounded_rectangle(at((-half - 1, 24), (half + 1, 68)), 4 * _ZOOM, top)
    if pattern == 1:
        for y in range(31, 64, 9):
            pen.rectangle(at((-half - 1, y), (half + 1, y + 3.5)), accent)
    elif pattern == 2:
        pen.ellipse(at((-5, 34), (5, 45)), accent)
    elif pattern == 3:
        pen.rectangle(at((-3, 25), (3, 67)), accent)
    if has_bag:
        side = moment.choice((-1, 1))
        pen.line(at((-side * 7, 25), (side * half, 60)), bag, 2 * _ZOOM)
        pen.rounded_rectangle(at((side * half - 6, 58), (side * half + 6, 74)), 2 * _ZOOM, bag)
    pen.ellipse(at((-6, 5), (6, 21)), skin)
    pen.chord(at((-6.5, 4), (6.5, 19)), 175, 365, hair)

    light = np.random.default_rng([2, camera]).uniform(0.96, 1.04, 3) * moment.uniform(0.8, 1.1)
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(1.2)).reduce(_ZOOM)) * light
    return np.asarray((pixels + moment.normal(0, 2.5, (128, 48, 1))).clip(0, 255), np.uint8)
