"""The pictures that are kept of each sighting, and the tables that are derived from it."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from resight.arrays import Grey, Picture, resize
from resight.gallery import catalogue
from resight.gallery.catalogue import AMONG
from resight.gallery.database import Database
from resight.gallery.schema import checksum
from resight.media import pictures
from resight.media.arrays import cut
from resight.parallel import run_all
from resight.records import Box, Progress

_MARGIN = 0.08  # Of the box, on each side, where the picture has it
_LONGEST = 320  # Pixels
_BATCH = 50  # The most work that an interruption loses

Table = Literal["colours", "looks", "embeddings", "shapes"]
"""Crops have a row in each, and silhouettes in the last alone."""
Derived = tuple[str, *tuple[bytes, ...]]
"""Such a row, less its sighting. It begins with the version of the code that made it."""


@dataclass(frozen=True)
class View:
    """A compressed crop in its own proportions, and the person's box inside it."""

    crop: bytes
    box: Box

    @classmethod
    def of(cls, picture: Picture, box: Box, *, lossy: bool = False) -> Self:
        """Cut a person out of a picture, with a margin."""
        left, top, right, bottom = box
        across, down = round(_MARGIN * (right - left)), round(_MARGIN * (bottom - top))
        x, y = max(left - across, 0), max(top - down, 0)
        crop = cut(picture, (x, y, right + across, bottom + down))
        shrink = max(1, max(crop.shape[:2]) / _LONGEST)
        height, width = (max(1, round(length / shrink)) for length in crop.shape[:2])
        x_scale, y_scale = width / crop.shape[1], height / crop.shape[0]
        left, top = int((left - x) * x_scale), int((top - y) * y_scale)
        right, bottom = round((right - x) * x_scale), round((bottom - y) * y_scale)
        inner = (left, top, max(right, left + 1), max(bottom, top + 1))
        return cls(pictures.encode(resize(crop, height, width), lossy=lossy), inner)

    @classmethod
    def of_silhouette(cls, cover: Grey) -> Self:
        """Keep a silhouette whole, and without loss."""
        return cls(pictures.encode(cover), (0, 0, cover.shape[1], cover.shape[0]))

    @property
    def size(self) -> tuple[int, int]:
        """The person's height and width."""
        left, top, right, bottom = self.box
        return bottom - top, right - left

    def person(self) -> Picture:
        """Decode the person, without the margin. A silhouette comes back grey."""
        return cut(pictures.decode(self.crop), self.box)


def load(db: sqlite3.Connection, ids: Sequence[int]) -> dict[int, View]:
    """Fetch the best view of each of these sightings that exists."""
    return {sighting: views[0] for sighting, views in load_all(db, ids, 1).items()}


def load_all(db: sqlite3.Connection, ids: Sequence[int], most: int = 99) -> dict[int, list[View]]:
    """Fetch the views of those of these sightings that exist, the best first."""
    found: dict[int, list[View]] = {}
    for sighting, crop, box in db.execute(
        f"SELECT sighting, crop, box FROM views WHERE sighting {AMONG} AND rank < ? "
        "ORDER BY sighting, rank",
        (json.dumps(ids), most),
    ):
        found.setdefault(sighting, []).append(View(crop, tuple(json.loads(box))))
    return found


def keep(db: sqlite3.Connection, table: Table, sighting: int, derived: Derived) -> None:
    """Store a sighting's derived row, unless the sighting has been erased meanwhile."""
    marks = ", ?" * (len(derived) + 1)
    db.execute(
        f"INSERT OR REPLACE INTO {table} SELECT id{marks} FROM sightings WHERE id = ?",
        (*derived, checksum(*derived), sighting),
    )


def refresh(
    database: Database,
    table: Table,
    version: str,
    derive: Callable[[int, list[View]], Derived],
    progress: Progress | None = None,
    ids: Sequence[int] | None = None,
) -> int:
    """Rebuild all rows, or these, that are missing or from another version, and count them."""
    among, listed = catalogue.among("id", ids)
    with database.transaction() as db:
        rows = db.execute(
            f"SELECT id FROM sightings LEFT JOIN {table} ON sighting = id "
            f"WHERE silhouette <= ? AND version IS NOT ? AND {among}",
            (table == "shapes", version, *listed),
        )
        stale = [sighting for (sighting,) in rows]
    for first in range(0, len(stale), _BATCH):
        if progress:
            progress(first, len(stale))
        with database.transaction() as db:
            views = load_all(db, stale[first : first + _BATCH])
        rebuilt = run_all(lambda pair: derive(*pair), list(views.items()))
        with database.transaction(write=True) as db:
            for sighting, derived in zip(views, rebuilt, strict=True):
                keep(db, table, sighting, derived)
    return len(stale)
