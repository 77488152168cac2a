"""Short clips of avatars who walk past two cameras, and a photo of one: the demo's footage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from resight.arrays import Floats, Picture
from resight.avatars.bodies import random_body
from resight.avatars.camera import Camera, surface
from resight.avatars.fabrics import clouds
from resight.avatars.looks import Look, Painter
from resight.avatars.outfits import random_outfit
from resight.avatars.photos import Figure, lit
from resight.avatars.poses import Gait, angles, clearance, posed
from resight.media.files import writing
from resight.media.writing import write_video

_WIDTH, _HEIGHT, _RATE, _SECONDS = 768, 432, 10, 8
_HORIZON, _WALL, _EYE = 20, 170, 3.3  # Rows, and the camera's height in metres
_PIXELS = 256  # Of a figure as it is rendered
_STRIDE = 1.45  # Metres in a walk cycle


@dataclass(frozen=True)
class Walk:
    """An avatar, by its seed, and where its feet are at the clip's start and end."""

    person: int
    first: tuple[int, int]
    last: tuple[int, int]


@dataclass(frozen=True)
class Site:
    """A camera's wall and ground, its colour cast, and who walks past it."""

    wall: tuple[float, float, float]
    ground: tuple[float, float, float]
    cast: tuple[float, float, float]
    walks: Sequence[Walk]


SITES = {
    "entrance": Site(
        (0.62, 0.42, 0.33),
        (0.62, 0.61, 0.58),
        (1.03, 1, 0.95),
        [
            Walk(16, (-60, 345), (900, 325)),
            Walk(23, (690, 262), (-40, 280)),
            Walk(4, (1000, 400), (40, 410)),
            Walk(44, (120, 205), (620, 225)),
        ],
    ),
    "yard": Site(
        (0.78, 0.76, 0.68),
        (0.46, 0.46, 0.48),
        (0.93, 0.96, 1),
        [
            Walk(21, (60, 235), (700, 250)),
            Walk(16, (880, 370), (-40, 345)),
            Walk(6, (-330, 415), (700, 400)),
            Walk(23, (-100, 290), (640, 300)),
            Walk(39, (720, 200), (250, 205)),
        ],
    ),
}
_PHOTO = Site((0.5, 0.55, 0.5), (0.7, 0.66, 0.58), (1, 1, 1), [Walk(16, (330, 395), (700, 520))])


def write_footage(folder: Path) -> None:
    """Write each site's clip with its true tracks in MOTChallenge format, and ``visitor.jpg``."""
    with writing(folder / "visitor.jpg"):
        Image.fromarray(next(_filmed(_PHOTO, []))[1]).save(folder / "visitor.jpg", quality=88)
        for name, site in SITES.items():
            truth: list[str] = []
            write_video(
                folder / f"{name}.mp4", _filmed(site, truth), _RATE, preset="slow", crf="25"
            )
            (folder / f"{name}.txt").write_text("".join(truth), "ascii")


class _Walker:
    def __init__(self, walk: Walk) -> None:
        random = np.random.default_rng([walk.person, 5])
        self._walk, self._shape = walk, random_body(random)
        self._outfit = random_outfit(random, loose=True)
        self._painter, self._arms = (
            Painter(self._outfit, Look.random(random)),
            clearance(self._shape),
        )
        self.tall = float(np.ptp(self._shape[:, 2]))
        self._ends = np.array([_on_ground(*walk.first), _on_ground(*walk.last)])

    def at(self, share: float) -> tuple[tuple[float, float], Figure]:
        """Give where the feet are in the picture, and the figure, at a share of the way."""
        way = self._ends[1] - self._ends[0]
        across, away = self._ends[0] + share * way
        turns = angles(Gait(), share * np.hypot(*way) / _STRIDE + self._walk.person / 3, self._arms)
        camera = Camera(
            float(np.degrees(np.arctan2(way[0], -way[1]))), 14, distance=away, pixels=_PIXELS
        )
        seen = surface(
            posed(self._shape + self._outfit.padding, turns), camera, self._outfit.drapes
        )
        feet = _WIDTH / 2 + _WIDTH * across / away, _HORIZON + _WIDTH * _EYE / away
        return feet, lit(np.random.default_rng(1), seen, self._painter)


def _on_ground(column: float, row: float) -> tuple[float, float]:
    """Give the metres across and away of a place in the picture."""
    away = _WIDTH * _EYE / (row - _HORIZON)
    return (column - _WIDTH / 2) * away / _WIDTH, away


def _filmed(site: Site, truth: list[str]) -> Iterator[tuple[float, Picture]]:
    empty, walkers = _street(site), [_Walker(walk) for walk in site.walks]
    for frame in range(count := _RATE * _SECONDS):
        scene = empty.copy()
        shown = [
            (*walker.at(frame / count), walker.tall, walk.person)
            for walker, walk in zip(walkers, site.walks, strict=True)
        ]
        for feet, figure, tall, person in sorted(shown, key=lambda one: one[0][1]):
            left, top, width, height = _stand(
                scene, figure, feet, tall * (feet[1] - _HORIZON) / _EYE
            )
            if width > 0.15 * height:
                truth.append(
                    f"{frame + 1},{person},{left + 1},{top + 1},{width},{height},1,-1,-1,-1\n"
                )
        filmed = cv2.GaussianBlur(scene, (0, 0), 0.6) * np.multiply(site.cast, 255)
        yield frame / _RATE, filmed.clip(0, 255).astype(np.uint8)


def _stand(scene: Floats, figure: Figure, feet: tuple[float, float], tall: float) -> Sequence[int]:
    """Draw a figure with a shadow, and give its left, top, width and height."""
    colours, parts = figure
    scale, (height, width) = tall / _PIXELS, parts.shape
    move = np.array(
        [[scale, 0, feet[0] - scale * width / 2], [0, scale, feet[1] - scale * (height - 14)]]
    )
    cover = (parts > 0).astype(np.float32)
    planes = cv2.GaussianBlur(np.dstack([colours, cover]), (0, 0), 0.4 / scale)
    placed = cv2.warpAffine(planes, move, (_WIDTH, _HEIGHT))
    shadow = np.zeros((_HEIGHT, _WIDTH), np.float32)
    cv2.ellipse(shadow, (feet, (0.45 * tall, 0.09 * tall), 0), 0.35, -1)
    scene *= (1 - cv2.blur(shadow, (11, 7))[..., None]) * (1 - placed[..., 3:])
    scene += placed[..., :3]
    return cv2.boundingRect((placed[..., 3] > 0.5).view(np.uint8))


def _street(site: Site) -> Floats:
    """Draw paving in perspective, before a wall with windows and a door."""
    random = np.random.default_rng(len(site.walks))
    rows, columns = np.mgrid[: 2 * _HEIGHT, : 2 * _WIDTH] / 2
    across, away = _on_ground(columns, rows.clip(_WALL))
    courses = rows // 6
    paving, bricks = (
        np.stack([across, away]) / 0.9,
        np.stack([columns / 20 + courses / 2, rows / 6]),
    )
    cells = np.where(rows < _WALL, bricks, paving)
    tones = random.normal(1, 0.035, (97, 89))[
        (cells[0] // 1 % 97).astype(int), (cells[1] // 1 % 89).astype(int)
    ]
    tones *= np.where((cells % 1 < np.where(rows < _WALL, 0.1, 0.04)).any(axis=0), 0.86, 1)
    tones *= 1 + 0.03 * clouds(random, rows.shape, (6, 10)) - 0.3 * np.exp(-abs(rows - _WALL) / 5)
    scene = np.where(rows[..., None] < _WALL, site.wall, site.ground) * tones[..., None]
    door = random.integers(1, 5)
    for bay, left in enumerate(range(80, 2 * _WIDTH, 250)):
        corners = (left, 90), (left + 130, 2 * _WALL - 4 if bay == door else 230)
        cv2.rectangle(scene, *corners, (0.2, 0.26, 0.31), -1)
        cv2.rectangle(scene, *corners, (0.88, 0.88, 0.86), 7)
        cv2.line(scene, (left + 65, 90), (left + 65, corners[1][1]), (0.88, 0.88, 0.86), 4)
    return np.asarray(
        cv2.resize(scene, (_WIDTH, _HEIGHT), interpolation=cv2.INTER_AREA), np.float32
    )
