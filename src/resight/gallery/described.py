"""Searching a gallery by a description."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from resight.appearance.clothes import Clothes
from resight.arrays import Indices
from resight.description.parser import Description
from resight.description.ranking import FEWEST, Ranking, by_clothes, by_size
from resight.description.terms import Term
from resight.gallery import catalogue, colours, looks, shapes, views
from resight.gallery.catalogue import Filter
from resight.gallery.database import Database
from resight.models import trait_weights
from resight.records import Match, Progress, Results, TermFit

METHOD = "description"


@dataclass(frozen=True)
class Judged:
    """Every sighting's standing against a description, in order of id."""

    description: Description
    ids: Indices
    ranking: Ranking

    def annotated(self, match: Match) -> Match:
        """Add to a match how it fits each term."""
        fit, terms = self.ranking.explain(int(self.ids.searchsorted(match.sighting.id)))
        reason = "; ".join(filter(None, [match.reason, *map(_worded, terms)]))
        return replace(match, reason=reason, fit=fit, terms=terms)

    def notes(self, searched: Indices, matches: Sequence[Match]) -> list[str]:
        """Say what limits the description's worth among these sightings."""
        notes, passed = list(self.description.notes), np.isin(self.ids, searched)
        standings = self.ranking.standings
        if borrowed := dict.fromkeys(s.subject for s in standings if s.borrowed):
            notes.append(
                f"The gallery is too small for quartiles of {', '.join(borrowed)}: that takes "
                f"{FEWEST} measured sightings. Sizes and percentiles are the avatar population's."
            )
        for standing in standings:
            if unknown := np.count_nonzero(standing.fits[passed] == 1):
                notes.append(
                    f"In {unknown:,} of the {passed.sum():,} sightings, {standing.subject} cannot "
                    "be measured. They are neither a fit nor ruled out."
                )
        for column in zip(*(match.terms for match in matches), strict=True):
            if 2 * sum(term.weak for term in column) > sum(not term.reason for term in column):
                notes.append(f'"{column[0].term}" is weak evidence: these pictures show it poorly.')
        return list(dict.fromkeys(notes))

    @property
    def reading(self) -> tuple[str, ...]:
        """The terms, in words."""
        return tuple(map(str, self.description.terms))


def judge(
    database: Database, description: Description, regressor: str, progress: Progress | None
) -> Judged:
    """Judge the whole gallery, so that a filter never changes who fits."""
    stored = shapes.load(database, progress=progress)
    estimates, clothes = (
        cache(lambda: stored.estimates(regressor)),
        cache(lambda: _clothes(database, stored.ids)),
    )
    avatars = trait_weights()[f"{regressor}_percentiles"]
    standings = [
        by_size(term, estimates(), avatars)
        if isinstance(term, Term)
        else by_clothes(term, clothes())
        for term in description.terms
    ]
    return Judged(description, stored.ids, Ranking(standings))


def find_described(
    database: Database,
    judged: Judged,
    keep: Filter,
    top: int,
    ruled_out: Sequence[int],
    explain: Path | None,
) -> Results:
    """List those who fit every term, and then the rest by their chance of doing so."""
    scores = judged.ranking.scores
    with database.transaction() as db:
        _, undated = keep.count(db)
        passed = np.flatnonzero(np.isin(judged.ids, keep.ids(db)))
        out = np.isin(judged.ids, ruled_out)
        best = passed[np.lexsort((-scores[passed], out[passed]))[:top]]
        sightings = catalogue.by_id(db, judged.ids[best].tolist())
    matches = [
        judged.annotated(
            Match(
                sighting, float(scores[person]), None, "", confirmed=False if out[person] else None
            )
        )
        for person in best
        if (sighting := sightings.get(judged.ids[person]))
    ]
    notes = judged.notes(judged.ids[passed], matches)
    if explain and not _drawn(database, matches, explain):
        notes.append(catalogue.NOTHING_TO_DRAW)
    results = Results(
        tuple(matches), None, METHOD, len(passed), undated, tuple(notes), judged.reading
    )
    return catalogue.logged(database, results, keep)


def _clothes(database: Database, ids: Indices) -> Clothes:
    """Give these sightings' clothes; a silhouette's are blank."""
    colours.refresh(database)
    records = looks.aligned(database, "clothes", ids)
    with database.transaction() as db:
        casts, cameras = colours.camera_casts(db), catalogue.cameras(db)
    return Clothes.of(
        records, np.array([cameras.get(number, "") for number in ids.tolist()]), casts
    )


def _worded(term: TermFit) -> str:
    if term.value is None:
        return f"{term.trait} not measurable ({term.reason})"
    if term.percentile is None:
        return f"{term.term}: {term.fit}"
    return f"{term.trait} {term.value:#.3g}, percentile {term.percentile:.0f}"


def _drawn(database: Database, matches: list[Match], path: Path) -> bool:
    from resight.drawing.shapes import MOST_FIGURES, draw_fits

    shown = matches[:MOST_FIGURES]
    with database.transaction() as db:
        kept = views.load(db, [match.sighting.id for match in shown])
    if pairs := [(m, kept[m.sighting.id].person()) for m in shown if m.sighting.id in kept]:
        draw_fits(pairs, path)
    return bool(pairs)
