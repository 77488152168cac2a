"""Finding damage in a gallery, and rebuilding whatever is derived."""

import sqlite3
from collections.abc import Sequence
from typing import get_args

from resight.errors import GalleryError
from resight.gallery import colours, looks, shapes, sieves, views
from resight.gallery.blocks import Blocks
from resight.gallery.database import Database
from resight.gallery.schema import checksum, restamp
from resight.records import Checked, Progress

_BATCH = 500  # Sightings in one transaction, so that writers get their turns
_NAMED = 20
_RESTORE = "Restore the gallery from a backup, or add the footage to a new one."


def check(database: Database, progress: Progress | None) -> Checked:
    """Check the file and every row. No fact is ever deleted, however damaged."""
    repaired, damaged = [], []
    if fault := _fault(database):
        try:
            database.rewrite()
        except GalleryError as error:
            return Checked(False, 0, (), (f"The file is damaged: {error}. {_RESTORE}",))
        repaired.append(f"Wrote the file anew, as it was damaged ({fault}).")
    with database.transaction() as db:
        ids = [number for (number,) in db.execute("SELECT id FROM sightings ORDER BY id")]
        orphans = db.execute("PRAGMA foreign_key_check").fetchall()
    derived = [(table, row) for table, row, *_ in orphans if table in get_args(views.Table)]
    if tables := sorted({table for table, *_ in orphans} - {*get_args(views.Table)}):
        damaged.append(f"Some {' and '.join(tables)} belong to nothing. {_RESTORE}")
    _delete(database, derived)

    lost, rebuilt = list[int](), len(derived)
    for first in range(0, len(ids), _BATCH):
        if progress:
            progress(first, len(ids))
        batch = ids[first : first + _BATCH]
        with database.transaction() as db:
            broken, wrong = _broken(db, batch), _wrong(db, batch)
        _delete(database, wrong)
        sound = [number for number in batch if number not in broken]
        rebuilt += looks.refresh(database, ids=sound) + colours.refresh(database, sound)
        rebuilt += shapes.refresh(database, ids=sound)
        rebuilt += sum(table == "embeddings" for table, _ in wrong)  # The next search makes these.
        lost += sorted(broken)
    with database.transaction(write=True) as db:
        restamp(db)  # Building the summaries costs little more than checking them would.
    if not lost:
        sieves.prepare(Blocks(database), ids, progress)
    if rebuilt:
        repaired.append(f"Renewed {rebuilt:,} derived rows that were missing, old or damaged.")
    if lost:
        named = ", ".join(map(str, lost[:_NAMED])) + " and more" * (len(lost) > _NAMED)
        damaged.append(
            f"The pictures or the track of {len(lost):,} of the sightings are damaged: {named}. "
            "Forget those, and add their files again with --restore."
        )
    return Checked(not damaged, len(ids), tuple(repaired), tuple(damaged))


def _fault(database: Database) -> str | None:
    """Give SQLite's first complaint about its own pages and indices."""
    try:
        with database.transaction() as db:
            (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
    except GalleryError as error:
        if getattr(error.__cause__, "sqlite_errorcode", 0) & 255 != sqlite3.SQLITE_CORRUPT:
            raise
        return str(error.__cause__)
    return None if verdict == "ok" else " ".join(verdict.split())


def _broken(db: sqlite3.Connection, ids: Sequence[int]) -> set[int]:
    """List the sightings that lack their best view or their track, or have a view that is wrong."""
    rows = db.execute(
        "SELECT id, crop, crc, min(rank) OVER (PARTITION BY id), start IS NULL OR length(points) "
        "FROM sightings LEFT JOIN views ON views.sighting = id "
        "LEFT JOIN tracks ON tracks.sighting = id WHERE id BETWEEN ? AND ?",
        (ids[0], ids[-1]),
    )
    return {
        i for i, crop, crc, best, tracked in rows if checksum(crop) != crc or best or not tracked
    }


def _wrong(db: sqlite3.Connection, ids: Sequence[int]) -> list[tuple[str, int]]:
    """List the derived rows that do not match their checksums."""
    return [
        (table, row[0])
        for table in get_args(views.Table)
        for row in db.execute(
            f"SELECT * FROM {table} WHERE sighting BETWEEN ? AND ?", (ids[0], ids[-1])
        )
        if checksum(*row) != row[-1]
    ]


def _delete(database: Database, rows: Sequence[tuple[str, int]]) -> None:
    if rows:
        with database.transaction(write=True) as db:
            for table, sighting in rows:
                db.execute(f"DELETE FROM {table} WHERE sighting = ?", (sighting,))
            restamp(db)
