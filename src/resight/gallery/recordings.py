"""Adding a video: its tracks are stored as they end, with the position to resume from."""

import json
import sqlite3
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from resight.gallery.database import Database, changed, insert
from resight.gallery.erasure import erase_empty
from resight.gallery.sources import Origin
from resight.gallery.storing import Portrayal, Tally, sighting_digest
from resight.gallery.views import View
from resight.media.arrays import clip_boxes
from resight.media.files import content_digest
from resight.media.naming import Facts
from resight.media.pictures import UnreadableError
from resight.media.video import Video
from resight.parallel import ahead, single_threaded_blas
from resight.people.detector import Detector
from resight.tracking.paths import POINT, Points, agreement, boxes_at, united
from resight.tracking.scanning import STEP, scan, ticks
from resight.tracking.tracker import Tracker
from resight.tracking.tracks import Track

_COMMIT_SECONDS = 3  # Between saves of the position alone
_RUN_UP = 1.0  # Seconds before its position, from which a video is resumed
_SAME, _BARRED = 0.5, 0.35  # The agreement from which a track is a stored one, or an erased one


class _Known(NamedTuple):
    number: int
    erased: bool
    points: Points


def add(
    database: Database,
    path: Path,
    given: Facts,
    detector: Callable[[], Detector],
    restore: bool,
    tally: Tally,
) -> Generator[float, None, None]:
    """Store the people in whatever has not been searched of a video, and yield the share done."""
    with Video(path) as video, single_threaded_blas():
        try:
            origin = Origin.of(content_digest(path), path, given, video.started)
        except OSError as error:
            raise UnreadableError(path, str(error.strerror)) from error
        with database.transaction(write=restore) as db:
            if restore:
                db.execute(
                    "UPDATE sources SET position = 0, complete = 0 WHERE digest = ?",
                    (origin.digest,),
                )
            position, complete = origin.progress(db)
        writer, before = _Writer(database, origin, video, restore, tally), len(tally.sightings)
        barred = tally.forgotten
        if not complete:
            tracker, saved = Tracker(), time.monotonic()
            frames = video.frames(STEP, max(0, position - _RUN_UP))
            with closing(ahead(ticks(frames))) as groups:
                for glance in scan(groups, detector()):
                    if (
                        tracks := tracker.add(glance)
                    ) or time.monotonic() > saved + _COMMIT_SECONDS:
                        writer.save(tracks, tracker.position, complete=False)
                        saved = time.monotonic()
                    yield min(glance.times[-1] / video.duration, 1) if video.duration else 0
            writer.save(tracker.finish(), video.read, complete=True)
    with database.transaction(write=True) as db:
        if tally.forgotten > barred:  # If it shows only erased people, nothing of it is kept.
            erase_empty(db, [origin.keep(db)], [], None)
        tally.took(db, origin)
        if origin.find(db):
            tally.known += max(0, tally.sources[-1].sightings - len(tally.sightings) + before)


class _Writer:
    """Stores tracks. One that an earlier ``add`` has stored or begun is lengthened instead."""

    def __init__(
        self, database: Database, origin: Origin, video: Video, restore: bool, tally: Tally
    ) -> None:
        self._database, self._origin, self._video = database, origin, video
        self._restore, self._tally = restore, tally
        self._going: dict[object, int] = {}  # The sightings of the tracks that go on
        self._made: set[int] = set()

    def save(self, tracks: Sequence[Track], position: float, *, complete: bool) -> None:
        """Commit tracks, together with the time before which there are no others."""
        tracks = sorted(tracks, key=lambda track: track.points["time"][0])
        portrayals = [Portrayal.of(_views(track)) if track.sure else None for track in tracks]
        video = self._video
        with self._database.transaction(write=True) as db:
            source = self._origin.keep(db)
            for track, portrayal in zip(tracks, portrayals, strict=True):
                self._store(db, source, track, portrayal)
            length = video.read + 1 / video.rate if complete else video.duration
            db.execute(
                "UPDATE sources SET position = max(position, ?), complete = max(complete, ?), "
                "duration = iif(complete, duration, ?), damage = coalesce(damage, ?) WHERE id = ?",
                (position, complete, length, video.damage, source),
            )

    def _closest(self, db: sqlite3.Connection, source: int, track: Track) -> _Known | None:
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

    def _store(
        self, db: sqlite3.Connection, source: int, track: Track, portrayal: Portrayal | None
    ) -> None:
        known = self._closest(db, source, track)
        points = united(known.points, track.points) if known else track.points
        if known and known.erased:
            if not self._restore:  # The bar grows to cover whatever comes of the track later.
                self._tally.forgotten += track.complete and track.sure
                query = "UPDATE forgotten SET start = ?, end = ?, points = ? WHERE rowid = ?"
                db.execute(query, (*_span(points), points.tobytes(), known.number))
                return
            if portrayal:
                db.execute("DELETE FROM forgotten WHERE rowid = ?", (known.number,))
            known, points = None, track.points
        shown = track.glimpses[0].number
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
            changed(db)
        if not track.complete:
            self._going[track.key] = sighting


def _span(points: Points) -> tuple[float, float]:
    return round(float(points["time"][0]), 3), round(float(points["time"][-1]), 3)


def _views(track: Track) -> list[View]:
    return [
        View.of(glimpse.pixels, clip_boxes(glimpse.box, glimpse.pixels.shape)[0], lossy=True)
        for glimpse in track.glimpses
    ]
