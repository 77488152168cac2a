"""Finding picture files in folders, and writing result files."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from resight.errors import InputError

PICTURE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".gif", ".pgm", ".ppm"}
    | {".avif", ".heic", ".heif", ".tif", ".tiff", ".webp"}
)

_CLUTTER = frozenset({"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"})


def pictures_in(folder: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    """Yield the picture files below a folder, in name order.

    Hidden files and files of other kinds are passed over. Links are followed, but no folder is
    entered twice. ``on_error`` is told of each folder that cannot be read.
    """
    seen: set[Path] = set()
    for parent, folders, files in os.walk(folder, onerror=on_error, followlinks=True):
        real = Path(parent).resolve()
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".")
            and name not in _CLUTTER
            # A link to a folder above is a loop, and would lead out of the folder asked for.
            and not real.is_relative_to(Path(parent, name).resolve())
        )
        for name in sorted(files):
            path = Path(parent, name)
            if not name.startswith(".") and path.suffix.lower() in PICTURE_SUFFIXES:
                yield path


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Make a result file's folder, and name the file in any failure to write it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
