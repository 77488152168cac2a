"""Adding a video: its tracks are stored as they end, with the position to resume from."""

import json
import sqlite3
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from resight.gallery.database import Database, changed, insert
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
from resight.tracking.paths import POINT, boxes_at, coincide, united
from resight.tracking.scanning import STEP, scan, ticks
from resight.tracking.tracker import Tracker
from resight.tracking.tracks import Track

_COMMIT_SECONDS = 3  # Between saves of the position alone
_RUN_UP = 1.0  # Seconds before its position, from which a video is resumed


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
        with database.transaction() as db:
            position, complete = (0, False) if restore else origin.progress(db)
        writer, before = _Writer(database, origin, video, restore, tally), len(tally.sightings)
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
        tally.took(db, origin)
        if origin.find(db):
            tally.known += max(0, tally.sources[-1].sightings - len(tally.sightings) + before)


class _Writer:
    """Stores tracks. One that coincides with a stored one, as after a resumption, extends that."""

    def __init__(
        self, database: Database, origin: Origin, video: Video, restore: bool, tally: Tally
    ) -> None:
        self._database, self._origin, self._video = database, origin, video
        self._restore, self._tally = restore, tally
        self._complete: set[int] = set()

    def save(self, tracks: Sequence[Track], position: float, *, complete: bool) -> None:
        """Commit tracks, together with the time before which there are no others."""
        tracks = sorted(tracks, key=lambda track: track.points["time"][0])
        portrayals = [Portrayal.of(_views(track)) for track in tracks]
        video = self._video
        with self._database.transaction(write=True) as db:
            source = self._origin.keep(db)
            for track, portrayal in zip(tracks, portrayals, strict=True):
                if self._admitted(db, track):
                    self._store(db, source, track, portrayal)
            length = video.read + 1 / video.rate if complete else video.duration
            db.execute(
                "UPDATE sources SET position = max(position, ?), complete = max(complete, ?), "
                "duration = iif(complete, duration, ?), damage = coalesce(damage, ?) WHERE id = ?",
                (position, complete, length, video.damage, source),
            )

    def _admitted(self, db: sqlite3.Connection, track: Track) -> bool:
        """Tell whether a track may be stored. If it may not, nor may its later instalments."""
        times = track.points["time"]
        rows = db.execute(
            "SELECT rowid, points FROM forgotten WHERE source = ? AND start <= ? AND end >= ?",
            (self._origin.digest, times[-1], times[0]),
        )
        bars = [(row, np.frombuffer(points, POINT)) for row, points in rows]
        bars = [(row, points) for row, points in bars if coincide(points, track.points)]
        if self._restore:
            db.executemany("DELETE FROM forgotten WHERE rowid = ?", [(row,) for row, _ in bars])
        elif bars:
            self._tally.forgotten += track.complete
            points = united(bars[0][1], track.points)
            db.execute(
                "UPDATE forgotten SET start = ?, end = ?, points = ? WHERE rowid = ?",
                (*_span(points), points.tobytes(), bars[0][0]),
            )
        return self._restore or not bars

    def _store(
        self, db: sqlite3.Connection, source: int, track: Track, portrayal: Portrayal
    ) -> None:
        shown = track.glimpses[0].number
        box = tuple(round(side) for side in boxes_at(track.points, np.array(shown)).tolist())
        rows = db.execute(
            "SELECT id, points FROM sightings JOIN tracks ON sighting = id "
            "WHERE source = ? AND start <= ? AND end >= ?",
            (source, *_span(track.points)[::-1]),
        )
        for sighting, blob in rows.fetchall():
            stored = np.frombuffer(blob, POINT)
            if sighting not in self._complete and coincide(stored, track.points):
                points = united(stored, track.points)
                renewed = track.complete and points["time"][-1] > stored["time"][-1] + 1
                box = tuple(round(side) for side in boxes_at(points, np.array(shown)).tolist())
                break
        else:
            points, renewed = track.points, True
            digest = sighting_digest(self._origin.digest, box, f"{points['frame'][0]} {shown}")
            sighting = insert(
                db, "sightings", source=source, digest=digest, box="", silhouette=False
            )
            insert(db, "tracks", sighting=sighting, shown=0, points=b"")
            self._tally.sightings.append(sighting)
        db.execute(
            "UPDATE sightings SET start = ?, end = ? WHERE id = ?", (*_span(points), sighting)
        )
        db.execute("UPDATE tracks SET points = ? WHERE sighting = ?", (points.tobytes(), sighting))
        if renewed:
            db.execute("UPDATE sightings SET box = ? WHERE id = ?", (json.dumps(box), sighting))
            db.execute("UPDATE tracks SET shown = ? WHERE sighting = ?", (shown, sighting))
            portrayal.store(db, sighting)
            changed(db)
        if track.complete:
            self._complete.add(sighting)


def _span(points: NDArray[Any]) -> tuple[float, float]:
    return round(float(points["time"][0]), 3), round(float(points["time"][-1]), 3)


def _views(track: Track) -> list[View]:
    return [
        View.of(glimpse.pixels, clip_boxes(glimpse.box, glimpse.pixels.shape)[0], lossy=True)
        for glimpse in track.glimpses
    ]
