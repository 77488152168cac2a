"""Finding pictures and videos in folders, and writing result files."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from resight.errors import InputError, UsageError

PICTURE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".gif", ".pgm", ".ppm"}
    | {".avif", ".heic", ".heif", ".tif", ".tiff", ".webp"}
)
VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts", ".mpg"}
    | {".mpeg", ".wmv", ".asf", ".flv", ".ogv", ".mxf", ".dav", ".mjpeg", ".mjpg"}
    | {".h264", ".264", ".h265", ".265", ".hevc"}
)
FOOTAGE_SUFFIXES = PICTURE_SUFFIXES | VIDEO_SUFFIXES

_CLUTTER = frozenset({"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"})


def is_video(path: Path) -> bool:
    """Tell a video from a picture, by its name."""
    return path.suffix.lower() in VIDEO_SUFFIXES


def pictures_in(
    folder: Path, on_error: Callable[[OSError], None], suffixes: frozenset[str] = PICTURE_SUFFIXES
) -> Iterator[Path]:
    """Yield the pictures, or the files with other suffixes, below a folder, in name order.

    Hidden files and files of other kinds are passed over. Links are followed, but no folder is
    entered twice. ``on_error`` is told of each folder that cannot be read.
    """
    seen: set[Path] = set()
    root = real_path(folder)
    for parent, folders, files in os.walk(folder, onerror=on_error, followlinks=True):
        real = real_path(parent)
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".") and name not in _CLUTTER and not _detour(real / name, root)
        )
        for name in sorted(files):
            path = Path(parent, name)
            if not name.startswith(".") and path.suffix.lower() in suffixes:
                yield path


def flat(arguments: Sequence[Any], *, masks: bool = False) -> list[Any]:
    """Open up lists and batches of pictures, but not a path or a picture."""
    opened = []
    for argument in arguments:
        dimensions = getattr(argument, "ndim", None)
        # A last axis of four or fewer holds one picture's channels.
        of_masks = masks and dimensions == 3 and argument.shape[2] > 4
        is_batch = (dimensions == 4 or of_masks) and len(argument) > 0
        is_list = (
            dimensions is None
            and isinstance(argument, Iterable)
            and not isinstance(argument, str | bytes)
        )
        opened += list(argument) if is_batch or is_list else [argument]
    return opened


def content_digest(path: Path) -> bytes:
    """Give the hash by which a file is known, wherever it lies."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def real_path(path: str | os.PathLike[str]) -> Path:
    """Resolve links. Unlike ``Path.resolve`` before Python 3.13, this survives a loop."""
    return Path(os.path.realpath(path))


def _detour(path: Path, root: Path) -> bool:
    """Tell whether a link leads back up, or to a folder that is walked under its own name."""
    target = real_path(path)
    return target != path and (path.is_relative_to(target) or target.is_relative_to(root))


def spare(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse to write a result over a file that the job reads."""

    def identities(paths: Iterable[Path]) -> Iterator[tuple[tuple[int, int], Path]]:
        for path in paths:
            with suppress(OSError):
                status = path.stat()
                yield (status.st_dev, status.st_ino), path

    existing = dict(identities(outputs))
    for identity, _ in identities(inputs if existing else ()):
        if output := existing.get(identity):
            raise UsageError(f"writing {output} would overwrite an input: choose another name")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Make a result file's folder, and name the file in any failure to write it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path to write to, which takes this one's place only once it is whole."""
    partial = path.with_suffix(".partial" + path.suffix)
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
