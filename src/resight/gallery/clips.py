"""Showing a sighting in its original video or picture, with the person marked."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from resight.arrays import Picture, resize
from resight.errors import InputError, UsageError
from resight.gallery.catalogue import JOINED, require
from resight.gallery.database import Database
from resight.gallery.exporting import path_of
from resight.media.files import content_digest
from resight.media.pictures import read_picture
from resight.media.video import Video
from resight.media.writing import check_video_suffix, write_video
from resight.people.boxes import Boxes
from resight.records import Sighting
from resight.tracking.paths import Points, boxes_at

LONGEST = 20
"""The most seconds in a clip."""

_AROUND = 1.0  # Seconds before and after the person
_SIDE = 1280  # Pixels, at most
_INK = (255, 214, 0)


def save_clip(database: Database, sighting: Sighting, output: Path) -> None:
    """Write the seconds around a sighting's best view."""
    check_video_suffix(output)
    points, best = _path(database, sighting)
    first, last = points["time"][0] - _AROUND, points["time"][-1] + _AROUND
    first = max(first, min(best - LONGEST / 2, last - LONGEST), 0)
    with Video(_original(database, sighting)) as video:
        frames = _frames(video, points, first, min(last, first + LONGEST))
        write_video(output, frames, video.rate)


def scene(database: Database, sighting: Sighting) -> Picture:
    """Give the picture or the frame that a sighting's best view is from."""
    source = _original(database, sighting)
    if sighting.start is None:
        pixels = read_picture(source).pixels
        shrink = max(1, max(pixels.shape) / _SIDE)
        small = resize(pixels, *(max(1, round(length / shrink)) for length in pixels.shape[:2]))
        return _marked(small.copy(), np.divide(sighting.box, shrink))
    points, best = _path(database, sighting)
    with Video(source) as video:
        return next(_frames(video, points, max(0, best - 1e-3), np.inf))[1]


def _path(database: Database, sighting: Sighting) -> tuple[Points, float]:
    """Give a sighting's points, and the time of its best view."""
    with database.transaction() as db:
        require(db, [sighting.id])
        points, shown = path_of(db, sighting.id)
    return points, float(np.interp(shown, points["frame"], points["time"]))


def _original(database: Database, sighting: Sighting) -> Path:
    """Give a sighting's file, if that is still the one that was added."""
    if not (source := sighting.source):
        raise UsageError(f"sighting {sighting.id} is from an array, which is not kept")
    remedy = "If it has been moved, add it from its new place."
    try:
        status = source.stat()
        digest = _digest(source, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError as error:
        raise InputError(f"{source} is missing ({error.strerror}). {remedy}") from None
    with database.transaction() as db:
        query = f"SELECT 1 FROM {JOINED} WHERE sightings.id = ? AND sources.digest = ?"
        if not db.execute(query, (sighting.id, digest)).fetchone():
            raise InputError(f"{source} is no longer the file that was added. {remedy}")
    return source


@lru_cache(256)
def _digest(path: Path, *_: int) -> bytes:
    """Hash a long recording once, for as long as its size and times stay the same."""
    return content_digest(path)


def _frames(
    video: Video, points: Points, first: float, last: float
) -> Iterator[tuple[float, Picture]]:
    for frame in video.frames(start=first):
        if frame.time > last:
            return
        shrink = max(1, max(frame.size) / _SIDE)
        pixels = frame.pixels(shrink)
        if points["frame"][0] <= frame.number <= points["frame"][-1]:
            _marked(pixels, boxes_at(points, np.array(frame.number)) / shrink)
        yield frame.time, pixels


def _marked(pixels: Picture, box: Boxes) -> Picture:
    line = max(2, len(pixels) // 200)
    left, top, right, bottom = map(round, (box + np.array([-2, -2, 2, 2]) * line).tolist())
    cv2.rectangle(pixels, (left, top), (right, bottom), (0, 0, 0), line + 2)
    cv2.rectangle(pixels, (left, top), (right, bottom), _INK, line)
    return pixels
