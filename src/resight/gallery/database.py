"""A gallery's SQLite file: safe ways to open and use it."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from resight.errors import GalleryError
from resight.gallery import schema
from resight.media.files import real_path
from resight.records import Entry

FILE = "gallery.sqlite"
UPLOADS = "uploads"


class Database:
    """One connection, which threads take turns to use.

    Its SQL has two more functions: ``relative(path)`` to store a path, and ``located`` to read one.
    """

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

    def rewrite(self) -> None:
        """Copy the facts into a new file, and that over this one, all or nothing."""
        old = self._connection
        with self._lock, self._explained(), closing(sqlite3.connect("")) as new:
            try:  # Nobody else may write between the two copies.
                old.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
                schema.bring_up(new)
                for table in schema.FACTS:
                    rows = old.execute(f"SELECT * FROM {table} NOT INDEXED")
                    marks = ", ".join("?" * len(rows.description))
                    new.execute(f"DELETE FROM {table}")
                    new.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
                new.commit()
                new.backup(old)
            finally:  # The lock is given up at the next read.
                old.executescript("PRAGMA locking_mode = NORMAL; PRAGMA user_version")

    def _set_up(self) -> None:
        connection, home = self._connection, os.fsencode(real_path(self.folder))
        inside = os.path.join(home, UPLOADS.encode(), b"")  # noqa: PTH118 - bytes

        def located(path: bytes | None) -> bytes | None:
            return path and os.path.join(home, path)  # noqa: PTH118

        def relative(path: bytes | None) -> bytes | None:
            return os.path.relpath(path, home) if path and path.startswith(inside) else path

        for function in (located, relative):
            connection.create_function(function.__name__, 1, function, deterministic=True)
        with self.transaction() as db:
            current = schema.is_current(db, self.folder / FILE)
        with self._explained():
            # The rollback journal is deleted at each commit. A write-ahead log would keep erased
            # crops for as long as any other process was reading. With less than EXTRA, a power
            # failure could bring the journal back, and so undo a commit.
            connection.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA")
            if not current:
                with self.transaction(write=True) as db:
                    if not schema.is_current(db, self.folder / FILE):
                        schema.bring_up(db)
            connection.execute("PRAGMA foreign_keys = ON")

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


def log(db: sqlite3.Connection, action: str, **detail: object) -> None:
    """Record a search, verdict, edit or erasure. The detail holds no picture or file name."""
    db.execute("INSERT INTO log VALUES (?, ?, ?)", (time.time(), action, json.dumps(detail)))


def entries(db: sqlite3.Connection, last: int | None) -> list[Entry]:
    """List the log, or its last entries, the oldest first."""
    rows = db.execute("SELECT * FROM log ORDER BY rowid DESC LIMIT ?", (min(last or -1, 2**62),))
    return [
        Entry(datetime.fromtimestamp(moment).astimezone(), action, json.loads(detail))
        for moment, action, detail in rows.fetchall()[::-1]
    ]


def stored_path(path: str | os.PathLike[str]) -> bytes:
    """Give the form in which a source's path is known: absolute, in its real folder."""
    path = Path(path)
    return os.fsencode(
        real_path(path) if os.path.isdir(path) else real_path(path.parent) / path.name
    )


def stored_text(text: str) -> str:
    """Spell out the bytes of a name that is not valid text, which SQLite would refuse."""
    return text.encode(errors="backslashreplace").decode()
