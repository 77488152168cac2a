"""An operator's word on whether two sightings show one person."""

import json
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from resight.errors import UsageError
from resight.gallery.catalogue import AMONG, require
from resight.gallery.database import log
from resight.records import Verdict


@dataclass(frozen=True)
class Verdicts:
    """Pairs of sightings, the lower id first."""

    same: tuple[tuple[int, int], ...]
    different: tuple[tuple[int, int], ...]

    @classmethod
    def load(cls, db: sqlite3.Connection) -> Self:
        """Fetch all that a gallery holds, the newest first."""
        rows = db.execute("SELECT first, second, same FROM verdicts ORDER BY time DESC").fetchall()
        return cls(*(tuple((a, b) for a, b, same in rows if same == kind) for kind in (1, 0)))

    def person(self, sightings: Iterable[int]) -> set[int]:
        """Give these sightings, and all that a chain of "same" verdicts joins to them."""
        links = defaultdict(list)
        for a, b in self.same:
            links[a].append(b)
            links[b].append(a)
        found, waiting = set[int](), list(sightings)
        while waiting:
            if (number := waiting.pop()) not in found:
                found.add(number)
                waiting += links[number]
        return found

    def others(self, person: set[int]) -> set[int]:
        """Give the sightings that are known not to show this person."""
        pairs = (pair for a, b in self.different for pair in ((a, b), (b, a)))
        return self.person(other for own, other in pairs if own in person)


def about(db: sqlite3.Connection, ids: Sequence[int]) -> list[Verdict]:
    """List the verdicts that name any of these sightings, the oldest first."""
    query = f"SELECT * FROM verdicts WHERE first {AMONG} OR second {AMONG} ORDER BY time"
    return [
        Verdict(a, b, bool(same), datetime.fromtimestamp(given).astimezone())
        for a, b, same, given in db.execute(query, [json.dumps(ids)] * 2)
    ]


def record(db: sqlite3.Connection, a: int, b: int, same: bool | None) -> None:
    """Store a verdict in place of the pair's last, or with None only withdraw that."""
    if a == b:
        raise UsageError(f"a verdict needs two sightings, not {a} twice")
    if masks := [sighting.id for sighting in require(db, [a, b]) if sighting.silhouette]:
        raise UsageError(f"sighting {masks[0]} is a silhouette: verdicts are about pictures")
    pair = min(a, b), max(a, b)
    db.execute("DELETE FROM verdicts WHERE first = ? AND second = ?", pair)
    if same is not None:
        known = Verdicts.load(db)
        person = known.person([a])
        if b in (known.others(person) if same else person):
            theirs = ", ".join(map(str, sorted(known.person([a, b]) - {a, b})))
            raise UsageError(
                f"by the verdicts on {theirs}, {a} and {b} are "
                f"{'different people' if same else 'the same person'}: undo one of those first"
            )
        db.execute("INSERT INTO verdicts VALUES (?, ?, ?, ?)", (*pair, same, time.time()))
    log(db, "confirm", sightings=pair, same=same)
