"""Adding pictures: crops, silhouettes and scenes."""

import hashlib
import json
import sqlite3
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from resight.arrays import Picture
from resight.gallery.crew import Crew
from resight.gallery.database import Database, insert
from resight.gallery.erasure import admit
from resight.gallery.reading import Job, Read, Still, read_still
from resight.gallery.sources import Origin, progress_of
from resight.gallery.storing import Tally, sighting_digest
from resight.media.files import content_digest
from resight.media.naming import Facts
from resight.records import Box, Skipped

_COMMIT_SECONDS = 0.5  # The most work that an interruption loses


def add(
    database: Database,
    items: Sequence[tuple[Path | Picture, Facts]],
    job: Job,
    crew: Crew,
    tally: Tally,
) -> Generator[None, None, None]:
    """Store each picture's people, and yield after each."""
    sent: deque[tuple[bytes, Path | None, Facts]] = deque()
    waiting: list[tuple[Origin, Read]] = []

    def stills() -> Iterator[Still]:
        for item, given in items:
            try:
                digest = _digest(item, given)
            except OSError as error:
                tally.skipped.append(Skipped(Path(str(item)), str(error.strerror)))
                continue
            with database.transaction() as db:
                known, (_, searched) = _boxes(db, digest, job), progress_of(db, digest)
            file = item if isinstance(item, Path) else None
            sent.append((digest, file, given))
            yield Still(file.absolute() if file else item, digest, job, known, searched)

    def commit() -> float:
        with database.transaction(write=True) as db:
            for origin, read in waiting:
                _store(db, origin, read, job, tally)
        waiting.clear()
        return time.monotonic()

    committed = time.monotonic()
    for read in crew.each(read_still, stills()):
        digest, file, given = sent.popleft()
        if file and read.fault:
            tally.skipped.append(Skipped(file, read.fault))
        else:
            waiting.append((Origin.of(digest, file, given, read.taken), read))
        if time.monotonic() - committed > _COMMIT_SECONDS:
            committed = commit()
        yield
    if waiting:
        commit()


def _digest(item: Path | Picture, given: Facts) -> bytes:
    if isinstance(item, Path):
        return content_digest(item)
    # A still scene gives equal frames, so an array's camera and time are part of what it is.
    facts = json.dumps([item.shape, given.camera, given.start and given.start.timestamp()])
    return hashlib.sha256(hashlib.sha256(item.data).digest() + facts.encode()).digest()


def _boxes(db: sqlite3.Connection, digest: bytes, job: Job) -> set[Box]:
    """Give the boxes that the gallery has of a picture."""
    rows = db.execute(
        "SELECT box FROM sightings WHERE silhouette = ? "
        "AND source = (SELECT id FROM sources WHERE digest = ?)",
        (job.masks, digest),
    )
    return {tuple(json.loads(box)) for (box,) in rows}


def _store(db: sqlite3.Connection, origin: Origin, read: Read, job: Job, tally: Tally) -> None:
    known = _boxes(db, origin.digest, job)
    for box, portrayal in read.people.items():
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
    if job.detector and (number := origin.find(db) if read.people else origin.keep(db)):
        db.execute("UPDATE sources SET complete = 1 WHERE id = ?", (number,))
    tally.took(db, origin)
