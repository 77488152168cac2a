"""Storing one person: their views, and all that is derived from those."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from resight.appearance.looks import look_at
from resight.gallery import colours, looks, shapes
from resight.gallery.schema import checksum
from resight.gallery.sources import Origin, listed
from resight.gallery.views import Derived, Table, View, keep
from resight.parallel import run_all
from resight.records import Added, Box, Skipped, Source


@dataclass(frozen=True)
class Portrayal:
    """A sighting's views, the best first, and its row in each derived table."""

    views: Sequence[View]
    derived: dict[Table, Derived]

    @classmethod
    def of(cls, views: Sequence[View], *, silhouette: bool = False) -> Self:
        """Run the networks on one person's views."""
        if silhouette:
            return cls(views, {"shapes": shapes.derive(views, None)})
        people = [view.person() for view in views]
        seen = run_all(look_at, people)
        shape = shapes.derive(views, [look.cover for look in seen])
        return cls(
            views, {"colours": colours.derive(people[0]), "looks": looks.row(seen), "shapes": shape}
        )

    def store(self, db: sqlite3.Connection, sighting: int) -> None:
        """Make these a sighting's views, in place of any others."""
        for table in ("views", "embeddings"):
            db.execute(f"DELETE FROM {table} WHERE sighting = ?", (sighting,))
        for rank, view in enumerate(self.views):
            values = sighting, rank, json.dumps(view.box), view.crop, checksum(view.crop)
            db.execute("INSERT INTO views VALUES (?, ?, ?, ?, ?)", values)
        for table, row in self.derived.items():
            keep(db, table, sighting, row)


def sighting_digest(source: bytes, box: Box, kind: str = "") -> bytes:
    """Name a sighting by its source and its place there."""
    return hashlib.sha256(source + json.dumps(box).encode() + kind.encode()).digest()


@dataclass
class Tally:
    """What an ``add`` has done so far."""

    sightings: list[int] = field(default_factory=list)
    known: int = 0
    forgotten: int = 0
    differing: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def took(self, db: sqlite3.Connection, origin: Origin) -> None:
        """Note a source as it now stands, unless nothing of it is stored."""
        if number := origin.find(db):
            self.sources += listed(db, [number])
            self.differing += origin.contradicts(self.sources[-1])

    def result(self) -> Added:
        """Sum it up."""
        notes = [f"Kept what decodes of {s.source}: {s.damage}." for s in self.sources if s.damage]
        if self.differing:
            notes.append(
                f"The gallery had {self.differing:,} of these files under another camera or time, "
                "and keeps that. Use edit to change it."
            )
        return Added(
            tuple(self.sightings),
            self.known,
            self.forgotten,
            tuple(self.skipped),
            (*self.notes, *notes),
            tuple(self.sources),
        )
