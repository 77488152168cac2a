"""Searching a gallery with the default ranker."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from resight.appearance.adaptation import SAMPLE, People
from resight.appearance.calibration import LIKELY
from resight.appearance.patches import Marked
from resight.appearance.recogniser import Query, Ranked, Recogniser, Sample
from resight.arrays import Indices, Picture, Records
from resight.errors import GalleryError
from resight.gallery import catalogue, looks, views
from resight.gallery.arguments import MOST_PHOTOS
from resight.gallery.database import Database
from resight.gallery.described import Judged
from resight.gallery.query import TURNS, Search
from resight.gallery.verdicts import Verdicts
from resight.people.own import OwnModel
from resight.people.parts import GRID
from resight.records import Match, Progress, Results, Salience
from resight.salience.methods import DEFAULT_METHOD
from resight.salience.settings import LEARNED, Settings

Seen = tuple[People, Records]
"""What the network makes of a query's photos."""

_BESIDE = -20  # The log odds against being seen beside oneself: more than any likeness is worth
_MOST_VERDICTS = 2000  # Of each kind, the newest, to learn from


class Recognition:
    """A gallery's embeddings, and a recogniser adapted to them. None of it is written to disk."""

    ids: Indices
    people: People
    recogniser: Recogniser

    def __init__(self, database: Database) -> None:
        self.database = database
        self._fitted_to: tuple[object, ...] | None = None
        self._checked = 0

    def catch_up(
        self, model: OwnModel | None, settings: Settings, asked: int, progress: Progress | None
    ) -> None:
        """Fit again if sightings or verdicts have come or gone, or the recipe has changed.

        Searches that were ``asked`` before the last fit began share it, whatever has come since.
        """
        recipe, now = (model and model.version, settings), next(TURNS)
        if self._fitted_to and self._fitted_to[0] == recipe and asked < self._checked:
            return
        with self.database.transaction() as db:
            contents, self.verdicts = catalogue.contents(db), Verdicts.load(db)
        state, self._checked = (recipe, contents, self.verdicts), now
        if state == self._fitted_to:
            return
        self._fitted_to = None
        looks.refresh(self.database, progress)
        self.ids, gists = looks.load(self.database, "gist")
        grey, vectors = gists.grey, gists.embedding.astype(np.float32)
        if model:
            found, vectors = looks.own_embeddings(self.database, model, progress)
            self.ids, mine, theirs = np.intersect1d(self.ids, found, return_indices=True)
            grey, vectors = grey[mine], vectors[theirs]
        with self.database.transaction() as db:
            cameras, drawn = catalogue.cameras(db), catalogue.sample(db, SAMPLE)
        self.people = People(
            vectors, grey, np.array([cameras.get(i, "") for i in self.ids.tolist()], str)
        )
        if len(self.ids):
            self.recogniser = Recogniser(
                self._sample(drawn, model), self.people, self.details, settings, own=bool(model)
            )
        self._fitted_to = state

    def details(self, indices: Indices) -> Records:
        """Fetch sightings' patches. Those of one that has just been erased are blank."""
        return looks.aligned(self.database, "detail", self.ids[indices])

    def query(self, photos: Seen | None, stored: Sequence[int]) -> Query:
        """Gather one person's photos and stored sightings."""
        if missing := np.setdiff1d(stored, self.ids).tolist():
            raise GalleryError(f"the gallery has no sighting {missing[0]}")
        indices = self.ids.searchsorted(stored)
        people, details = [self.people[indices]], [self.details(indices)]
        if photos:
            people, details = [photos[0], *people], [photos[1], *details]
        members = np.flatnonzero(np.isin(self._sampled, indices))
        return Query(People.join(people), np.concatenate(details), members)

    def _sample(self, drawn: Sequence[int], model: OwnModel | None) -> Sample:
        kinds = self.verdicts.same, self.verdicts.different
        pairs = [np.array(kind[:_MOST_VERDICTS], np.int64).reshape(-1, 2) for kind in kinds]
        pairs = [kind[np.isin(kind, self.ids).all(axis=1)] for kind in pairs]
        chosen = np.array(
            [*dict.fromkeys([*drawn, *np.vstack(pairs).ravel().tolist(), self.ids[0]])]
        )
        self._sampled = sampled = self.ids.searchsorted(chosen[np.isin(chosen, self.ids)])
        places = np.empty(len(self.ids), np.int64)
        places[sampled] = np.arange(len(sampled))
        same, different = (places[self.ids.searchsorted(kind)] for kind in pairs)
        drifts = None if model else looks.drifts(self.database, self.ids[sampled])
        return Sample(
            self.people[sampled], lambda some: self.details(sampled[some]), same, different, drifts
        )


def find(
    state: Recognition,
    search: Search,
    photos: Seen | None,
    model: OwnModel | None,
    judged: Judged | None,
    explain: Path | None,
    progress: Progress | None,
) -> Results:
    """Rank, and explain the best. Verdicts on the query's own sightings outrank any score."""
    state.catch_up(model, search.settings, search.asked, progress)
    with state.database.transaction() as db:
        (_, undated), notes = search.keep.count(db), search.notes(search.keep.silhouettes(db))
        kept = np.isin(state.ids, search.keep.ids(db))
    if judged:  # Another process may have added sightings since they were judged.
        kept &= np.isin(state.ids, judged.ids)
    among = np.flatnonzero(kept & ~np.isin(state.ids, search.like))
    matches: list[Match] = []
    stored = search.like
    if len(among):
        person = state.verdicts.person(
            [*search.like, *(i for i, same in search.verdicts.items() if same)]
        )
        stored = [*search.like, *sorted(person.intersection(state.ids.tolist()) - {*search.like})]
        stored = stored[: MOST_PHOTOS - len(search.photos)]
        verdicts = dict.fromkeys(state.verdicts.others(person), False) | dict.fromkeys(person, True)
        verdicts |= search.verdicts
        stored = [number for number in stored if verdicts[number]]
        query = state.query(photos, stored)
        ranked = _ranked(state, query, among, search, verdicts, judged)
        matches = _explained(state, ranked, search.top, verdicts, calibrated=not model)
        if judged:
            matches = [judged.annotated(match) for match in matches]
        if explain and matches:
            _draw(state, ranked, matches, search.photos, stored, explain)
    elif explain:
        notes.append(catalogue.NOTHING_TO_DRAW)
    if judged:
        notes = [*judged.notes(state.ids[among], matches), *notes]
    found = None if model else any((match.probability or 0) >= LIKELY for match in matches)
    reading = judged.reading if judged else ()
    results = Results(
        tuple(matches),
        found,
        DEFAULT_METHOD,
        len(among),
        undated,
        tuple(notes),
        reading,
        tuple(stored),
    )
    return catalogue.logged(state.database, results, search.keep, len(search.photos), search.like)


def _ranked(
    state: Recognition,
    query: Query,
    among: Indices,
    search: Search,
    verdicts: dict[int, bool],
    judged: Judged | None,
) -> Ranked:
    """Rank apart those confirmed, those open and those refused, so that none rivals another."""
    ids = state.ids[among]
    known = np.array([verdicts.get(number, 0.5) for number in ids.tolist()])
    evidence = np.zeros(len(ids), np.float32)
    if judged:
        evidence[:] = judged.ranking.evidence[np.isin(judged.ids, ids)]
    with state.database.transaction() as db:
        beside = catalogue.alongside(db, [number for number, same in verdicts.items() if same])
    evidence[np.isin(ids, beside) & (known == 0.5)] += _BESIDE
    groups = []
    for certainty in np.unique(known)[::-1]:
        group = known == certainty
        ranked = state.recogniser.rank(query, among[group], search.shortlist, evidence[group])
        sure = np.full(group.sum(), certainty, np.float32)
        groups.append(ranked if certainty == 0.5 else replace(ranked, probabilities=sure))
    columns = (
        np.concatenate([getattr(g, name) for g in groups])
        for name in ("order", "scores", "probabilities")
    )
    order, scores, probabilities = columns
    return Ranked(order, scores, probabilities, groups[0].probes)


def _explained(
    state: Recognition, ranked: Ranked, top: int, verdicts: dict[int, bool], *, calibrated: bool
) -> list[Match]:
    best = ranked.order[:top]
    with state.database.transaction() as db:
        sightings = catalogue.by_id(db, state.ids[best].tolist())
    marked, matches = state.recogniser.marked(best), []
    for rank, number in enumerate(state.ids[best].tolist()):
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
        state.recogniser.marked(state.ids.searchsorted(ids)),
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
