"""What is derived from each stored crop: its tint, and its colour signature."""

import json
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from resight.appearance import colour, shortlist
from resight.arrays import Floats, Picture
from resight.gallery import views
from resight.gallery.catalogue import AMONG, JOINED
from resight.gallery.database import Database


def derive(person: Picture) -> views.Derived:
    """Compute a crop's row of the ``colours`` table."""
    tint = colour.tint(person).astype("<f4").tobytes()
    return shortlist.VERSION, tint, shortlist.signature(person).tobytes()


def refresh(database: Database, ids: Sequence[int] | None = None) -> int:
    """Rebuild all the rows, or these, that other code made, and count them."""
    return views.refresh(
        database, "colours", shortlist.VERSION, lambda _, kept: derive(kept[0].person()), ids=ids
    )


def camera_casts(database: Database, ids: Sequence[int]) -> dict[str, Floats]:
    """Estimate each camera's colour cast from these sightings."""
    refresh(database, ids)
    tints = defaultdict(list)
    with database.transaction() as db:
        for camera, tint in db.execute(
            f"SELECT camera, tint FROM {JOINED} JOIN colours ON sighting = sightings.id "
            f"WHERE sightings.id {AMONG}",
            (json.dumps(ids),),
        ):
            tints[camera].append(tint)
    return {
        camera: colour.cast(np.frombuffer(b"".join(found), "<f4").reshape(-1, 2, 3))
        for camera, found in tints.items()
    }
