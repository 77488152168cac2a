"""Adding pictures: crops, silhouettes and scenes."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path

from numpy.typing import ArrayLike

from resight.arrays import Picture
from resight.gallery.database import Database, insert
from resight.gallery.erasure import admit
from resight.gallery.sources import Origin
from resight.gallery.storing import Portrayal, Tally, sighting_digest
from resight.gallery.views import View
from resight.measuring import silhouette_in
from resight.media.arrays import clip_boxes
from resight.media.files import content_digest
from resight.media.naming import Facts
from resight.media.pictures import UnreadableError, read_picture
from resight.parallel import stream
from resight.people.detector import Detector
from resight.records import Box, Skipped

_COMMIT_SECONDS = 0.5  # The most work that an interruption loses


@dataclass(frozen=True)
class Job:
    """How to take pictures.

    Attributes:
        masks: each is one silhouette.
        boxes: where the people are, if the caller knows.
        detector: loads what finds the people in a scene; None if no picture is one.
        restore: also add what has been erased.
    """

    masks: bool
    boxes: ArrayLike | None
    detector: Callable[[], Detector] | None
    restore: bool


@dataclass(frozen=True)
class _Still:
    """A picture, ready to be stored. Somebody whom the gallery already had has no portrayal."""

    origin: Origin
    people: dict[Box, Portrayal | None]


def add(
    database: Database, items: Sequence[tuple[Path | Picture, Facts]], job: Job, tally: Tally
) -> Generator[None, None, None]:
    """Store each picture's people, and yield after each."""

    def prepare(given: tuple[Path | Picture, Facts]) -> _Still | Skipped:
        try:
            return _prepare(database, *given, job)
        except UnreadableError as error:
            return Skipped(error.path, error.cause)
        except OSError as error:  # The file went away after it was decoded.
            return Skipped(Path(str(given[0])), str(error.strerror))

    waiting: list[_Still] = []
    committed = time.monotonic()
    for done, result in enumerate(stream(prepare, items), 1):
        if isinstance(result, Skipped):
            tally.skipped.append(result)
        else:
            waiting.append(result)
        if done == len(items) or time.monotonic() - committed > _COMMIT_SECONDS:
            with database.transaction(write=True) as db:
                for still in waiting:
                    _store(db, still, job, tally)
            waiting, committed = [], time.monotonic()
        yield


def _prepare(database: Database, item: Path | Picture, given: Facts, job: Job) -> _Still:
    if isinstance(item, Path):
        photo = read_picture(item, grey=job.masks)
        pixels, origin = photo.pixels, Origin.of(content_digest(item), item, given, photo.taken)
    else:
        # A still scene gives equal frames, so an array's camera and time are part of what it is.
        facts = json.dumps([item.shape, given.camera, given.start and given.start.timestamp()])
        digest = hashlib.sha256(hashlib.sha256(item.data).digest() + facts.encode()).digest()
        pixels, origin = item, Origin.of(digest, None, given, None)
    with database.transaction() as db:
        known, (_, searched) = _boxes(db, origin, job), origin.progress(db)
    if job.masks:
        figure = silhouette_in(item, pixels)
        views = {figure.box: View.of_silhouette(figure.cover)}
    elif job.detector and searched and not job.restore:
        return _Still(origin, dict.fromkeys(known))
    else:
        boxes = job.detector().in_photo(pixels)[:, :4] if job.detector else job.boxes
        whole = [(0, 0, pixels.shape[1], pixels.shape[0])]
        chosen = whole if boxes is None else clip_boxes(boxes, pixels.shape)
        views = {box: View.of(pixels, box) for box in chosen}
    people = {
        box: None if box in known else Portrayal.of([view], silhouette=job.masks)
        for box, view in views.items()
    }
    return _Still(origin, people)


def _boxes(db: sqlite3.Connection, origin: Origin, job: Job) -> set[Box]:
    """Give the boxes that the gallery has of a picture."""
    rows = db.execute(
        "SELECT box FROM sightings WHERE silhouette = ? "
        "AND source = (SELECT id FROM sources WHERE digest = ?)",
        (job.masks, origin.digest),
    )
    return {tuple(json.loads(box)) for (box,) in rows}


def _store(db: sqlite3.Connection, still: _Still, job: Job, tally: Tally) -> None:
    origin, known = still.origin, _boxes(db, still.origin, job)
    for box, portrayal in still.people.items():
        if box in known:
            tally.known += 1
        elif not (portrayal and admit(db, origin.digest, box, restore=job.restore)):
            tally.forgotten += 1
        else:
            sighting = insert(
                db,
                "sightings",
                source=origin.keep(db),
                digest=sighting_digest(origin.digest, box, "mask" * job.masks),
                box=json.dumps(box),
                silhouette=job.masks,
            )
            portrayal.store(db, sighting)
            tally.sightings.append(sighting)
    if job.detector and (number := origin.find(db) if still.people else origin.keep(db)):
        db.execute("UPDATE sources SET complete = 1 WHERE id = ?", (number,))
    tally.took(db, origin)
