"""Searching a gallery by a description."""

from pathlib import Path

import numpy as np

from resight.description.parser import Description
from resight.description.ranking import FEWEST, rank
from resight.gallery import catalogue, shapes, views
from resight.gallery.catalogue import Filter
from resight.gallery.database import Database
from resight.models import trait_weights
from resight.records import Match, Results, TermFit
from resight.shape.traits import TRAITS

METHOD = "description"


def find_described(
    database: Database,
    description: Description,
    keep: Filter,
    regressor: str,
    top: int,
    explain: Path | None,
) -> Results:
    """List those who fit every term, and then the rest by their chance of doing so.

    Sizes are relative to the whole gallery, so a filter never changes who fits.
    """
    stored = shapes.load(database)
    estimates = stored.estimates(regressor)
    ranking = rank(description.terms, estimates, trait_weights()[f"{regressor}_percentiles"])
    scores = ranking.scores
    with database.transaction() as db:
        _, undated = keep.count(db)
        passed = np.flatnonzero(np.isin(stored.ids, keep.ids(db)))
        best = passed[np.argsort(-scores[passed], kind="stable")[:top]]
        sightings = catalogue.by_id(db, stored.ids[best].tolist())
    matches = []
    for person, sighting in zip(best, map(sightings.get, stored.ids[best].tolist()), strict=True):
        if sighting:
            fit, terms = ranking.explain(person)
            reason = "; ".join(map(_worded, terms))
            matches.append(
                Match(sighting, float(scores[person]), None, reason, fit=fit, terms=terms)
            )

    notes = list(description.notes)
    if ranking.borrowed:
        notes.append(
            f"The gallery is too small for quartiles of {', '.join(ranking.borrowed)}: that takes "
            f"{FEWEST} measured sightings. Sizes and percentiles are the avatar population's."
        )
    for trait in dict.fromkeys(term.trait for term in description.terms):
        if unknown := np.count_nonzero(estimates.reasons[passed, TRAITS.index(trait)]):
            notes.append(
                f"In {unknown:,} of the {len(passed):,} sightings, {trait} cannot be measured. "
                "They are neither a fit nor ruled out."
            )
    if explain and not _drawn(database, matches, explain):
        notes.append("No match has a silhouette, so there is no picture of the matches.")
    reading = tuple(map(str, description.terms))
    results = Results(tuple(matches), None, METHOD, len(passed), undated, tuple(notes), reading)
    return catalogue.logged(database, results, keep)


def _worded(term: TermFit) -> str:
    if term.value is None:
        return f"{term.trait} not measurable ({term.reason})"
    return f"{term.trait} {term.value:#.3g}, percentile {term.percentile:.0f}"


def _drawn(database: Database, matches: list[Match], path: Path) -> bool:
    from resight.drawing.shapes import MOST_FIGURES, draw_fits

    shown = [match for match in matches if match.sighting.silhouette][:MOST_FIGURES]
    with database.transaction() as db:
        kept = views.load(db, [match.sighting.id for match in shown])
    if pairs := [(m, kept[m.sighting.id].person()) for m in shown if m.sighting.id in kept]:
        draw_fits(pairs, path)
    return bool(pairs)
