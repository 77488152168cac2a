"""Erasing sightings for good."""

import json
import os
import sqlite3
import time
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path

from resight.errors import UsageError
from resight.gallery.catalogue import AMONG, JOINED, all_of, memberships, require, require_cameras
from resight.gallery.database import log
from resight.records import Box

_SAME_PERSON = 0.7  # The share of the smaller of two boxes that lies in the other


def select(
    db: sqlite3.Connection,
    ids: Sequence[int],
    sources: Sequence[int],
    cameras: Sequence[str],
    age: timedelta | None,
) -> list[int]:
    """List the sightings that meet every condition given."""
    # One that was erased before is no mistake, so that an interrupted command can be run again.
    row = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'sightings'").fetchone()
    require(db, [number for number in ids if not (row and 0 < number <= row[0])])
    require_cameras(db, cameras)
    lists = {"sightings.id": ids, "source": sources, "camera": cameras}
    condition, values = _conditions(lists, "end", age)
    if not values:
        raise UsageError("say what to forget: sightings, a source, a camera or an age")
    query = f"SELECT sightings.id FROM {JOINED} WHERE {condition} ORDER BY sightings.id"
    return [number for (number,) in db.execute(query, values)]


def erase_empty(
    db: sqlite3.Connection, sources: Sequence[int], cameras: Sequence[str], age: timedelta | None
) -> None:
    """Delete the sources with nobody in them that meet every condition."""
    condition, values = _conditions({"id": sources, "camera": cameras}, "duration", age)
    if values:
        _drop(db, condition, values)


def _drop(db: sqlite3.Connection, condition: str, values: Sequence[object]) -> None:
    """Delete empty sources, and note which uploads are to go with them."""
    empty = "NOT EXISTS (SELECT 1 FROM sightings WHERE source = sources.id)"
    query = f"DELETE FROM sources WHERE {condition} AND {empty} RETURNING path"
    paths = db.execute(query, values).fetchall()
    uploads = [(path,) for (path,) in paths if path and not Path(os.fsdecode(path)).is_absolute()]
    db.executemany("INSERT INTO discarded VALUES (?)", uploads)


def _conditions(
    lists: Mapping[str, Sequence[object]], seconds: str, age: timedelta | None
) -> tuple[str, list[object]]:
    terms = memberships(lists)
    if age is not None:
        terms[f"coalesce(started + coalesce({seconds}, 0), added) < ?"] = (
            time.time() - age.total_seconds()
        )
    return all_of(terms)


def erase(db: sqlite3.Connection, ids: Sequence[int]) -> None:
    """Delete sightings, all that came of them, and the sources thus emptied.

    Their file's hash and their place in it bar their return.
    """
    listed = (json.dumps(ids),)
    db.execute(
        "INSERT INTO forgotten SELECT sources.digest, box, start, end, points "
        f"FROM {JOINED} LEFT JOIN tracks ON sighting = sightings.id WHERE sightings.id {AMONG}",
        listed,
    )
    sources = db.execute(f"DELETE FROM sightings WHERE id {AMONG} RETURNING source", listed)
    emptied = json.dumps([number for (number,) in sources])
    log(db, "forget", sightings=ids)
    # An unfinished video may be being added, and have more people to come.
    _drop(db, f"id {AMONG} AND (complete OR duration IS NULL)", [emptied])


def admit(db: sqlite3.Connection, source: bytes, box: Box, *, restore: bool) -> bool:
    """Tell whether a box may be added. A detector never draws quite the same one twice."""
    rows = db.execute("SELECT source, box FROM forgotten WHERE source = ?", (source,))
    bars = [row for row in rows if _overlap(box, json.loads(row[1])) > _SAME_PERSON]
    if restore:
        db.executemany("DELETE FROM forgotten WHERE source = ? AND box = ?", bars)
    return restore or not bars


def _overlap(a: Box, b: Box) -> float:
    width, height = (max(0, min(a[i + 2], b[i + 2]) - max(a[i], b[i])) for i in (0, 1))
    return width * height / min((box[2] - box[0]) * (box[3] - box[1]) for box in (a, b))
