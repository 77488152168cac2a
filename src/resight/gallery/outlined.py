"""Searching a gallery by a silhouette's upper torso."""

from pathlib import Path

import numpy as np

from resight.errors import UsageError
from resight.gallery import catalogue, shapes
from resight.gallery.database import Database
from resight.gallery.query import Search
from resight.gallery.scope import Scope
from resight.measuring import describe, describe_queries
from resight.records import Match, Results
from resight.salience.methods import SHAPE_METHOD
from resight.shape.matching import differences, shape_scores, worded
from resight.shape.support import FEWEST_PIXELS


def find_outlined(scope: Scope, search: Search, explain: Path | None) -> Results:
    """Rank the silhouettes by shape context, with Hungarian assignment."""
    masks, like, keep = search.photos, search.like, search.keep
    database, undated = scope.database, scope.undated
    stored = shapes.load(
        database, np.setdiff1d(scope.roll.ids[scope.passed], like).astype(int).tolist()
    )
    covers = [*masks, *shapes.figures(database, like)]
    readings, queries = describe_queries(covers)
    if (readings.pixels < FEWEST_PIXELS).any():
        raise UsageError(f"a query silhouette must be at least {FEWEST_PIXELS} pixels tall")
    notes = []
    if (readings.stranger | readings.headless | readings.sliced | (readings.shown < 1)).any():
        notes.append(
            "A query silhouette is not one whole, upright person, so its matches are weak."
        )
    passed = stored.readings.pixels > 0
    if left_out := np.count_nonzero(~passed):
        notes.append(f"Left out {left_out:,} sightings that have no silhouette.")
    ids, outlines = stored.ids[passed], stored.outlines[passed]

    scores = shape_scores(queries, outlines, search.shortlist)
    best = np.argsort(-scores, kind="stable")[: search.top]
    with database.transaction() as db:
        sightings = catalogue.by_id(db, ids[best].tolist())
    matches, evidence = [], []
    for i in best:
        if sighting := sightings.get(ids[i]):
            photo, points, costs = differences(queries, outlines[i])
            matches.append(Match(sighting, float(scores[i]), None, worded(costs), photo=photo))
            evidence.append((points, outlines[i], costs))
    if explain and matches:
        from resight.drawing.shapes import MOST_FIGURES, draw_outlines

        shown = shapes.figures(database, [match.sighting.id for match in matches[:MOST_FIGURES]])
        draw_outlines(covers[0], list(zip(matches, shown, evidence, strict=False)), explain)
    elif explain:
        notes.append(catalogue.NOTHING_TO_DRAW)
    results = Results(tuple(matches), None, SHAPE_METHOD, len(ids), undated, tuple(notes))
    return catalogue.logged(database, results, keep, len(masks), like)


def draw_sighting(database: Database, number: int, path: Path) -> None:
    """Draw a stored silhouette beside its upper torso's points and their shape contexts."""
    from resight.drawing.shapes import draw_context

    covers = shapes.figures(database, [number])
    draw_context(f"sighting {number}", covers[0], describe(covers)[1][0], path)
