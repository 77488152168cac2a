"""Erasing sightings for good."""

import json
import os
import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from resight.errors import GalleryError, UsageError
from resight.gallery.catalogue import AMONG, JOINED, require, require_cameras
from resight.gallery.database import Database, log, stored_path
from resight.media.files import content_digest, pictures_in
from resight.records import Box

_SAME_PERSON = 0.7  # The share of the smaller of two boxes that lies in the other


def sources_at(database: Database, given: str | os.PathLike[str]) -> list[int]:
    """List the sources that were added from a file or folder, or whose content lies there now."""
    if not (isinstance(given, str | os.PathLike) and os.fspath(given)):
        raise UsageError(f"a source must be a file's or a folder's path, not {given!r}")
    digests = []
    for file in pictures_in(Path(given), lambda _: None) if os.path.isdir(given) else [Path(given)]:
        with suppress(OSError):  # A file that has gone is still known by its path.
            digests += [content_digest(file)] if file.is_file() else []
    path = stored_path(given)
    folder = path.rstrip(os.sep.encode()) + os.sep.encode()
    with database.transaction() as db:
        query = "SELECT id FROM sources WHERE path = ? OR substr(path, 1, ?) = ?"
        rows = db.execute(query, (path, len(folder), folder)).fetchall()
        for digest in digests:
            rows += db.execute("SELECT id FROM sources WHERE digest = ?", (digest,))
    if not rows:
        raise GalleryError(f"nothing in the gallery came from {given}")
    return [number for (number,) in rows]


def select(
    db: sqlite3.Connection,
    ids: Sequence[int],
    sources: Sequence[int],
    cameras: Sequence[str],
    age: timedelta | None,
) -> list[int]:
    """List the sightings that meet every condition given."""
    require(db, ids)
    require_cameras(db, cameras)
    lists = {"sightings.id": ids, "source": sources, "camera": cameras}
    terms: dict[str, object] = {
        f"{column} {AMONG}": json.dumps(values) for column, values in lists.items() if values
    }
    if age is not None:
        terms["coalesce(started, added) < ?"] = time.time() - age.total_seconds()
    if not terms:
        raise UsageError("say what to forget: sightings, a source, a camera or an age")
    query = f"SELECT sightings.id FROM {JOINED} WHERE {' AND '.join(terms)} ORDER BY sightings.id"
    return [number for (number,) in db.execute(query, list(terms.values()))]


def erase(db: sqlite3.Connection, ids: Sequence[int]) -> None:
    """Delete sightings and all that came of them. Their file's hash and box bar their return."""
    listed = (json.dumps(ids),)
    db.execute(
        f"INSERT OR IGNORE INTO forgotten SELECT sources.digest, box FROM {JOINED} "
        f"WHERE sightings.id {AMONG}",
        listed,
    )
    sources = db.execute(f"DELETE FROM sightings WHERE id {AMONG} RETURNING source", listed)
    db.executemany(
        "DELETE FROM sources WHERE id = ? "
        "AND NOT EXISTS (SELECT 1 FROM sightings WHERE source = sources.id)",
        sources.fetchall(),
    )
    log(db, "forget", sightings=ids)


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
