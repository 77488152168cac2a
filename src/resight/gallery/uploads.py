"""The copies that a gallery keeps of files which were sent to it, while they are sources."""

import os
import re
import shutil
import tempfile
import time
from pathlib import Path

from resight.errors import UsageError
from resight.gallery.database import UPLOADS, Database, stored_path, stored_text
from resight.media.files import FOOTAGE_SUFFIXES, real_path, writing

_LONGEST = 200  # Bytes in a file's name
_ABANDONED = 24 * 3600  # Seconds


class Uploads:
    """Each upload lies alone in a private folder, under its own name."""

    def __init__(self, database: Database) -> None:
        self._database, self._folder = database, real_path(database.folder) / UPLOADS

    def place(self, name: str) -> Path:
        """Give a new path for a file of this name."""
        odd = r'[\x00-\x1f\\/<>:"|?*]' if os.name == "nt" else r"[\x00-\x1f\\/]"
        plain = Path(re.sub(odd, "_", stored_text(name)))
        if plain.suffix.lower() not in FOOTAGE_SUFFIXES:
            raise UsageError(f"{name} is not named as a video or a picture, such as .mp4 or .jpg")
        stem = plain.stem.encode()[:_LONGEST].decode(errors="ignore")
        with writing(self._folder):
            self._folder.mkdir(mode=0o700, exist_ok=True)
            return Path(tempfile.mkdtemp(prefix="", dir=self._folder), stem + plain.suffix)

    def release(self, path: Path) -> None:
        """Delete a file if it is an upload, and no source's."""
        if path.parent.parent != self._folder:
            return
        with self._database.transaction() as db:
            query = "SELECT 1 FROM sources WHERE path = relative(?)"
            if db.execute(query, (stored_path(path),)).fetchone():
                return
        if os.path.exists(path.parent):
            with writing(path.parent):
                shutil.rmtree(path.parent)

    def purge(self) -> list[Path]:
        """Delete the uploads of erased sources, and list them. An erasure may have been killed."""
        with self._database.transaction() as db:
            rows = db.execute("SELECT located(path) FROM discarded").fetchall()
        for path in (paths := [Path(os.fsdecode(path)) for (path,) in rows]):
            self.release(path)
        if rows:
            with self._database.transaction(write=True) as db:
                db.executemany("DELETE FROM discarded WHERE path = relative(?)", rows)
        return paths

    def sweep(self) -> None:
        """Delete the uploads that a server stopped before adding, a day ago or more."""
        for path in list(self._folder.glob("*/*")):
            if path.stat().st_mtime < time.time() - _ABANDONED:
                self.release(path)
