"""A gallery's SQLite file: its schema, and safe ways to open and use it."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from resight.errors import GalleryError
from resight.media.files import real_path

FILE = "gallery.sqlite"
FORMAT = 1
_APPLICATION = int.from_bytes(b"RSGT")

# Times are seconds since 1970 in UTC. Paths are the file system's own bytes.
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
    PRIMARY KEY (sighting, rank)
);
CREATE TABLE colours (
    sighting INTEGER PRIMARY KEY REFERENCES sightings ON DELETE CASCADE,
    version TEXT NOT NULL,
    tint BLOB NOT NULL,
    signature BLOB NOT NULL
);
CREATE TABLE shapes (
    sighting INTEGER PRIMARY KEY REFERENCES sightings ON DELETE CASCADE,
    version TEXT NOT NULL,
    reading BLOB NOT NULL,
    outline BLOB NOT NULL
);
CREATE TABLE looks (
    sighting INTEGER PRIMARY KEY REFERENCES sightings ON DELETE CASCADE,
    version TEXT NOT NULL,
    clothes BLOB NOT NULL,
    gist BLOB NOT NULL,
    drift BLOB NOT NULL,
    detail BLOB NOT NULL
);
CREATE TABLE embeddings (
    sighting INTEGER PRIMARY KEY REFERENCES sightings ON DELETE CASCADE,
    version TEXT NOT NULL,
    vector BLOB NOT NULL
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
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO revision VALUES (0);
CREATE TABLE log (time REAL NOT NULL, action TEXT NOT NULL, detail TEXT NOT NULL);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT}
"""


class Database:
    """One connection, which threads take turns to use."""

    def __init__(self, folder: Path, *, create: bool) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        path = folder / FILE
        with self._explained():
            if not path.exists():
                if not create:
                    raise GalleryError(f"there is no gallery at {folder}: add footage to make one")
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.touch(mode=0o600)  # SQLite gives its journal the same permissions.
            self._connection = sqlite3.connect(
                path, 60, isolation_level=None, check_same_thread=False
            )
        try:
            self._set_up()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Release the file."""
        with self._lock:
            self._connection.close()

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """See one state of the gallery, and change all or nothing of it."""
        with self._lock, self._explained(), self._connection as connection:
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection

    def size(self) -> int:
        """Count the bytes that the gallery takes on disk."""
        return (self.folder / FILE).stat().st_size

    def _set_up(self) -> None:
        with self._explained():
            # The rollback journal is deleted at each commit. A write-ahead log would keep erased
            # crops for as long as any other process was reading.
            self._connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
        with self.transaction() as db:
            empty = _is_empty(db)
        with self.transaction(write=empty) as db:
            if _is_empty(db):
                for statement in _SCHEMA.split(";"):
                    db.execute(statement)
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                raise GalleryError(f"{self.folder / FILE} is not a resight gallery")
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise GalleryError(f"{self.folder} was made by a newer resight: upgrade to open it")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise GalleryError(f"cannot use the gallery at {self.folder}: {cause}") from error


def insert(db: sqlite3.Connection, table: str, /, **row: object) -> int:
    """Add a row, and give its id."""
    query = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    return db.execute(query, list(row.values())).lastrowid or 0


def changed(db: sqlite3.Connection) -> None:
    """Tell every open gallery that something it may have fitted to has been changed in place."""
    db.execute("UPDATE revision SET number = number + 1")


def log(db: sqlite3.Connection, action: str, **detail: object) -> None:
    """Record a search, verdict, edit or erasure. The detail holds no picture or file name."""
    db.execute("INSERT INTO log VALUES (?, ?, ?)", (time.time(), action, json.dumps(detail)))


def stored_path(path: str | os.PathLike[str]) -> bytes:
    """Give the form in which a source's path is stored: absolute, in its real folder."""
    path = Path(path)
    return os.fsencode(
        real_path(path) if os.path.isdir(path) else real_path(path.parent) / path.name
    )


def stored_text(text: str) -> str:
    """Spell out the bytes of a name that is not valid text, which SQLite would refuse."""
    return text.encode(errors="backslashreplace").decode()


def _is_empty(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sqlite_master").fetchone() is None
