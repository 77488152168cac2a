"""The files and arrays that sightings come from: noting them, finding them and correcting them."""

import json
import os
import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self

from resight.errors import GalleryError, UsageError
from resight.gallery.catalogue import AMONG, all_of, among, local, memberships, require_cameras
from resight.gallery.database import Database, insert, log, stored_path, stored_text
from resight.media.files import FOOTAGE_SUFFIXES, content_digest, pictures_in
from resight.media.naming import Facts
from resight.records import Source
from resight.times import parse_time


@dataclass(frozen=True)
class Origin:
    """A source, as it is to be stored.

    Attributes:
        given: what the user said of it.
    """

    digest: bytes
    path: bytes | None
    camera: str
    started: float | None
    given: Facts

    @classmethod
    def of(cls, digest: bytes, file: Path | None, given: Facts, claimed: datetime | None) -> Self:
        """Fill in what the user left out, from the file's folder and the time that it claims."""
        folder = file and Path(os.path.abspath(file)).parent.name  # noqa: PTH100 - keeps a link's name
        start = given.start or claimed
        camera = stored_text(given.camera or str(folder or "unknown"))
        return cls(digest, file and stored_path(file), camera, start and start.timestamp(), given)  # type: ignore[arg-type]

    def find(self, db: sqlite3.Connection) -> int | None:
        """Give its id if the gallery has it, and follow it if it has been moved."""
        query = "SELECT id, located(path) FROM sources WHERE digest = ?"
        row = db.execute(query, (self.digest,)).fetchone()
        if row and row[1] and row[1] != self.path and not os.path.exists(row[1]):
            db.execute("UPDATE sources SET path = relative(?) WHERE id = ?", (self.path, row[0]))
        return row[0] if row else None

    def keep(self, db: sqlite3.Connection) -> int:
        """Give its id, storing it first if it is new."""
        return self.find(db) or insert(
            db,
            "sources",
            digest=self.digest,
            path=db.execute("SELECT relative(?)", (self.path,)).fetchone()[0],
            camera=self.camera,
            started=self.started,
            verified=self.given.start is not None,
            added=time.time(),
        )

    def contradicts(self, stored: Source) -> bool:
        """Tell whether the user has said something else of it than the gallery has."""
        other_camera = self.given.camera and self.camera != stored.camera
        return bool(other_camera or (self.given.start and local(self.started) != stored.time))


def progress_of(db: sqlite3.Connection, digest: bytes) -> tuple[float, bool]:
    """Give the seconds of a source that have been searched for people, and whether that is all."""
    query = "SELECT position, complete FROM sources WHERE digest = ?"
    position, complete = db.execute(query, (digest,)).fetchone() or (0, False)
    return position, bool(complete)


def listed(db: sqlite3.Connection, ids: Sequence[int] | None = None) -> list[Source]:
    """Describe these sources, or all, in the order in which they were added."""
    condition, values = among("id", ids)
    rows = db.execute(
        "SELECT located(path), camera, started, verified, duration, "
        "(SELECT count(*) FROM sightings WHERE source = sources.id), "
        f"complete OR duration IS NULL, damage, digest FROM sources WHERE {condition} ORDER BY id",
        values,
    )
    return [
        Source(
            path and Path(os.fsdecode(path)),
            camera,
            local(started),
            bool(verified),
            duration,
            count,
            bool(complete),
            damage,
            digest.hex(),
        )
        for path, camera, started, verified, duration, count, complete, damage, digest in rows
    ]


def newest(db: sqlite3.Connection, count: int) -> list[int]:
    """List the sources that were added last."""
    return [
        number
        for (number,) in db.execute("SELECT id FROM sources ORDER BY id DESC LIMIT ?", (count,))
    ]


def with_hash(db: sqlite3.Connection, sha256: str) -> int:
    """Find a source by the hash of its content."""
    with suppress(ValueError):
        for (number,) in db.execute(
            "SELECT id FROM sources WHERE digest = ?", (bytes.fromhex(sha256),)
        ):
            return int(number)
    raise GalleryError(f"the gallery has no source with the hash {sha256}")


def behind(db: sqlite3.Connection, sightings: Sequence[int]) -> list[Source]:
    """Describe the sources that these sightings are from."""
    rows = db.execute(
        f"SELECT DISTINCT source FROM sightings WHERE id {AMONG}", (json.dumps(sightings),)
    )
    return listed(db, [number for (number,) in rows])


def at(database: Database, given: str | os.PathLike[str] | Source) -> list[int]:
    """List the sources that were added from a file or folder, or whose content lies there now."""
    if isinstance(given, Source):
        with database.transaction() as db:
            return [with_hash(db, given.sha256)]
    if not (isinstance(given, str | os.PathLike) and os.fspath(given)):
        raise UsageError(f"a source must be a file's or a folder's path, not {given!r}")
    digests, files = [], [Path(given)]
    if os.path.isdir(given):
        files = list(pictures_in(Path(given), lambda _: None, FOOTAGE_SUFFIXES))
    for file in files:
        with suppress(OSError):  # A file that has gone is still known by its path.
            digests += [content_digest(file)] if file.is_file() else []
    path = stored_path(given)
    folder = path.rstrip(os.sep.encode()) + os.sep.encode()
    with database.transaction() as db:
        query = "SELECT id FROM sources WHERE path = relative(?) OR substr(located(path), 1, ?) = ?"
        rows = db.execute(query, (path, len(folder), folder)).fetchall()
        for digest in digests:
            rows += db.execute("SELECT id FROM sources WHERE digest = ?", (digest,))
    if not rows:
        raise GalleryError(f"nothing in the gallery came from {given}")
    return sorted({number for (number,) in rows})


def chosen(db: sqlite3.Connection, ids: Sequence[int], cameras: Sequence[str]) -> list[int]:
    """List the sources that are among these, if any are given, and on these cameras, likewise."""
    require_cameras(db, cameras)
    condition, values = all_of(memberships({"id": ids, "camera": cameras}))
    return [number for (number,) in db.execute(f"SELECT id FROM sources WHERE {condition}", values)]


def edit(
    db: sqlite3.Connection,
    ids: Sequence[int],
    camera: str | None,
    start: datetime | None,
    shift: timedelta | None,
) -> list[Source]:
    """Move sources to a camera, set one's start, or shift the starts of those that have one."""
    before = listed(db, ids)
    if not before:
        raise GalleryError("no source is both from there and on that camera")
    if start and len(before) > 1:
        raise UsageError(
            f"a start belongs to one source, but {len(before):,} were chosen: name one with "
            "--source, or move them all with --shift"
        )
    if shift is not None and not any(source.time for source in before):
        raise UsageError("there is no start to shift: set one with --start")
    for number, source in zip(sorted(ids), before, strict=True):
        if camera:
            db.execute("UPDATE sources SET camera = ? WHERE id = ?", (camera, number))
        moved = source.time + shift if source.time and shift is not None else None
        if moment := start or moved:
            query = "UPDATE sources SET started = ?, verified = 1 WHERE id = ?"
            db.execute(query, (parse_time(moment).timestamp(), number))
    seconds = start and start.timestamp(), (shift and shift.total_seconds()) or None
    log(db, "edit", sources=ids, camera=camera, start=seconds[0], shift=seconds[1])
    return listed(db, ids)
