"""Erasing sightings for good."""

import json
import os
import sqlite3
import time
from collections.abc import Sequence
from datetime import timedelta

from resight.errors import GalleryError, UsageError
from resight.gallery.catalogue import AMONG, JOINED, require, require_cameras
from resight.gallery.database import log, stored_path, stored_text


def select(
    db: sqlite3.Connection,
    ids: Sequence[int],
    source: str | os.PathLike[str] | None,
    camera: str | None,
    age: timedelta | None,
) -> list[int]:
    """List the sightings that meet every condition given."""
    terms: dict[str, list[object]] = {}
    if ids:
        require(db, ids)
        terms[f"sightings.id {AMONG}"] = [json.dumps(ids)]
    if source is not None:
        if not os.fspath(source):
            raise UsageError("the source's path is empty")
        path = stored_path(source)
        folder = path.rstrip(os.sep.encode()) + os.sep.encode()
        term, values = "(path = ? OR substr(path, 1, ?) = ?)", [path, len(folder), folder]
        if not db.execute(f"SELECT 1 FROM sources WHERE {term}", values).fetchone():
            raise GalleryError(f"nothing in the gallery came from {source}")
        terms[term] = values
    if camera is not None:
        require_cameras(db, [stored_text(camera)])
        terms["camera = ?"] = [stored_text(camera)]
    if age is not None:
        terms["coalesce(started, added) < ?"] = [time.time() - age.total_seconds()]
    if not terms:
        raise UsageError("say what to forget: sightings, a source, a camera or an age")
    query = f"SELECT sightings.id FROM {JOINED} WHERE {' AND '.join(terms)} ORDER BY sightings.id"
    return [
        number for (number,) in db.execute(query, [v for values in terms.values() for v in values])
    ]


def erase(db: sqlite3.Connection, ids: Sequence[int]) -> None:
    """Delete sightings and all that came of them, keeping only a hash that bars their return."""
    listed = (json.dumps(ids),)
    db.execute(
        f"INSERT OR IGNORE INTO forgotten SELECT digest FROM sightings WHERE id {AMONG}", listed
    )
    sources = db.execute(
        f"DELETE FROM sightings WHERE id {AMONG} RETURNING source", listed
    ).fetchall()
    db.executemany(
        "DELETE FROM sources WHERE id = ? AND NOT EXISTS (SELECT 1 FROM sightings WHERE source "
        "= sources.id)",
        sources,
    )
    log(db, "forget", sightings=ids)
