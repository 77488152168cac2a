"""Ranking a gallery's sightings against a query."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from resight.appearance import colour
from resight.appearance.evidence import evidence
from resight.appearance.ranker import Ranker, Shot, lacks_colour
from resight.appearance.shortlist import LENGTH, by_likeness
from resight.errors import GalleryError
from resight.gallery import catalogue, views
from resight.gallery.catalogue import JOINED, Filter
from resight.gallery.database import Database, log
from resight.parallel import each
from resight.records import Match, Progress, Results
from resight.salience.arrays import Floats, Picture
from resight.salience.features import Features
from resight.salience.matcher import Encoded
from resight.salience.settings import Settings

_BATCH = 256
_MEMORY = 300_000_000  # Bytes of encoded sightings kept for the next search


@dataclass(frozen=True)
class Recipe:
    """How to rank."""

    method: str
    mask: str | None
    settings: Settings


class Searcher:
    """Searches one gallery, keeping what it fitted until the reference sightings change.

    Nothing fitted is ever written to disk, so erasure has nothing to hunt for there.
    """

    _ranker: Ranker
    _reference: list[Shot]

    def __init__(self, database: Database) -> None:
        self._database = database
        self._fitted_to: object = None
        self._casts: dict[str, Floats] = {}
        self._encoded: dict[int, Encoded] = {}

    def find(
        self,
        photos: list[Picture],
        like: list[int],
        keep: Filter,
        recipe: Recipe,
        *,
        top: int,
        shortlist: int,
        explain: Path | None,
        progress: Progress | None,
    ) -> Results:
        """Shortlist by colour, match the shortlist by salience, and explain the best."""
        condition, values = keep.where()
        self._update_casts()
        with self._database.transaction() as db:
            catalogue.require(db, like)
            _, undated = keep.count(db)
            query = (
                f"SELECT sighting, signature FROM {JOINED} JOIN derived ON sighting = sightings.id"
            )
            rows = [
                r
                for r in db.execute(f"{query} WHERE {condition} ORDER BY sighting", values)
                if r[0] not in like
            ]
        shots = [*map(Shot, photos), *self._shots(like).values()]
        notes = _notes(photos, undated)

        ids = [row[0] for row in rows]
        if shortlist > 0 and max(shortlist, top) < len(ids):
            signatures = np.frombuffer(b"".join(row[1] for row in rows), np.uint8).reshape(
                -1, LENGTH
            )
            ids = [
                ids[i]
                for i in by_likeness([s.pixels for s in shots], signatures)[: max(shortlist, top)]
            ]

        matches: list[Match] = []
        if ids:
            self._fit(recipe, lacks_colour(shots))
            probes = self._ranker.probes(shots)
            best = self._best(probes, ids, top, progress)
            with self._database.transaction() as db:
                sightings = catalogue.by_id(db, list(best))
            for number, scores in best.items():
                for candidate in self._encode([number] if number in sightings else []).values():
                    photo = int(scores.argmax())
                    reason, patches = evidence(
                        self._ranker.matcher, probes[photo : photo + 1], candidate
                    )
                    matches.append(
                        Match(sightings[number], float(scores.mean()), None, reason, patches, photo)
                    )
            if explain:
                self._draw_matches(shots, probes, matches, explain)
        elif explain:
            notes.append("No sighting was left to search, so there is no picture of the matches.")

        with self._database.transaction(write=True) as db:
            found = [match.sighting.id for match in matches]
            log(
                db,
                "find",
                photos=len(photos),
                like=like,
                method=recipe.method,
                matches=found,
                **vars(keep),
            )
        return Results(tuple(matches), None, recipe.method, len(rows), undated, tuple(notes))

    def draw_sighting(self, number: int, recipe: Recipe, path: Path) -> None:
        """Draw a sighting beside its salience map and its PLS weighting map."""
        from resight.drawing.sheets import draw_sighting
        from resight.salience.weighting import weighting_map

        self._update_casts()
        self._fit(recipe, False)
        shot = self._shots([number])[number]
        others = [
            other for other in self._reference if not np.array_equal(other.pixels, shot.pixels)
        ]
        encoded = self._ranker.probes([shot, *others])
        salience = encoded.salience.reshape(-1, *recipe.settings.grid)
        weights = weighting_map(encoded.patches.values.astype(np.float32), salience)
        draw_sighting(
            f"sighting {number}", shot.pixels, salience[0], weights, recipe.settings, path
        )

    def _update_casts(self) -> None:
        views.refresh(self._database)
        with self._database.transaction() as db:
            cameras = db.execute(
                f"SELECT camera, count(*), avg(red), avg(green), avg(blue) FROM {JOINED} "
                "JOIN derived ON sighting = sightings.id GROUP BY camera"
            )
            self._casts = {camera: colour.cast(tint, count) for camera, count, *tint in cameras}

    def _fit(self, recipe: Recipe, grey: bool) -> None:
        with self._database.transaction() as db:
            reference = _reference(db, recipe.settings.references)
        casts = {camera: cast.tolist() for camera, cast in self._casts.items() if cast.any()}
        if (state := (recipe, grey, reference, casts)) != self._fitted_to:
            self._reference = list(self._shots(reference).values())
            if not self._reference:
                raise GalleryError("the gallery was emptied during the search")
            features = Features(recipe.settings)
            self._ranker = Ranker(recipe.method, recipe.mask, features, self._reference, grey=grey)
            self._fitted_to, self._encoded = state, {}

    def _best(
        self, probes: Encoded, ids: list[int], top: int, progress: Progress | None
    ) -> dict[int, Floats]:
        """Return the best sightings in order, each with its score against every probe."""
        scores: dict[int, Floats] = {}
        for first in range(0, len(ids), _BATCH):
            if progress:
                progress(first, len(ids))
            if batch := self._encode(ids[first : first + _BATCH]):
                matrix = self._ranker.matcher.scores(probes, Encoded.join(list(batch.values())))
                scores.update(zip(batch, matrix.T, strict=True))
        order = np.argsort(
            -np.reshape(list(scores.values()), (-1, len(probes))).mean(axis=1), kind="stable"
        )
        numbers = list(scores)
        return {numbers[i]: scores[numbers[i]] for i in order[:top]}

    def _encode(self, ids: Sequence[int]) -> dict[int, Encoded]:
        """Encode those of these sightings that still exist, reusing recent work."""
        found = {i: self._encoded.pop(i) for i in ids if i in self._encoded}
        if shots := self._shots([i for i in ids if i not in found]):
            fresh = self._ranker.candidates(list(shots.values()))
            found.update((number, fresh[np.array([i])]) for i, number in enumerate(shots))
        self._encoded.update(found)
        for one in list(found.values())[:1]:
            for number in list(self._encoded)[: -max(1, _MEMORY // one.patches.values.nbytes)]:
                del self._encoded[number]
        return {i: found[i] for i in ids if i in found}

    def _shots(self, ids: Sequence[int]) -> dict[int, Shot]:
        if not ids:
            return {}
        with self._database.transaction() as db:
            stored, sightings = views.load(db, ids), catalogue.by_id(db, ids)
        present = [i for i in ids if i in stored]
        people = each(views.View.person, (stored[i] for i in present))
        return {
            i: Shot(person, self._casts.get(sightings[i].camera))
            for i, person in zip(present, people, strict=True)
        }

    def _draw_matches(
        self, shots: list[Shot], probes: Encoded, matches: list[Match], path: Path
    ) -> None:
        from resight.drawing.sheets import MOST_MATCHES, Portrait, draw_matches

        ids = [match.sighting.id for match in matches[:MOST_MATCHES]]
        stored, encoded = self._shots(ids), self._encode(ids)
        queries = [
            Portrait(shot.pixels, salience)
            for shot, salience in zip(shots, probes.salience, strict=True)
        ]
        shown = [
            (
                match,
                Portrait(stored[match.sighting.id].pixels, encoded[match.sighting.id].salience[0]),
            )
            for match in matches
            if match.sighting.id in stored
        ]
        draw_matches(queries, shown, self._ranker.matcher.settings, path)


def _reference(db: sqlite3.Connection, count: int) -> list[int]:
    """Sample sightings by hash: random, stable as the gallery grows, and blind to order."""
    return [n for (n,) in db.execute("SELECT id FROM sightings ORDER BY digest LIMIT ?", (count,))]


def _notes(photos: list[Picture], undated: int) -> list[str]:
    notes = []
    if any(photo.shape[1] > photo.shape[0] for photo in photos):
        notes.append(
            "A query photo is wider than it is tall. If it shows a scene, give the person's box."
        )
    if undated:
        notes.append(catalogue.undated_note(undated))
    return notes
