"""Looking up and filtering sightings. Nothing here needs a picture decoded."""

import json
import os
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

from resight.errors import GalleryError, UsageError
from resight.gallery.database import Database, log, stored_text
from resight.records import Listing, Results, Sighting, Stats
from resight.times import parse_time

JOINED = "sightings JOIN sources ON sources.id = sightings.source"
AMONG = "IN (SELECT value FROM json_each(?))"
"""Tests for membership in a list of any length, bound as one JSON parameter."""

TYPICAL = 4000
"""The most sightings from which quartiles and cameras' colours are taken."""

NOTHING_TO_DRAW = "No sighting was left to search, so there is no picture of the matches."

_COLUMNS = "sightings.id, located(path), camera, started, verified, box, silhouette, start, end"
_SIGHTING = f"SELECT {_COLUMNS} FROM {JOINED}"


@dataclass(frozen=True)
class Filter:
    """Which cameras and clock times to keep. A sighting passes if any moment of it does."""

    cameras: tuple[str, ...] = ()
    after: float | None = None
    before: float | None = None
    sources: tuple[int, ...] = ()
    sightings: tuple[int, ...] = ()

    @classmethod
    def of(
        cls,
        camera: str | Iterable[str] | None,
        after: str | date | None,
        before: str | date | None,
    ) -> Self:
        """Read a filter as a user gives it."""
        first, last = (None if t is None else parse_time(t).timestamp() for t in (after, before))
        if first is not None and last is not None and first > last:
            raise UsageError(f"no time is both after {after} and before {before}")
        return cls(camera_names(camera), first, last)

    def where(self) -> tuple[str, list[object]]:
        """Give the SQL condition and its parameters."""
        terms: dict[str, object] = {
            **memberships({"camera": self.cameras, "source": self.sources}),
            **memberships({"sightings.id": self.sightings}),
            "started + coalesce(end, 0) >= ?": self.after,
            "started + coalesce(start, 0) <= ?": self.before,
        }
        return all_of(terms)

    def count(self, db: sqlite3.Connection) -> tuple[int, int]:
        """Count the sightings that pass, and those left out only for having no time."""
        require_cameras(db, self.cameras)
        condition, values = self.where()
        (passed,) = db.execute(
            f"SELECT count(*) FROM {JOINED} WHERE {condition}", values
        ).fetchone()
        if self.after is None and self.before is None:
            return passed, 0
        condition, values = replace(self, after=None, before=None).where()
        query = f"SELECT count(*) FROM {JOINED} WHERE started IS NULL AND {condition}"
        return passed, db.execute(query, values).fetchone()[0]


def all_of(terms: Mapping[str, object]) -> tuple[str, list[object]]:
    """Join the SQL conditions whose one parameter is not None, and give those parameters."""
    used = {term: value for term, value in terms.items() if value is not None}
    return " AND ".join(used) or "1", list(used.values())


def memberships(lists: Mapping[str, Sequence[object]]) -> dict[str, object]:
    """Give the terms for ``all_of`` that keep each column to its list, unless that is empty."""
    return {f"{column} {AMONG}": json.dumps(values) for column, values in lists.items() if values}


def among(column: str, ids: Sequence[int] | None) -> tuple[str, list[str]]:
    """Give the SQL condition that keeps these ids, or all, and its parameters."""
    return ("1", []) if ids is None else (f"{column} {AMONG}", [json.dumps(ids)])


def camera_names(camera: str | Iterable[str] | None) -> tuple[str, ...]:
    """Read no camera's name, one or several."""
    if camera is None:
        return ()
    names = (
        list(camera) if isinstance(camera, Iterable) and not isinstance(camera, str) else [camera]
    )
    if not all(isinstance(name, str) and name.strip() for name in names):
        raise UsageError(f"a camera's name must be text that is not blank, not {camera!r}")
    return tuple(map(stored_text, names))


def source_files(db: sqlite3.Connection) -> list[Path]:
    """List the files that the sightings came from."""
    rows = db.execute("SELECT located(path) FROM sources WHERE path IS NOT NULL")
    return [Path(os.fsdecode(path)) for (path,) in rows]


def contents(db: sqlite3.Connection) -> list[tuple[int, int]]:
    """Give each block's number and stamp, one of which any addition, edit or erasure changes."""
    return db.execute("SELECT * FROM stamps ORDER BY block").fetchall()


def sample(db: sqlite3.Connection, count: int, *, silhouettes: bool = False) -> list[int]:
    """Draw crops, or any sightings, by their hashes: blind to order, and stable as more come."""
    query = "SELECT id FROM sightings WHERE silhouette <= ? ORDER BY digest LIMIT ?"
    return [number for (number,) in db.execute(query, (silhouettes, count))]


def cameras(db: sqlite3.Connection, ids: Sequence[int]) -> list[str]:
    """Give these sightings' cameras: "" for one that has just been erased."""
    query = f"SELECT sightings.id, camera FROM {JOINED} WHERE sightings.id {AMONG}"
    found = dict(db.execute(query, (json.dumps(ids),)))
    return [found.get(number, "") for number in ids]


def alongside(db: sqlite3.Connection, ids: Sequence[int]) -> list[int]:
    """List the sightings that share two seconds or more of a video with one of these."""
    query = (
        "SELECT b.id FROM sightings a JOIN sightings b USING (source) "
        f"WHERE a.id {AMONG} AND b.end > a.start AND min(a.end, b.end) - max(a.start, b.start) >= 2"
    )
    return [number for (number,) in db.execute(query, (json.dumps(ids),))]


def require_cameras(db: sqlite3.Connection, cameras: Iterable[str]) -> None:
    """Refuse a camera that the gallery lacks: a misspelt name must not look like "not seen"."""
    for camera in cameras:
        if not db.execute("SELECT 1 FROM sources WHERE camera = ?", (camera,)).fetchone():
            known = [name for (name,) in db.execute("SELECT DISTINCT camera FROM sources")]
            nearest = ", ".join(get_close_matches(camera, known, n=8, cutoff=0)) or "none"
            raise GalleryError(f"the gallery has no camera {camera!r}; nearest names: {nearest}")


def sighting_id(sighting: int | str | Sighting) -> int:
    """Read a sighting's id from the id, its digits or the sighting."""
    if isinstance(sighting, Sighting):
        return sighting.id
    if not (str(sighting).isdecimal() and len(str(sighting)) < 19):
        raise UsageError(f"a sighting is named by its number, as list shows it, not {sighting!r}")
    return int(sighting)


def by_id(db: sqlite3.Connection, ids: Sequence[int]) -> dict[int, Sighting]:
    """Fetch those of these sightings that exist."""
    rows = db.execute(f"{_SIGHTING} WHERE sightings.id {AMONG}", (json.dumps(ids),))
    return {row[0]: _sighting(*row) for row in rows}


def require(db: sqlite3.Connection, ids: Sequence[int]) -> list[Sighting]:
    """Fetch sightings, all of which must exist."""
    found = by_id(db, ids)
    if missing := [i for i in ids if i not in found]:
        raise GalleryError(f"the gallery has no sighting {missing[0]}")
    return [found[i] for i in ids]


def listing(
    db: sqlite3.Connection, keep: Filter, top: int | None, skip: int = 0, by_time: bool = False
) -> Listing:
    """List ``top`` of the sightings that pass a filter, after the first ``skip``."""
    total, undated = keep.count(db)
    condition, values = keep.where()
    order = "started + coalesce(start, 0) NULLS LAST, source, start, " * by_time + "sightings.id"
    query = f"SELECT sightings.id FROM {JOINED} WHERE {condition} ORDER BY {order} LIMIT ? OFFSET ?"
    rows = db.execute(query, (*values, min(top or total, total), min(skip, total)))
    return Listing(tuple(require(db, [number for (number,) in rows])), total, undated)


def camera_counts(db: sqlite3.Connection) -> dict[str, int]:
    """Count the sightings on each camera that has any."""
    return dict(
        db.execute(f"SELECT camera, count(*) FROM {JOINED} GROUP BY camera ORDER BY camera")
    )


def stats(db: sqlite3.Connection, size: int) -> Stats:
    """Summarise the gallery, but for its traits."""
    cameras = camera_counts(db)
    sources, undated, first, last, silhouettes = db.execute(
        "SELECT (SELECT count(*) FROM sources), count(*) - count(started), "
        "min(started + coalesce(start, 0)), max(started + coalesce(end, 0)), "
        f"coalesce(sum(silhouette), 0) FROM {JOINED}"
    ).fetchone()
    times = undated, local(first), local(last)
    return Stats(sum(cameras.values()), sources, cameras, *times, size, silhouettes, {})


def local(seconds: float | None) -> datetime | None:
    """Give a stored time as a local one."""
    return None if seconds is None else datetime.fromtimestamp(seconds).astimezone()


def _sighting(
    number: int,
    path: bytes | None,
    camera: str,
    started: Any,
    verified: int,
    box: str,
    silhouette: int,
    start: float | None,
    end: float | None,
) -> Sighting:
    source = None if path is None else Path(os.fsdecode(path))
    first, last = (local(None if started is None else started + (at or 0)) for at in (start, end))
    when = start, end, first, last, bool(verified)
    return Sighting(number, source, camera, *when, tuple(json.loads(box)), bool(silhouette))


def logged(
    database: Database, results: Results, keep: Filter, photos: int = 0, like: Sequence[int] = ()
) -> Results:
    """Record a search, and add the note on what its time filter left out."""
    found = [match.sighting.id for match in results]
    query = {"photos": photos, "like": like, "terms": results.reading, "method": results.method}
    with database.transaction(write=True) as db:
        log(db, "find", **query, matches=found, **vars(keep))
    undated = [undated_note(results.undated)] if results.undated else []
    return replace(results, notes=(*results.notes, *undated))


def undated_note(count: int) -> str:
    """Word the warning that a time filter could not judge some sightings."""
    return f"The time filter left out {count} undated sighting{'s' * (count != 1)}."
