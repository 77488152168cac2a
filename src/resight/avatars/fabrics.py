"""Colours, cloth and prints, as common as they are in a street. Colours are sRGB, 0 to 1."""

import colorsys

import cv2
import numpy as np

from resight.arrays import Floats

TILE = 32

# Each is a weight, then the ranges of hue, saturation and value.
_TOPS = (
    (26, (0, 1), (0, 0.2), (0.05, 0.2)),
    (13, (0, 1), (0, 0.1), (0.22, 0.72)),
    (13, (0, 1), (0, 0.08), (0.8, 1)),
    (10, (0.57, 0.68), (0.3, 0.75), (0.15, 0.42)),
    (8, (0.52, 0.65), (0.15, 0.85), (0.45, 0.95)),
    (7, (-0.05, 0.02), (0.65, 0.95), (0.3, 0.9)),
    (8, (0.04, 0.25), (0.15, 0.55), (0.2, 0.8)),
    (15, (0, 1), (0.2, 0.9), (0.25, 1)),
)
_BOTTOMS = (
    (28, (0, 1), (0, 0.2), (0.05, 0.2)),
    (24, (0.56, 0.65), (0.25, 0.6), (0.15, 0.42)),
    (16, (0.55, 0.62), (0.15, 0.5), (0.4, 0.8)),
    (10, (0, 1), (0, 0.1), (0.22, 0.7)),
    (12, (0.06, 0.2), (0.12, 0.45), (0.25, 0.85)),
    (4, (0, 1), (0, 0.08), (0.8, 1)),
    (6, (0, 1), (0.2, 0.9), (0.25, 0.95)),
)
_HAIRS = (
    (62, (0.03, 0.1), (0, 0.4), (0.04, 0.16)),
    (25, (0.04, 0.09), (0.35, 0.65), (0.16, 0.45)),
    (9, (0.08, 0.12), (0.3, 0.55), (0.5, 0.85)),
    (4, (0.05, 0.12), (0, 0.1), (0.4, 0.85)),
)
_GEAR = (
    (46, (0, 1), (0, 0.2), (0.05, 0.2)),
    (14, (0, 1), (0, 0.1), (0.22, 0.65)),
    (14, (0, 1), (0, 0.1), (0.7, 1)),
    (11, (0.04, 0.13), (0.25, 0.7), (0.2, 0.75)),
    (6, (0.56, 0.68), (0.3, 0.8), (0.15, 0.6)),
    (9, (0, 1), (0.3, 0.9), (0.3, 0.95)),
)
_PALETTES = {"top": _TOPS, "bottom": _BOTTOMS, "hair": _HAIRS, "gear": _GEAR}
_SKINS = np.array([(0.98, 0.84, 0.76), (0.85, 0.64, 0.5), (0.6, 0.41, 0.29), (0.25, 0.16, 0.12)])


def colour(random: np.random.Generator, palette: str = "top") -> Floats:
    """Draw a colour for a ``top``, a ``bottom``, ``hair``, or ``gear``: shoes and bags."""
    rows = _PALETTES[palette]
    row = np.searchsorted(np.cumsum([weight for weight, *_ in rows]), random.uniform(0, 100))
    hue, saturation, value = (random.uniform(*span) for span in rows[row][1:])
    return np.array(colorsys.hsv_to_rgb(hue % 1, saturation, value), np.float32)


def skin(random: np.random.Generator) -> Floats:
    """Draw a skin tone, evenly from the lightest to the darkest."""
    at = random.uniform(0, len(_SKINS) - 1)
    return np.array([np.interp(at, range(len(_SKINS)), tones) for tones in _SKINS.T], np.float32)


def clouds(random: np.random.Generator, shape: tuple[int, ...], cells: tuple[int, int]) -> Floats:
    """Give smooth noise of about unit spread, with so many cells down and across."""
    coarse = random.standard_normal(cells, np.float32)
    return np.asarray(cv2.resize(coarse, shape[1::-1], interpolation=cv2.INTER_CUBIC), np.float32)


def plain(shade: Floats) -> Floats:
    """Give a tile of one colour."""
    return np.broadcast_to(shade, (TILE, TILE, 3))


def cloth(random: np.random.Generator, palette: str, patterned: float) -> Floats:
    """Give a tile that is plain, or by that chance striped, checked, dotted or mottled."""
    ground = colour(random, palette)
    if random.random() >= patterned:
        if random.random() < 0.75:
            return plain(ground)
        # Worn, knitted or quilted
        seams = np.cos(np.arange(TILE) * np.pi / 8)[:, None] * (random.random() < 0.3)
        grain = seams + clouds(random, (TILE, TILE), tuple(random.integers(3, 16, 2)))
        return np.asarray(ground * (1 + random.uniform(0.03, 0.15) * grain[..., None]), np.float32)
    ink, other = colour(random), colour(random)
    if random.random() < 0.25:  # Tone on tone
        ink = other = (ground * np.exp(random.normal(0, 0.6))).clip(0, 1)
    steps = np.arange(TILE) * random.choice([1, 2, 2, 4]) % TILE / TILE
    bands = (steps < random.uniform(0.15, 0.55)).astype(np.float32)
    match random.integers(7):
        case 0 | 1:
            share = bands[:, None] + 0 * bands
        case 2:
            share = bands + 0 * bands[:, None]
        case 3 | 4:
            share = (bands + bands[:, None]) / 2
        case 5:
            share = bands * bands[:, None]
        case _:
            cells = int(random.integers(3, 9))
            share = (clouds(random, (TILE, TILE), (cells, cells)) > 0.3).astype(np.float32)
    tile = ground + share[..., None] * (ink - ground)
    if random.random() < 0.3:
        tile[np.roll(share, TILE // 5, (0, 1)) > 0.9] = other
    return np.asarray(tile, np.float32)


def logo(random: np.random.Generator) -> Floats:
    """Give a tile of lettering or shapes, with how opaque it is as a fourth channel."""
    tile = np.zeros((TILE, TILE, 4), np.uint8)
    if random.random() < 0.3:  # A picture
        for _ in range(3):
            blot = clouds(random, (TILE, TILE), tuple(random.integers(3, 9, 2))) > 0.3
            tile[blot] = *(255 * colour(random)), 255
    for line in range(random.integers(1, 4)):
        shade = colour(random) if random.random() < 0.6 else np.full(3, 0.92)
        ink = [*(255 * shade).tolist(), 255]
        x, y, width, height = random.integers((8, 8, 4, 3), (24, 24, 14, 12)).tolist()
        match random.integers(4):
            case 0:
                cv2.ellipse(
                    tile, (x, y), (width, height), 0, 0, 360, ink, int(random.choice([-1, 2]))
                )
            case 1:
                cv2.rectangle(tile, (x - width, y - height), (x + width, y + height), ink, -1)
            case _:
                strokes = random.integers((0, 0), (4, 8), (24, 2))
                strokes[:, 1] += 2 + 10 * line
                strokes[:, 0] += np.arange(24) // 4 * 5 + 1
                cv2.polylines(tile, list(strokes.astype(np.int32).reshape(6, 4, 2)), False, ink)
    return np.asarray(tile / 255, np.float32)
