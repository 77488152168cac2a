"""Adding a video: its tracks are stored as they end, with the position to resume from."""

import json
import sqlite3
import time
from collections.abc import Callable, Generator, Hashable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from resight.gallery.database import Database, insert
from resight.gallery.erasure import erase_empty
from resight.gallery.sources import Origin, progress_of
from resight.gallery.storing import Tally, sighting_digest
from resight.gallery.watching import Instalment, Passage, Reel
from resight.media.files import content_digest
from resight.media.naming import Facts
from resight.media.pictures import UnreadableError
from resight.media.video import Video
from resight.people.detector import Detector
from resight.tracking.paths import POINT, Points, agreement, boxes_at, united

_COMMIT_SECONDS = 3  # Between saves of the position alone
_SAME, _BARRED = 0.5, 0.35  # The agreement from which a track is a stored one, or an erased one


class _Known(NamedTuple):
    number: int
    erased: bool
    points: Points


def plan(
    database: Database, path: Path, given: Facts, detector: Callable[[], Detector], restore: bool
) -> Reel:
    """Find how much of a video has yet to be searched."""
    with Video(path) as video:
        try:
            origin = Origin.of(content_digest(path), path, given, video.started)
        except OSError as error:
            raise UnreadableError(path, str(error.strerror)) from error
    with database.transaction(write=restore) as db:
        if restore:
            query = "UPDATE sources SET position = 0, complete = 0 WHERE digest = ?"
            db.execute(query, (origin.digest,))
        position, complete = progress_of(db, origin.digest)
    return Reel(path, Path.cwd(), origin, None if complete else position, detector)


def add(
    database: Database,
    origin: Origin,
    instalments: Iterator[Instalment],
    restore: bool,
    tally: Tally,
) -> Generator[float, None, None]:
    """Store a video's people as they are found, and yield the share done."""
    writer, saved = _Writer(database, origin, restore, tally), time.monotonic()
    before, barred = len(tally.sightings), tally.forgotten
    with database.transaction() as db:
        _, complete = progress_of(db, origin.digest)  # A copy of it may have come first.
    for part in () if complete else instalments:
        if part.passages or part.complete or time.monotonic() > saved + _COMMIT_SECONDS:
            writer.save(part)
            saved = time.monotonic()
        yield min(part.reached / part.duration, 1) if part.duration else 0
    with database.transaction(write=True) as db:
        if tally.forgotten > barred:  # If it shows only erased people, nothing of it is kept.
            erase_empty(db, [origin.keep(db)], [], None)
        tally.took(db, origin)
        if origin.find(db):
            tally.known += max(0, tally.sources[-1].sightings - len(tally.sightings) + before)


class _Writer:
    """Stores tracks. One that an earlier ``add`` has stored or begun is lengthened instead."""

    def __init__(self, database: Database, origin: Origin, restore: bool, tally: Tally) -> None:
        self._database, self._origin, self._restore, self._tally = database, origin, restore, tally
        self._going: dict[Hashable, int] = {}  # The sightings of the tracks that go on
        self._made: set[int] = set()

    def save(self, part: Instalment) -> None:
        """Commit tracks, together with the position to resume from."""
        with self._database.transaction(write=True) as db:
            source = self._origin.keep(db)
            for track in part.passages:
                self._store(db, source, track)
            db.execute(
                "UPDATE sources SET position = max(position, ?), complete = max(complete, ?), "
                "duration = iif(complete, duration, ?), damage = coalesce(damage, ?) WHERE id = ?",
                (part.position, part.complete, part.duration, part.damage, source),
            )

    def _closest(self, db: sqlite3.Connection, source: int, track: Passage) -> _Known | None:
        """Find the stored or erased track that this one is."""
        (first, last), own = _span(track.points), self._going.pop(track.key, None)
        rows = db.execute(
            "SELECT id, 0, points FROM sightings JOIN tracks ON sighting = id "
            "WHERE source = ?1 AND start <= ?3 AND end >= ?4 UNION ALL "
            "SELECT rowid, 1, points FROM forgotten "
            "WHERE source = ?2 AND start <= ?3 AND end >= ?4",
            (source, self._origin.digest, last, first),
        )
        best, closest = 0.0, None
        for number, erased, blob in rows.fetchall():
            known = _Known(number, bool(erased), np.frombuffer(blob, POINT))
            if number == own and not erased:
                return known
            agreed = agreement(known.points, track.points)
            if agreed > max(best, _BARRED if erased else _SAME) and (
                erased or number not in self._made
            ):
                best, closest = agreed, known
        return closest

    def _store(self, db: sqlite3.Connection, source: int, track: Passage) -> None:
        known, portrayal, shown = self._closest(db, source, track), track.portrayal, track.shown
        points = united(known.points, track.points) if known else track.points
        if known and known.erased:
            if not self._restore:  # The bar grows to cover whatever comes of the track later.
                self._tally.forgotten += track.complete and bool(portrayal)
                query = "UPDATE forgotten SET start = ?, end = ?, points = ? WHERE rowid = ?"
                db.execute(query, (*_span(points), points.tobytes(), known.number))
                return
            if portrayal:
                db.execute("DELETE FROM forgotten WHERE rowid = ?", (known.number,))
            known, points = None, track.points
        left, top, right, bottom = map(round, boxes_at(points, np.array(shown)).tolist())
        box = left, top, right, bottom
        if known:
            sighting = known.number
            later = track.complete and points["time"][-1] > known.points["time"][-1] + 1
            portrayal = portrayal if later else None
        elif portrayal:
            digest = sighting_digest(
                self._origin.digest, box, f"{points['frame'][[0, -1]]} {shown}"
            )
            sighting = insert(
                db, "sightings", source=source, digest=digest, box="", silhouette=False
            )
            insert(db, "tracks", sighting=sighting, shown=0, points=b"")
            self._tally.sightings.append(sighting)
            self._made.add(sighting)
        else:
            return
        db.execute(
            "UPDATE sightings SET start = ?, end = ? WHERE id = ?", (*_span(points), sighting)
        )
        db.execute("UPDATE tracks SET points = ? WHERE sighting = ?", (points.tobytes(), sighting))
        if portrayal:
            db.execute("UPDATE sightings SET box = ? WHERE id = ?", (json.dumps(box), sighting))
            db.execute("UPDATE tracks SET shown = ? WHERE sighting = ?", (shown, sighting))
            portrayal.store(db, sighting)
        if not track.complete:
            self._going[track.key] = sighting


def _span(points: Points) -> tuple[float, float]:
    return round(float(points["time"][0]), 3), round(float(points["time"][-1]), 3)
