"""Reading files' cameras and starts from a table, as a spreadsheet saves it."""

import csv
import io
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from charset_normalizer import from_bytes

from resight.errors import InputError, UsageError
from resight.media.naming import Facts
from resight.times import parse_time

_HEADINGS = {
    "file": ("file", "filename", "filepath", "path", "source", "video", "recording"),
    "camera": ("camera", "cameraname", "cameraid", "cam", "channel"),
    "date": ("date", "startdate"),
    "start": ("start", "starttime", "started", "time", "timestamp", "datetime"),
}
_COLUMNS = {heading: column for column, headings in _HEADINGS.items() for heading in headings}
_LARGEST = 50_000_000  # Bytes
_PREAMBLE = 20  # Rows above the headings


def read_manifest(path: Path, files: Sequence[Path]) -> tuple[dict[Path, Facts], list[str]]:
    """Give the facts of each of these files that it lists, and the names that fit none.

    A name is a path from the manifest's folder, or else the end of just one file's path.
    """
    by_ending = defaultdict(list)
    for file in dict.fromkeys(files):
        parts = _parts(os.path.abspath(file))  # noqa: PTH100 - keeps a link's name
        for first in range(len(parts)):
            by_ending[parts[first:]].append(file)
    listed: dict[Path, Facts] = {}
    strays = []
    for line, name, facts in _rows(path):
        beside = os.path.abspath(path.parent / name.replace("\\", "/"))  # noqa: PTH100
        found = by_ending.get(_parts(beside), [])
        if not (found or os.path.exists(beside)):
            found = by_ending.get(_parts(name), [])
        if len({os.path.realpath(file) for file in found}) > 1:
            raise InputError(
                f"{path}, line {line}: {name} could be {found[0]} or {found[1]}: give its folder"
            )
        if any(listed.setdefault(file, facts) != facts for file in found):
            raise InputError(f"{path}, line {line}: {name} is listed above with other values")
        strays += [] if found else [name]
    if not listed:
        example = f", such as {strays[0]}," if strays else ""
        raise InputError(f"{path}: none of its files{example} is among those being added")
    return listed, strays


def _parts(name: str) -> tuple[str, ...]:
    """Split a path, as any system would write it."""
    plain = unicodedata.normalize("NFC", name).casefold()
    return tuple(part for part in re.split(r"[\\/]", plain) if part not in ("", "."))


def _rows(path: Path) -> Iterator[tuple[int, str, Facts]]:
    columns, rows = _table(path)
    for line, cells in rows:
        if any(cells[len(columns) :]):
            raise InputError(f"{path}, line {line}: it has more cells than there are headings")
        row = defaultdict(str, zip(columns, cells, strict=False))
        row["camera"] = " ".join(row["camera"].split())  # A no-break space would make another.
        if row["file"] and list(map(_column, cells)) != columns:
            try:
                if "start" in columns and row["date"] and not row["start"]:
                    raise UsageError("it has a date, but no time")
                time = f"{row['date']} {row['start']}".strip()
                yield (
                    line,
                    row["file"],
                    Facts(row["camera"] or None, parse_time(time) if time else None),
                )
            except UsageError as error:
                raise InputError(f"{path}, line {line}: {error}") from None
        elif not row["file"] and (row["camera"] or row["start"]):
            raise InputError(f"{path}, line {line}: it names no file")


def _table(path: Path) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """Give the columns' names, and the numbered rows below them."""
    try:
        if path.stat().st_size > _LARGEST:
            raise InputError(f"{path} is larger than a manifest's limit of {_LARGEST // 10**6} MB")
        text = str(
            from_bytes(
                path.read_bytes(), threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]
            ).best()
            or ""
        )
        for delimiter in ",;\t|":
            reader = csv.reader(
                io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True
            )
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
            for place, (_, cells) in enumerate(rows[:_PREAMBLE]):
                columns = list(map(_column, cells))
                known = [column for column in columns if column]
                if len(set(known)) < len(known) and "file" in known:
                    raise InputError(
                        f"{path}: two of the headings {', '.join(cells)} mean the same"
                    )
                if "file" in known and len(known) > 1:
                    return columns, rows[place + 1 :]
    except (OSError, csv.Error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error
    raise InputError(f"{path} must be CSV text with the headings file, and camera or start or both")


def _column(heading: str) -> str:
    return _COLUMNS.get(re.sub(r"[\W_]", "", heading.casefold()), "")
