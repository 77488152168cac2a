"""A gallery's tables, and the steps from each earlier format to the next."""

import sqlite3
import zlib
from collections.abc import Callable
from pathlib import Path

from resight.errors import GalleryError

MIGRATIONS: list[Callable[[sqlite3.Connection], object]] = []
"""The first takes format 1 to 2. They all run in one transaction, with foreign keys off."""

FACTS = (
    *("sources", "sightings", "tracks", "views", "verdicts"),
    *("forgotten", "discarded", "log", "sqlite_sequence"),
)
"""The tables that cannot be rebuilt from others."""

BLOCK = 4096
"""The ids in one block of summaries. It is part of the format."""

_APPLICATION = int.from_bytes(b"RSGT")

# Times are seconds since 1970 in UTC. Paths are the file system's own bytes, and an upload's is
# relative to the gallery. A row's crc is the checksum of its blobs.
_SCHEMA = f"""
CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE,
    path BLOB,
    camera TEXT NOT NULL,
    started REAL,
    verified INTEGER NOT NULL,
    added REAL NOT NULL,
    duration REAL,
    position REAL NOT NULL DEFAULT 0,
    complete INTEGER NOT NULL DEFAULT 0,
    damage TEXT
);
CREATE INDEX sources_by_camera ON sources (camera);
CREATE INDEX sources_by_path ON sources (path);
CREATE TABLE sightings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    digest BLOB NOT NULL UNIQUE,
    box TEXT NOT NULL,
    silhouette INTEGER NOT NULL,
    start REAL,
    end REAL
);
CREATE INDEX sightings_by_source ON sightings (source, end);
CREATE TABLE tracks (
    sighting INTEGER PRIMARY KEY REFERENCES sightings ON DELETE CASCADE,
    shown INTEGER NOT NULL,
    points BLOB NOT NULL
);
CREATE TABLE views (
    sighting INTEGER NOT NULL REFERENCES sightings ON DELETE CASCADE,
    rank INTEGER NOT NULL,
    box TEXT NOT NULL,
    crop BLOB NOT NULL,
    crc INTEGER NOT NULL,
    PRIMARY KEY (sighting, rank)
);
CREATE TABLE colours (
    sighting INTEGER PRIMARY KEY REFERENCES sightings ON DELETE CASCADE,
    version TEXT NOT NULL,
    tint BLOB NOT NULL,
    signature BLOB NOT NULL,
    crc INTEGER NOT NULL
);
CREATE TABLE shapes (
    sighting INTEGER PRIMARY KEY REFERENCES sightings ON DELETE CASCADE,
    version TEXT NOT NULL,
    reading BLOB NOT NULL,
    outline BLOB NOT NULL,
    crc INTEGER NOT NULL
);
CREATE TABLE looks (
    sighting INTEGER PRIMARY KEY REFERENCES sightings ON DELETE CASCADE,
    version TEXT NOT NULL,
    clothes BLOB NOT NULL,
    gist BLOB NOT NULL,
    drift BLOB NOT NULL,
    detail BLOB NOT NULL,
    crc INTEGER NOT NULL
);
CREATE TABLE embeddings (
    sighting INTEGER PRIMARY KEY REFERENCES sightings ON DELETE CASCADE,
    version TEXT NOT NULL,
    vector BLOB NOT NULL,
    crc INTEGER NOT NULL
);
CREATE TABLE verdicts (
    first INTEGER REFERENCES sightings ON DELETE CASCADE,
    second INTEGER REFERENCES sightings ON DELETE CASCADE,
    same INTEGER NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (first, second)
);
CREATE INDEX verdicts_by_second ON verdicts (second);
CREATE TABLE forgotten (source BLOB NOT NULL, box TEXT, start REAL, end REAL, points BLOB);
CREATE INDEX forgotten_by_source ON forgotten (source, end);
CREATE TABLE discarded (path BLOB NOT NULL);
CREATE TABLE stamps (block INTEGER PRIMARY KEY, stamp INTEGER NOT NULL);
CREATE TABLE blocks (
    block INTEGER NOT NULL,
    kind TEXT NOT NULL,
    version TEXT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (block, kind)
);
CREATE TABLE log (time REAL NOT NULL, action TEXT NOT NULL, detail TEXT NOT NULL);
PRAGMA application_id = {_APPLICATION}
"""
_TRIGGERS = [
    *(
        f"""CREATE TRIGGER sighting_{event.lower()} AFTER {event} ON sightings BEGIN
            INSERT INTO stamps VALUES ({row}.id / {BLOCK}, random())
                ON CONFLICT DO UPDATE SET stamp = random();
            DELETE FROM blocks WHERE block = {row}.id / {BLOCK};
        END"""
        for event, row in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old"))
    ),
    f"""CREATE TRIGGER source_update AFTER UPDATE OF camera, started ON sources BEGIN
        UPDATE stamps SET stamp = random()
            WHERE block IN (SELECT id / {BLOCK} FROM sightings WHERE source = new.id);
        DELETE FROM blocks WHERE kind = 'roll'
            AND block IN (SELECT id / {BLOCK} FROM sightings WHERE source = new.id);
    END""",
]


def is_current(db: sqlite3.Connection, file: Path) -> bool:
    """Tell whether a file needs no change. One that is not ours, or is too new, is refused."""
    if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
        return False
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
        raise GalleryError(f"{file} is not a resight gallery")
    if _format(db) > 1 + len(MIGRATIONS):
        raise GalleryError(f"{file.parent} was made by a newer resight: upgrade to open it")
    return _format(db) == 1 + len(MIGRATIONS)


def bring_up(db: sqlite3.Connection) -> None:
    """Make the tables in an empty file, or migrate those of an earlier format."""
    if found := _format(db):
        for step in MIGRATIONS[found - 1 :]:
            step(db)
    else:
        for statement in (*_SCHEMA.split(";"), *_TRIGGERS):
            db.execute(statement)
    db.execute(f"PRAGMA user_version = {1 + len(MIGRATIONS)}")


def restamp(db: sqlite3.Connection) -> None:
    """Drop every summary, both on disk and in any process's memory."""
    db.execute("DELETE FROM blocks")
    db.execute("DELETE FROM stamps")
    blocks = f"SELECT DISTINCT id / {BLOCK} AS block FROM sightings"
    db.execute(f"INSERT INTO stamps SELECT block, random() FROM ({blocks})")


def checksum(*values: object) -> int:
    """Sum up the blobs of a row."""
    return zlib.crc32(b"".join(value for value in values if isinstance(value, bytes)))


def _format(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
