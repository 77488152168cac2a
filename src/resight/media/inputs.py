"""Listing the pictures among a caller's files, folders and arrays."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from resight.errors import UsageError
from resight.media.files import PICTURE_SUFFIXES, pictures_in
from resight.records import Skipped

_Checked = TypeVar("_Checked")


def expand(
    inputs: Sequence[Any],
    skipped: list[Skipped],
    check: Callable[[Any], _Checked],
    suffixes: frozenset[str] = PICTURE_SUFFIXES,
) -> list[Path | _Checked]:
    """Open up folders, and check each array, so that a bad one is refused before any work."""

    def skip(error: OSError) -> None:
        skipped.append(Skipped(Path(error.filename), str(error.strerror)))

    items: list[Path | _Checked] = []
    for given in inputs:
        if not isinstance(given, str | os.PathLike):
            items.append(check(given))
        elif not os.fspath(given):
            raise UsageError("a path is empty")
        elif not os.path.isdir(given):
            items.append(Path(given))
        elif found := list(pictures_in(Path(given), skip, suffixes)):
            items += found
        else:
            kinds = "pictures" if suffixes == PICTURE_SUFFIXES else "pictures or videos"
            skipped.append(Skipped(Path(given), f"the folder has no {kinds}"))
    return items
