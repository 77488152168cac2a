"""Adding files and arrays to a gallery."""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from resight.appearance.looks import look_at
from resight.arrays import Grey, Picture
from resight.errors import UsageError
from resight.gallery import colours, looks, shapes
from resight.gallery.database import Database, stored_path, stored_text
from resight.gallery.erasure import admit
from resight.gallery.views import Derived, Table, View, keep
from resight.measuring import silhouette_in
from resight.media.arrays import check_mask, check_picture, clip_boxes
from resight.media.files import content_digest
from resight.media.inputs import expand
from resight.media.pictures import UnreadableError, read_picture
from resight.parallel import stream
from resight.records import Added, Box, Progress, Skipped
from resight.shape.silhouette import find_silhouette

_COMMIT_SECONDS = 0.5  # The most work that an interruption loses


@dataclass(frozen=True)
class _Source:
    """A picture, ready to be stored."""

    digest: bytes
    path: bytes | None
    camera: str
    started: float | None
    verified: bool
    people: dict[Box, tuple[View, dict[Table, Derived]]]
    silhouette: bool


@dataclass
class _Tally:
    sightings: list[int] = field(default_factory=list)
    known: int = 0
    forgotten: int = 0
    differing: int = 0
    skipped: list[Skipped] = field(default_factory=list)


def add(
    database: Database,
    inputs: Sequence[Any],
    *,
    masks: bool,
    boxes: ArrayLike | None,
    camera: str | None,
    start: datetime | None,
    restore: bool,
    progress: Progress | None,
) -> Added:
    """Store each input's people: its silhouette, those in ``boxes``, or the whole picture."""
    tally = _Tally()
    items = expand(inputs, tally.skipped, _checked_mask if masks else check_picture)
    if boxes is not None and len(items) > 1:
        raise UsageError(f"boxes belong to one picture, but {len(items)} were given")

    def prepare(item: Path | Picture) -> _Source | Skipped:
        try:
            return _prepare(database, item, masks, boxes, camera, start)
        except UnreadableError as error:
            return Skipped(error.path, error.cause)
        except OSError as error:  # The file went away after it was decoded.
            return Skipped(Path(str(item)), str(error.strerror))

    waiting: list[_Source] = []
    committed = time.monotonic()
    for done, result in enumerate(stream(prepare, items), 1):
        if isinstance(result, Skipped):
            tally.skipped.append(result)
        else:
            waiting.append(result)
        if done == len(items) or time.monotonic() - committed > _COMMIT_SECONDS:
            with database.transaction(write=True) as db:
                for source in waiting:
                    _store(db, source, restore, tally)
            waiting, committed = [], time.monotonic()
        if progress:
            progress(done, len(items))
    notes = []
    if tally.differing and (camera or start):
        notes.append(
            f"The gallery had {tally.differing:,} of these files under another camera or time, "
            "and keeps that. To change it, forget them and add them with --restore."
        )
    return Added(
        tuple(tally.sightings), tally.known, tally.forgotten, tuple(tally.skipped), tuple(notes)
    )


def _checked_mask(array: Any) -> Grey:
    """Refuse an array that holds no silhouette, before anything is stored."""
    find_silhouette(mask := check_mask(array))
    return mask


def _prepare(
    database: Database,
    item: Path | Picture,
    masks: bool,
    boxes: ArrayLike | None,
    camera: str | None,
    start: datetime | None,
) -> _Source:
    path, moment = None, start
    if isinstance(item, Path):
        photo = read_picture(item, grey=masks)
        pixels, moment, path = photo.pixels, start or photo.taken, stored_path(item)
        camera = camera or Path(os.path.abspath(item)).parent.name  # noqa: PTH100 - keeps a link's name
        digest = content_digest(item)
    else:
        # A still scene gives equal frames, so an array's camera and time are part of what it is.
        facts = json.dumps([item.shape, camera, start and start.timestamp()]).encode()
        pixels, digest = item, hashlib.sha256(hashlib.sha256(item.data).digest() + facts).digest()
    if masks:
        figure = silhouette_in(item, pixels)
        cut = {figure.box: View.of_silhouette(figure.cover)}
    else:
        whole = [(0, 0, pixels.shape[1], pixels.shape[0])]
        chosen = whole if boxes is None else clip_boxes(boxes, pixels.shape)
        cut = {box: View.of(pixels, box) for box in chosen}
    with database.transaction() as db:
        known = {box for box in cut if _stored(db, _digest(digest, box, masks))}
    people = {
        box: (view, {} if box in known else _derive(view, masks)) for box, view in cut.items()
    }
    started = moment.timestamp() if moment else None
    return _Source(
        digest, path, stored_text(camera or "unknown"), started, start is not None, people, masks
    )


def _derive(view: View, silhouette: bool) -> dict[Table, Derived]:
    if silhouette:
        return {"shapes": shapes.derive(view, None)}
    look = look_at(person := view.person())
    shape = shapes.derive(view, look.cover)
    return {"colours": colours.derive(person), "looks": looks.row(look), "shapes": shape}


def _digest(source: bytes, box: Box, silhouette: bool) -> bytes:
    return hashlib.sha256(source + json.dumps(box).encode() + b"mask" * silhouette).digest()


def _stored(db: sqlite3.Connection, digest: bytes) -> bool:
    return bool(db.execute("SELECT 1 FROM sightings WHERE digest = ?", (digest,)).fetchone())


def _store(db: sqlite3.Connection, source: _Source, restore: bool, tally: _Tally) -> None:
    query = "SELECT id, path, camera, started FROM sources WHERE digest = ?"
    number, path, *kept = db.execute(query, (source.digest,)).fetchone() or (None, None)
    if number and kept != [source.camera, source.started]:
        tally.differing += 1
    if path and path != source.path and not os.path.exists(path):
        db.execute("UPDATE sources SET path = ? WHERE id = ?", (source.path, number))
    for box, (view, derived) in source.people.items():
        digest = _digest(source.digest, box, source.silhouette)
        if _stored(db, digest):
            tally.known += 1
        elif not admit(db, source.digest, box, restore=restore):
            tally.forgotten += 1
        else:
            facts = source.digest, source.path, source.camera, source.started, source.verified
            number = number or _insert(db, "sources", None, *facts, time.time())
            sighting = _insert(
                db, "sightings", None, number, digest, json.dumps(box), source.silhouette
            )
            _insert(db, "views", sighting, json.dumps(view.box), view.crop)
            for table, row in derived.items():
                keep(db, table, sighting, row)
            tally.sightings.append(sighting)


def _insert(db: sqlite3.Connection, table: str, *row: object) -> int:
    marks = ", ".join("?" * len(row))
    return db.execute(f"INSERT INTO {table} VALUES ({marks})", row).lastrowid or 0
