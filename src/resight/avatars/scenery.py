"""Made-up streets: what is behind a person, and what gets in front of them."""

import cv2
import numpy as np

from resight.arrays import Floats
from resight.avatars.fabrics import cloth, clouds, colour

SIZE = 256
_GROUNDS = np.array(
    [
        (0.45, 0.45, 0.45),
        (0.7, 0.68, 0.63),
        (0.3, 0.3, 0.32),
        (0.35, 0.47, 0.22),
        (0.55, 0.38, 0.3),
        (0.85, 0.85, 0.85),
        (0.16, 0.22, 0.12),
    ],
    np.float32,
)


def street(random: np.random.Generator) -> Floats:
    """Draw a square of ground, with walls, plants and clutter above a horizon."""
    scene = _material(random)
    for _ in range(random.integers(0, 3)):  # Kerbs and lawns
        _patch(random, scene, _beyond(random, random.uniform(0.2, 0.9), 0.3))
    if random.random() < 0.75:
        horizon = random.uniform(0.15, 0.8)
        _patch(random, scene, _beyond(random, horizon, 0.05))
        for _ in range(random.integers(0, 4)):
            _patch(random, scene, _thing(random, horizon))
        for _ in range(random.integers(0, 25)):  # Windows, signs, wheels and rails
            x, y = (random.random(2) * (1, horizon) * SIZE).astype(int).tolist()
            width, height = np.exp(random.uniform(0.5, 4, 2)).astype(int).tolist()
            ink, thickness = colour(random).tolist(), int(random.choice([-1, -1, 1, 3]))
            if random.random() < 0.75:
                cv2.rectangle(scene, (x - width, y - height), (x + width, y), ink, thickness)
            else:
                cv2.ellipse(scene, (x, y), (width // 2, height // 2), 0, 0, 360, ink, thickness)
    for _ in range(random.integers(0, 5)):  # Markings and poles
        start, end = random.integers(0, SIZE, (2, 2)).tolist()
        end = [start[0], 0] if random.random() < 0.5 else end
        cv2.line(scene, start, end, colour(random).tolist(), int(random.integers(1, 7)))
    shade = np.tanh(clouds(random, scene.shape, (8, 4)) * random.uniform(0.3, 5))
    scene *= 1 + random.uniform(0, 0.3) * shade[..., None]
    return np.asarray(cv2.GaussianBlur(scene, (0, 0), random.uniform(0.4, 1.3)), np.float32)


def _material(random: np.random.Generator) -> Floats:
    """Fill the square with asphalt, grass, leaves, tiles or bricks."""
    base = _GROUNDS[random.integers(len(_GROUNDS))] if random.random() < 0.75 else colour(random)
    plane = np.tile(
        base * random.uniform(0.7, 1.25) + random.normal(0, 0.02, 3), (SIZE, SIZE, 1)
    ).astype(np.float32)
    if random.random() < 0.3:
        flat = np.tile(cloth(random, "bottom", 1), (8, 8, 1))
        slant = np.eye(3) + random.normal(0, (0.4, 0.4, 0)) * [[1], [1], [0.003]]
        tiles = cv2.warpPerspective(flat, slant, (SIZE, SIZE), borderMode=cv2.BORDER_WRAP)
        plane += random.uniform(0.2, 1) * (tiles - tiles.mean(axis=(0, 1)))
    roughness = np.exp(random.uniform(-4, -1))
    for cells in (6, 24, 64, 160):
        tint = (roughness * random.random() * random.normal(1, 0.2, 3)).astype(np.float32)
        plane *= 1 + clouds(random, plane.shape, (cells, cells))[..., None] * tint
    return plane


def _patch(random: np.random.Generator, scene: Floats, where: np.ndarray) -> None:
    np.copyto(scene, _material(random), where=where[..., None])


def _beyond(random: np.random.Generator, level: float, slope: float) -> np.ndarray:
    rows, columns = np.ogrid[:SIZE, :SIZE]
    return np.asarray(rows < level * SIZE + random.normal(0, slope) * (columns - SIZE / 2))


def _thing(random: np.random.Generator, horizon: float) -> np.ndarray:
    """Give the outline of a bush, or of a trunk, a door or a pillar."""
    if random.random() < 0.5:
        ragged = clouds(random, (SIZE, SIZE), (4, 4)) + 0.4 * clouds(random, (SIZE, SIZE), (50, 50))
        return np.asarray((ragged > 0.3) & _beyond(random, horizon + 0.1, 0.1))
    upright = abs(np.arange(SIZE) - random.uniform(0, SIZE)) < random.uniform(4, 35)
    return np.asarray(upright & _beyond(random, horizon + random.uniform(0, 0.2), 0))
