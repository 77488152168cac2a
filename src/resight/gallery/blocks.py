"""Summaries of the sightings, a few thousand at a time, so that a search need not read each row.

A block holds a range of ids. Triggers give it a new stamp, and delete its stored summaries,
whenever one of its sightings changes. The newest block is still filling, and is never stored.
"""

import io
import sqlite3
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from resight.arrays import Flags, Indices
from resight.errors import GalleryError
from resight.gallery import catalogue
from resight.gallery.catalogue import JOINED, Filter
from resight.gallery.database import Database
from resight.gallery.schema import BLOCK
from resight.records import Progress

TURNS = count(1)
"""Puts this process's searches and rolls in order of time."""

Summary = Mapping[str, NDArray[Any]]


class Kind(NamedTuple):
    """One way to sum up a block's sightings, given their ids in order."""

    name: str
    version: str
    build: Callable[[Indices], Summary]


class Block(NamedTuple):
    """A block as it stood when a roll was made, and its rows there."""

    number: int
    stamp: int
    rows: slice


@dataclass(frozen=True)
class Roll:
    """Every sighting, in order of id. ``cameras`` are indices into ``names``."""

    blocks: list[Block]
    names: NDArray[np.str_]
    ids: Indices
    cameras: NDArray[np.int32]
    starts: NDArray[np.float64]
    ends: NDArray[np.float64]
    silhouettes: Flags

    def passing(self, keep: Filter) -> tuple[Flags, int]:
        """Mark those that pass a filter, and count those left out only for having no time."""
        passed = np.ones(len(self.ids), bool)
        if keep.cameras:
            passed = np.isin(self.names, keep.cameras).take(self.cameras)
        if keep.after is None and keep.before is None:
            return passed, 0
        undated = np.count_nonzero(passed & np.isnan(self.starts))
        passed &= self.ends >= (-np.inf if keep.after is None else keep.after)
        passed &= self.starts <= (np.inf if keep.before is None else keep.before)
        return passed, int(undated)

    def rows(self, ids: Any) -> Indices:
        """Find those of these sightings that are on the roll, in their order."""
        ids = np.fromiter(ids, np.int64)
        at = self.ids.searchsorted(ids)
        inside = at < len(self.ids)
        return np.asarray(at[inside][self.ids[at[inside]] == ids[inside]])


class Blocks:
    """Reads summaries, and builds those that are missing or damaged.

    A kind stays in memory from its second use on, so one search holds a block at a time.
    """

    _roll: Roll

    def __init__(self, database: Database) -> None:
        self.database = database
        self._held: dict[tuple[str, int], tuple[object, Summary]] = {}
        self._used: set[str] = set()
        self._looked = 0
        self._stamps: list[tuple[int, int]] | None = None

    def roll(self, asked: int | None = None) -> Roll:
        """Give the gallery as it is. That is the same object for as long as nothing changes.

        Searches that were ``asked`` before the last look share it, whatever has come since.
        """
        if asked and asked < self._looked:
            return self._roll
        now = next(TURNS)
        with self.database.transaction() as db:
            stamps = catalogue.contents(db)
        if stamps != self._stamps:
            self._newest = stamps[-1][0] if stamps else 0
            self._roll, self._stamps = self._rolled(stamps), stamps
        self._looked = now
        return self._roll

    def sweep(
        self, roll: Roll, kind: Kind, wanted: Flags, progress: Progress | None = None
    ) -> Iterator[tuple[slice, Summary]]:
        """Yield the rows and the summary of each block that has any wanted row."""
        hold = kind.name in self._used
        self._used.add(kind.name)
        for block in roll.blocks:
            if wanted[block.rows].any():

                def build(rows: slice = block.rows) -> Summary:
                    if progress:
                        progress(rows.start, len(roll.ids))
                    return kind.build(roll.ids[rows])

                yield block.rows, self._summary(kind[:2], *block[:2], build, hold=hold)

    def _rolled(self, stamps: list[tuple[int, int]]) -> Roll:
        def listed(number: int) -> Summary:
            with self.database.transaction() as db:
                return _listed(db, number)

        parts = [
            self._summary(("roll", ""), n, stamp, lambda n=n: listed(n), hold=True)  # type: ignore[misc]
            for n, stamp in stamps or [(0, 0)]
        ]
        names = np.unique(np.concatenate([part["names"] for part in parts]))
        cameras = [names.searchsorted(p["names"]).astype(np.int32)[p["cameras"]] for p in parts]
        ids, starts, ends, silhouettes = (
            np.concatenate([part[name] for part in parts])
            for name in ("ids", "starts", "ends", "silhouettes")
        )
        bounds = np.cumsum([0, *map(len, cameras)]).tolist()
        blocks = [Block(*pair, slice(*bounds[i : i + 2])) for i, pair in enumerate(stamps)]
        return Roll(blocks, names, ids, np.concatenate(cameras), starts, ends, silhouettes)

    def _summary(
        self,
        kind: tuple[str, str],
        number: int,
        stamp: int,
        build: Callable[[], Summary],
        *,
        hold: bool,
    ) -> Summary:
        name, version = kind
        made_of, summary = self._held.get((name, number), (None, {}))
        if made_of != (version, stamp):
            if not (summary := self._stored(kind, number, stamp)):
                summary = build()
                if number < self._newest:
                    self._store(kind, number, stamp, summary)
            if hold or number == self._newest:
                self._held[name, number] = (version, stamp), summary
        return summary

    def _stored(self, kind: tuple[str, str], number: int, stamp: int) -> Summary:
        with self.database.transaction() as db:
            rows = db.execute(
                "SELECT data FROM blocks JOIN stamps USING (block) "
                "WHERE kind = ? AND version = ? AND block = ? AND stamp = ?",
                (*kind, number, stamp),
            ).fetchall()
        return unpacked(rows[0][0]) if rows else {}

    def _store(self, kind: tuple[str, str], number: int, stamp: int, summary: Summary) -> None:
        """Keep a summary, unless its block has changed meanwhile or the disk is full."""
        np.savez(packed := io.BytesIO(), allow_pickle=False, **summary)
        with suppress(GalleryError), self.database.transaction(write=True) as db:
            db.execute(
                "INSERT OR REPLACE INTO blocks SELECT block, ?, ?, ? FROM stamps "
                "WHERE block = ? AND stamp = ?",
                (*kind, packed.getbuffer(), number, stamp),
            )


def unpacked(data: bytes) -> Summary:
    """Read a stored summary. One that fails its archive's checksums is empty."""
    try:
        return dict(np.load(io.BytesIO(data), allow_pickle=False))
    except (zipfile.BadZipFile, ValueError, EOFError, NotImplementedError, RuntimeError):
        return {}


def highest(scores: NDArray[np.float32], passed: Flags, most: int) -> Indices:
    """Give the rows, in order, of so many of the best that pass."""
    if np.count_nonzero(passed) <= most:
        return np.flatnonzero(passed)
    scores = np.where(passed, scores, -np.inf)
    # A bar that a thin sample reaches leaves few to sort.
    thin = scores[:: max(1, len(scores) // (32 * most))]
    near = np.flatnonzero(passed & (scores >= np.partition(thin, -most)[-most]))
    return np.sort(near[np.argpartition(scores[near], -most)[-most:]])


def _listed(db: sqlite3.Connection, block: int) -> Summary:
    rows = db.execute(
        "SELECT sightings.id, camera, started + coalesce(start, 0), started + coalesce(end, 0), "
        f"silhouette FROM {JOINED} WHERE sightings.id BETWEEN ? AND ? ORDER BY 1",
        (block * BLOCK, (block + 1) * BLOCK - 1),
    ).fetchall()
    kinds = {"ids": np.int64, "cameras": str, "starts": float, "ends": float, "silhouettes": bool}
    columns: dict[str, NDArray[Any]] = {
        name: np.array([row[i] for row in rows], kind)
        for i, (name, kind) in enumerate(kinds.items())
    }
    columns["names"], cameras = np.unique(columns["cameras"], return_inverse=True)
    return columns | {"cameras": cameras.astype(np.int32)}
