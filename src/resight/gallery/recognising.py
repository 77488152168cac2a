"""Searching a gallery with the default ranker."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from resight.appearance.calibration import LIKELY, SLOPE
from resight.appearance.patches import Marked
from resight.appearance.recogniser import Query, Ranked
from resight.arrays import Flags, Floats, Indices, Picture
from resight.gallery import catalogue, sieves, views
from resight.gallery.arguments import MOST_PHOTOS
from resight.gallery.blocks import highest
from resight.gallery.judging import Judge
from resight.gallery.query import Search
from resight.gallery.recognition import Recognition, Seen
from resight.gallery.scope import Scope
from resight.people.own import OwnModel
from resight.people.parts import GRID
from resight.records import Match, Progress, Results, Salience
from resight.salience.methods import DEFAULT_METHOD
from resight.salience.settings import LEARNED

_BESIDE = -20  # The log odds against being seen beside oneself: more than any likeness is worth


def find(
    state: Recognition,
    scope: Scope,
    search: Search,
    photos: Seen | None,
    model: OwnModel | None,
    judge: Judge | None,
    explain: Path | None,
    progress: Progress | None,
) -> Results:
    """Rank, and explain the best. Verdicts on the query's own sightings outrank any score."""
    roll, stored = scope.roll, search.like
    notes = search.notes(int(np.count_nonzero(scope.passed & roll.silhouettes)))
    passed = scope.passed & ~roll.silhouettes
    passed[roll.rows(search.like)] = False
    matches: list[Match] = []
    if count := int(np.count_nonzero(passed)):
        state.catch_up(roll, model, search.settings, progress)
        stored, verdicts = _known(state, scope, search)
        query = state.query(photos, stored)
        rows = sifted(state, scope, query, passed, search.shortlist, model, judge, progress)
        confirmed = roll.rows(number for number, same in verdicts.items() if same)
        rows = np.union1d(rows, confirmed[passed[confirmed]])
        ids, judged, evidence = roll.ids[rows], None, np.zeros(len(rows), np.float32)
        if judge:
            judged = judge.exactly(ids)
            evidence = judge.evidence(judged)
        ranked = _ranked(state, query, ids, passed[rows], count, search, verdicts, evidence)
        matches = _explained(state, ranked, search.top, verdicts, calibrated=not model)
        if judged:
            matches = [judged.annotated(match) for match in matches]
        if explain and matches:
            _draw(state, ranked, matches, search.photos, stored, explain)
    elif explain:
        notes.append(catalogue.NOTHING_TO_DRAW)
    if judge:
        notes = [*judge.notes(passed, matches), *notes]
    found = None if model else any((match.probability or 0) >= LIKELY for match in matches)
    about = tuple(notes), judge.reading if judge else (), tuple(stored)
    results = Results(tuple(matches), found, DEFAULT_METHOD, count, scope.undated, *about)
    return catalogue.logged(state.database, results, search.keep, len(search.photos), search.like)


def sifted(
    state: Recognition,
    scope: Scope,
    query: Query,
    passed: Flags,
    shortlist: int,
    model: OwnModel | None = None,
    judge: Judge | None = None,
    progress: Progress | None = None,
) -> Indices:
    """Give the rows of those to score exactly. In a small gallery that is all, passed or not."""
    most = max(sieves.POOL, 10 * shortlist) if shortlist else len(passed)
    if len(passed) <= 2 * sieves.POOL:
        return np.flatnonzero(~scope.roll.silhouettes)
    if np.count_nonzero(passed) <= most:
        return np.flatnonzero(passed)
    sieve = cache(partial(state.recogniser.sieve, query, scope.roll.names))
    rough = sieves.by_likeness(scope, model, sieve, progress)
    if judge:
        rough += judge.rough_evidence() / SLOPE
    return highest(rough, passed, most)


def _known(state: Recognition, scope: Scope, search: Search) -> tuple[list[int], dict[int, bool]]:
    """Give the stored sightings that join the query, and who is or is not that person."""
    told = (number for number, same in search.verdicts.items() if same)
    person, roll = state.verdicts.person([*search.like, *told]), scope.roll
    others = roll.ids[roll.rows(sorted(person - {*search.like}))].tolist()
    stored = [*search.like, *others][: MOST_PHOTOS - len(search.photos)]
    verdicts = dict.fromkeys(state.verdicts.others(person), False) | dict.fromkeys(person, True)
    verdicts |= search.verdicts
    return [number for number in stored if verdicts[number]], verdicts


def _ranked(
    state: Recognition,
    query: Query,
    ids: Indices,
    passed: Flags,
    count: int,
    search: Search,
    verdicts: dict[int, bool],
    evidence: Floats,
) -> Ranked:
    """Rank apart those confirmed, those open and those refused, so that none rivals another."""
    pool, unseen = state.pool(ids), count - int(np.count_nonzero(passed))
    known = np.array([verdicts.get(number, 0.5) for number in ids.tolist()])
    with state.database.transaction() as db:
        beside = catalogue.alongside(db, [number for number, same in verdicts.items() if same])
    evidence[np.isin(ids, beside) & (known == 0.5)] += _BESIDE
    groups = []
    for certainty in np.unique(known[passed])[::-1]:
        group = np.flatnonzero(passed & (known == certainty))
        ranked = state.recogniser.rank(
            query, pool, search.shortlist, group, evidence[group], unseen
        )
        sure = np.full(len(group), certainty, np.float32)
        groups.append(ranked if certainty == 0.5 else replace(ranked, probabilities=sure))
    order, scores, probabilities = (
        np.concatenate([getattr(g, name) for g in groups])
        for name in ("order", "scores", "probabilities")
    )
    return Ranked(order, scores, probabilities, groups[0].probes)


def _explained(
    state: Recognition, ranked: Ranked, top: int, verdicts: dict[int, bool], *, calibrated: bool
) -> list[Match]:
    best = ranked.order[:top]
    with state.database.transaction() as db:
        sightings = catalogue.by_id(db, best.tolist())
    marked, matches = state.recogniser.marked(best), []
    for rank, number in enumerate(best.tolist()):
        if number in sightings:  # Another process may have erased it since.
            probability = float(ranked.probabilities[rank]) if calibrated else None
            why = state.recogniser.matcher.explain(ranked.probes, marked[rank])
            matches.append(
                Match(
                    sightings[number],
                    float(ranked.scores[rank]),
                    probability,
                    *why,
                    confirmed=verdicts.get(number),
                    salience=Salience(
                        *(_rows(side) for side in (ranked.probes[why[2]], marked[rank]))
                    ),
                )
            )
    return matches


def _rows(marked: Marked) -> tuple[tuple[float, ...], ...]:
    return tuple(map(tuple, marked.salience.reshape(GRID).astype(float).round(2).tolist()))


def _draw(
    state: Recognition,
    ranked: Ranked,
    matches: Sequence[Match],
    photos: Sequence[Picture],
    stored: Sequence[int],
    path: Path,
) -> None:
    from resight.drawing.sheets import MOST_MATCHES, Portrait, draw_matches

    def portrait(pixels: Picture, marked: Marked) -> Portrait:
        return Portrait(pixels, marked.salience[0] * (marked.salience[0] > 0.1))

    ids = [match.sighting.id for match in matches[:MOST_MATCHES]]
    with state.database.transaction() as db:
        catalogue.require(db, [*stored, *ids])
        crops = {number: view.person() for number, view in views.load(db, [*stored, *ids]).items()}
    pictures, marked = (
        [*photos, *map(crops.__getitem__, stored)],
        state.recogniser.marked(np.array(ids)),
    )
    pairs = [
        (
            match,
            portrait(pictures[match.photo], ranked.probes[match.photo]),
            portrait(crops[number], marked[i]),
        )
        for i, (match, number) in enumerate(zip(matches, ids, strict=False))
    ]
    draw_matches(pairs, LEARNED, path)
