"""What the person network, or a user's own, makes of each stored crop."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from resight.appearance.adaptation import People, unit
from resight.appearance.looks import CLOTHES, DETAIL, GIST, Look, look_at, pooled
from resight.arrays import Floats, Indices
from resight.gallery import catalogue, views
from resight.gallery.catalogue import among
from resight.gallery.database import Database
from resight.models import PERSON_FILE, version
from resight.people.own import OwnModel
from resight.people.parts import LENGTH
from resight.records import Progress

_CODE = 1  # Raise this when the same weights would give another row.
_KINDS = {"gist": GIST, "clothes": CLOTHES, "detail": DETAIL}


def current() -> str:
    """Name the code and the weights that make rows now."""
    return f"{_CODE}-{version(PERSON_FILE)}"


def row(seen: Sequence[Look]) -> views.Derived:
    """Give the row of the ``looks`` table for one sighting's views."""
    look, drift = pooled(seen)
    parts = look.clothes, look.gist, drift.astype("<f2"), look.detail
    return current(), *(part.tobytes() for part in parts)


def refresh(
    database: Database, progress: Progress | None = None, ids: Sequence[int] | None = None
) -> int:
    """Rebuild all the rows, or these, that other weights made, and count them."""

    def derive(_: int, kept: list[views.View]) -> views.Derived:
        return row([look_at(view.person()) for view in kept])

    return views.refresh(database, "looks", current(), derive, progress, ids)


def load(database: Database, column: str, ids: Sequence[int]) -> tuple[Indices, "np.recarray"]:
    """Fetch one record of each of these crops that exists, in order of id."""
    found, blob = _fetch(database, "looks", column, current(), ids)
    return found, np.frombuffer(blob, _KINDS[column]).view(np.recarray)


def aligned(database: Database, column: str, ids: Indices) -> "np.recarray":
    """Fetch one record for each of these sightings, in their order; blank where there is none."""
    return _in_order(ids, *load(database, column, ids.tolist())).view(np.recarray)


def drifts(database: Database, ids: Indices) -> Floats:
    """Give how the embedding differs between views, for those of these sightings with several."""
    _, blob = _fetch(database, "looks", "drift", current(), ids.tolist())
    return np.frombuffer(blob, "<f2").reshape(-1, LENGTH).astype(np.float32)


def people(
    database: Database, ids: Indices, model: OwnModel | None, progress: Progress | None = None
) -> People:
    """Give these sightings' embeddings, or a user's model's, rebuilding any that are old.

    A silhouette's is blank. The gallery keeps those of the last such model.
    """
    refresh(database, progress, listed := ids.tolist())
    gists = aligned(database, "gist", ids)
    with database.transaction() as db:
        cameras = np.array(catalogue.cameras(db, listed), str)
    if not model:
        return People(gists.embedding.astype(np.float32), gists.grey, cameras)

    def derive(_: int, kept: list[views.View]) -> views.Derived:
        vectors = [model(view.person()) for view in kept]
        return model.version, unit(np.sum(vectors, axis=0)).astype("<f2").tobytes()

    views.refresh(database, "embeddings", model.version, derive, progress, listed)
    found, blob = _fetch(database, "embeddings", "vector", model.version, listed)
    vectors = _in_order(ids, found, np.frombuffer(blob, "<f2").reshape(-1, model.length))
    return People(vectors.astype(np.float32), gists.grey, cameras)


def _in_order(ids: Indices, found: Indices, rows: NDArray[Any]) -> NDArray[Any]:
    if np.array_equal(ids, found):
        return rows
    wanted, there = np.zeros((len(ids), *rows.shape[1:]), rows.dtype), np.isin(ids, found)
    wanted[there] = rows[found.searchsorted(ids[there])]
    return wanted


def _fetch(
    database: Database, table: views.Table, column: str, made_by: str, ids: Sequence[int]
) -> tuple[Indices, bytes]:
    wanted, listed = among("sighting", ids)
    with database.transaction() as db:
        query = f"SELECT sighting, {column} FROM {table} WHERE version = ? AND {wanted} ORDER BY 1"
        rows: list[Any] = db.execute(query, (made_by, *listed)).fetchall()
    return np.array([number for number, _ in rows], np.int64), b"".join(blob for _, blob in rows)
