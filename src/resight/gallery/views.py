"""The crop that is kept of a sighting, and what is derived from it."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from resight.appearance import colour, shortlist
from resight.gallery.catalogue import AMONG, JOINED
from resight.gallery.database import Database
from resight.media import pictures
from resight.media.arrays import cut
from resight.parallel import each
from resight.records import Box
from resight.salience.arrays import Floats, Picture
from resight.salience.grid import resize

_MARGIN = 0.08  # Of the box, on each side, where the picture has it
_LONGEST = 320  # Pixels

Derived = tuple[str, bytes, bytes]
"""A row of the ``derived`` table, less its sighting."""


@dataclass(frozen=True)
class View:
    """A compressed crop in its own proportions, and the person's box inside it."""

    crop: bytes
    box: Box

    @classmethod
    def of(cls, picture: Picture, box: Box) -> Self:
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
        return cls(pictures.encode(resize(crop, height, width)), inner)

    def person(self) -> Picture:
        """Decode the person, without the margin."""
        return cut(pictures.decode(self.crop), self.box)

    def derive(self) -> Derived:
        """Compute what a search reads of every sighting."""
        person = self.person()
        tint = colour.tint(person).astype("<f4").tobytes()
        return shortlist.VERSION, tint, shortlist.signature(person).tobytes()


def load(db: sqlite3.Connection, ids: Sequence[int]) -> dict[int, View]:
    """Fetch the views of those of these sightings that exist."""
    rows = db.execute(
        f"SELECT sighting, crop, box FROM views WHERE sighting {AMONG}", (json.dumps(ids),)
    )
    return {sighting: View(crop, tuple(json.loads(box))) for sighting, crop, box in rows}


def store_derived(db: sqlite3.Connection, sighting: int, derived: Derived) -> None:
    """Keep a sighting's derived data, unless the sighting has been erased meanwhile."""
    db.execute(
        "INSERT OR REPLACE INTO derived SELECT id, ?, ?, ? FROM sightings WHERE id = ?",
        (*derived, sighting),
    )


def camera_casts(db: sqlite3.Connection) -> dict[str, Floats]:
    """Estimate each camera's colour cast from all its sightings."""
    tints = defaultdict(list)
    for camera, tint in db.execute(
        f"SELECT camera, tint FROM {JOINED} JOIN derived ON sighting = sightings.id"
    ):
        tints[camera].append(tint)
    return {
        camera: colour.cast(np.frombuffer(b"".join(found), "<f4").reshape(-1, 2, 3))
        for camera, found in tints.items()
    }


def refresh(database: Database) -> None:
    """Rebuild derived data that is missing or from another version, in resumable batches."""
    with database.transaction() as db:
        query = "SELECT id FROM sightings LEFT JOIN derived ON sighting = id WHERE version IS NOT ?"
        stale = [sighting for (sighting,) in db.execute(query, (shortlist.VERSION,))]
    for first in range(0, len(stale), 1000):
        with database.transaction() as db:
            views = load(db, stale[first : first + 1000])
        rebuilt = each(View.derive, views.values())
        with database.transaction(write=True) as db:
            for sighting, derived in zip(views, rebuilt, strict=True):
                store_derived(db, sighting, derived)
