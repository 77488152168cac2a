"""Ranking a gallery's sightings by one of the papers' salience methods."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from resight.appearance.evidence import evidence
from resight.appearance.looks import look_at
from resight.appearance.ranker import Probes, Shot, lacks_colour
from resight.appearance.shortlist import LENGTH, standing
from resight.gallery import catalogue
from resight.gallery.catalogue import JOINED
from resight.gallery.fitted import Fitted, Recipe
from resight.gallery.query import Search
from resight.records import Match, Progress, Results
from resight.salience.encoded import Encoded

_BATCH = 256


def find(
    fitted: Fitted, search: Search, recipe: Recipe, explain: Path | None, progress: Progress | None
) -> Results:
    """Shortlist by colour, match the shortlist by salience, and explain the best."""
    condition, values = search.keep.where()
    fitted.catch_up(recipe)
    with fitted.database.transaction() as db:
        passed, undated = search.keep.count(db)
        query = f"SELECT sighting, signature FROM {JOINED} JOIN colours ON sighting = sightings.id"
        signatures = dict(db.execute(f"{query} WHERE {condition} ORDER BY sighting", values))
    outlined = recipe.mask == "silhouette"
    shots = [
        Shot(photo, None, look_at(photo).cover if outlined else None) for photo in search.photos
    ]
    shots += fitted.required_shots(search.like)
    notes = search.notes(passed - len(signatures))
    for number in search.like:
        signatures.pop(number, None)

    matches: list[Match] = []
    if signatures:
        fitted.fit(recipe, lacks_colour(shots))
        probes = fitted.ranker.probes(shots)
        best = _best(fitted, probes, _shortlist(search, shots, signatures), search.top, progress)
        matches = _explained(fitted, shots, probes, best, explain)
    elif explain:
        notes.append(catalogue.NOTHING_TO_DRAW)

    results = Results(tuple(matches), None, recipe.method, len(signatures), undated, tuple(notes))
    return catalogue.logged(fitted.database, results, search.keep, len(search.photos), search.like)


def draw_sighting(fitted: Fitted, number: int, recipe: Recipe, path: Path) -> None:
    """Draw a sighting beside its salience map and its PLS weighting map."""
    from resight.drawing import sheets
    from resight.salience.weighting import weighting_map

    fitted.catch_up(recipe)
    fitted.fit(recipe, grey=False)
    (shot,) = fitted.required_shots([number])
    others = [other for i, other in fitted.reference.items() if i != number]
    encoded = fitted.ranker.probes([shot, *others]).readings.encoded
    salience = encoded.salience.reshape(-1, *recipe.settings.grid) * fitted.ranker.matcher.keep
    weights = weighting_map(encoded.patches.values.astype(np.float32), salience) * (salience[0] > 0)
    sheets.draw_sighting(
        f"sighting {number}", shot.pixels, salience[0], weights, recipe.settings, path
    )


def _shortlist(search: Search, shots: Sequence[Shot], signatures: dict[int, bytes]) -> list[int]:
    ids, size = list(signatures), search.shortlist
    if not size or len(ids) <= size:
        return ids
    table = np.frombuffer(b"".join(signatures.values()), np.uint8).reshape(-1, LENGTH)
    order = standing([shot.pixels for shot in shots], table).argsort(kind="stable")
    return [ids[i] for i in order[:size]]


def _best(
    fitted: Fitted, probes: Probes, ids: list[int], top: int, progress: Progress | None
) -> dict[int, float]:
    """Give the best sightings in order, each with its mean score over the query's shots."""
    scores: dict[int, float] = {}
    for first in range(0, len(ids), _BATCH):
        if progress:
            progress(first, len(ids))
        if batch := fitted.encode(ids[first : first + _BATCH]):
            matrix = fitted.ranker.scores(probes, Encoded.join(list(batch.values())))
            scores.update(zip(batch, matrix.mean(axis=0).tolist(), strict=True))
    return dict(sorted(scores.items(), key=lambda item: (-item[1], item[0]))[:top])


def _explained(
    fitted: Fitted,
    shots: Sequence[Shot],
    probes: Probes,
    scores: dict[int, float],
    path: Path | None,
) -> list[Match]:
    """Give each sighting its reason, and draw the first few if there is a path."""
    matcher, ids = fitted.ranker.matcher, list(scores)
    matches, saliences = [], []
    for first in range(0, len(ids), _BATCH):
        batch = fitted.encode(ids[first : first + _BATCH])
        with fitted.database.transaction() as db:
            sightings = catalogue.by_id(db, list(batch))
        for number, candidate in batch.items():
            if number in sightings:  # Another process may have erased it since.
                photo, probe = fitted.ranker.closest(probes, candidate)
                reason, patches = evidence(matcher, probe, candidate)
                matches.append(
                    Match(sightings[number], scores[number], None, reason, patches, photo)
                )
                saliences.append((probe.salience[0] * matcher.keep.ravel(), candidate.salience[0]))
    if path and matches:
        from resight.drawing.sheets import MOST_MATCHES, Portrait, draw_matches

        stored = fitted.required_shots([match.sighting.id for match in matches[:MOST_MATCHES]])
        pairs = [
            (match, Portrait(shots[match.photo].pixels, mine), Portrait(shot.pixels, theirs))
            for match, (mine, theirs), shot in zip(matches, saliences, stored, strict=False)
        ]
        draw_matches(pairs, matcher.settings, path)
    return matches
