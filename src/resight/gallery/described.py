"""Searching a gallery by a description."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from resight.gallery import catalogue, sieves, views
from resight.gallery.blocks import highest
from resight.gallery.database import Database
from resight.gallery.judging import Judge
from resight.gallery.scope import Scope
from resight.records import Match, Results

METHOD = "description"


def find_described(
    scope: Scope, judge: Judge, top: int, ruled_out: Sequence[int], explain: Path | None
) -> Results:
    """List those who fit every term, and then the rest by their chance of doing so."""
    database, roll, passed = scope.database, scope.roll, scope.passed
    rough = judge.rough_scores()
    rough[roll.rows(ruled_out)] = -1
    ids = roll.ids[highest(rough, passed, max(sieves.POOL, 2 * top))]
    matches = []
    if len(ids):
        judged = judge.exactly(ids)
        scores, out = judged.ranking.scores, np.isin(ids, ruled_out)
        best = np.lexsort((-scores, out))[:top]
        with database.transaction() as db:
            sightings = catalogue.by_id(db, ids[best].tolist())
        matches = [
            judged.annotated(
                Match(sighting, float(scores[i]), None, "", confirmed=False if out[i] else None)
            )
            for i in best
            if (sighting := sightings.get(ids[i]))
        ]
    notes = judge.notes(passed, matches)
    if explain and not _drawn(database, matches, explain):
        notes.append(catalogue.NOTHING_TO_DRAW)
    counts = int(np.count_nonzero(passed)), scope.undated
    results = Results(tuple(matches), None, METHOD, *counts, tuple(notes), judge.reading)
    return catalogue.logged(database, results, scope.keep)


def _drawn(database: Database, matches: list[Match], path: Path) -> bool:
    from resight.drawing.shapes import MOST_FIGURES, draw_fits

    shown = matches[:MOST_FIGURES]
    with database.transaction() as db:
        kept = views.load(db, [match.sighting.id for match in shown])
    if pairs := [(m, kept[m.sighting.id].person()) for m in shown if m.sighting.id in kept]:
        draw_fits(pairs, path)
    return bool(pairs)
