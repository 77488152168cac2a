"""Writing sightings and tracks in forms that other programs read."""

import csv
import io
import json
import sqlite3
from collections.abc import Sequence
from typing import TYPE_CHECKING

from resight.errors import UsageError
from resight.gallery.catalogue import AMONG, JOINED
from resight.records import Sighting, sighting_keys, to_json

if TYPE_CHECKING:
    from resight.tracking.paths import Points

FORMATS = ("csv", "json", "mot")

_COLUMNS = ("sighting", "source", "camera", "start", "end", "time", "end_time", "time_verified")
_SIDES = ("left", "top", "right", "bottom")


def exported(db: sqlite3.Connection, form: str, sightings: Sequence[Sighting]) -> str:
    """Give the text of a file in one of the ``FORMATS``."""
    if form == "json":
        return to_json({"sightings": list(map(sighting_keys, sightings))}) + "\n"
    if form == "mot":
        return _mot(db, [sighting.id for sighting in sightings if sighting.start is not None])
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    text.write(",".join((*_COLUMNS, *_SIDES)) + "\n")
    for sighting in sightings:
        keys = json.loads(to_json(sighting_keys(sighting)))
        table.writerow([*(_inert(keys[column]) for column in _COLUMNS), *sighting.box])
    return text.getvalue()


def path_of(db: sqlite3.Connection, sighting: int) -> "tuple[Points, int]":
    """Give a sighting's stored points, and the frame of its best view."""
    import numpy as np

    from resight.tracking.paths import POINT

    row = db.execute("SELECT points, shown FROM tracks WHERE sighting = ?", (sighting,)).fetchone()
    if not row:
        raise UsageError(f"sighting {sighting} is from a picture, not from a video")
    return np.frombuffer(row[0], POINT), row[1]


def _inert(cell: object) -> object:
    """Keep a spreadsheet from taking a name for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip()[:1] in tuple("=+-@") else cell


def _mot(db: sqlite3.Connection, ids: Sequence[int]) -> str:
    """Write frame, id, left, top, width and height. Frames and pixels count from 1."""
    from resight.tracking.paths import every_frame

    query = f"SELECT count(DISTINCT source) FROM {JOINED} WHERE sightings.id {AMONG}"
    if (count := db.execute(query, (json.dumps(ids),)).fetchone()[0]) > 1:
        raise UsageError(f"the mot format holds one video, not {count:,}: name it with --source")
    rows = sorted(
        (int(frame), number, *box.tolist())
        for number in ids
        for frame, _, box in every_frame(path_of(db, number)[0])
    )
    return "".join(
        f"{frame},{number},{left + 1:.2f},{top + 1:.2f},{right - left:.2f},{bottom - top:.2f},"
        "1,-1,-1,-1\n"
        for frame, number, left, top, right, bottom in rows
    )
