"""What the papers' salience methods learn from a gallery, and keep in memory for the next one.

None of it is ever written to disk, so erasure has nothing to hunt for there.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from resight.appearance.ranker import Ranker, Shot
from resight.arrays import Floats, Grey
from resight.errors import GalleryError
from resight.gallery import catalogue, colours, looks, views
from resight.gallery.database import Database
from resight.parallel import each
from resight.salience.encoded import Encoded
from resight.salience.features import Features
from resight.salience.settings import Settings

_MEMORY = 300_000_000  # Bytes of encoded sightings


@dataclass(frozen=True)
class Recipe:
    """How to rank."""

    method: str
    mask: str | None
    settings: Settings


class Fitted:
    """A gallery's camera casts, its reference sightings, and a ranker fitted to them."""

    ranker: Ranker
    reference: dict[int, Shot]

    def __init__(self, database: Database) -> None:
        self.database = database
        self._contents: object = None
        self._fitted_to: object = None
        self._outlined = False
        self._casts: dict[str, Floats] = {}
        self._encoded: dict[int, Encoded] = {}

    def catch_up(self, recipe: Recipe) -> None:
        """Take in whatever has been added or erased since the last call."""
        self._outlined = recipe.mask == "silhouette"
        with self.database.transaction() as db:
            contents = catalogue.contents(db)
        if contents != self._contents:
            colours.refresh(self.database)
            with self.database.transaction() as db:
                typical = catalogue.sample(db, catalogue.TYPICAL)
            self._casts, self._contents = colours.camera_casts(self.database, typical), contents

    def fit(self, recipe: Recipe, grey: bool) -> None:
        """Fit the ranker, unless nothing that it depends on has changed."""
        with self.database.transaction() as db:
            ids = catalogue.sample(db, recipe.settings.references)
        casts = {camera: cast.tolist() for camera, cast in self._casts.items() if cast.any()}
        if (state := (recipe, grey, ids, casts)) != self._fitted_to:
            self._fitted_to, self._encoded, self.reference = None, {}, self._shots(ids)
            if not self.reference:
                raise GalleryError("the gallery was emptied during the search")
            shots = list(self.reference.values())
            self.ranker = Ranker(
                recipe.method, recipe.mask, Features(recipe.settings), shots, grey=grey
            )
            self._fitted_to = state

    def encode(self, ids: Sequence[int]) -> dict[int, Encoded]:
        """Encode those of these sightings that still exist, keeping the most recently used."""
        found = {i: self._encoded.pop(i) for i in ids if i in self._encoded}
        if shots := self._shots([i for i in ids if i not in found]):
            fresh = self.ranker.candidates(list(shots.values()))
            found.update((number, fresh[np.array([i])]) for i, number in enumerate(shots))
        self._encoded.update(found)
        size = max((one.patches.values.nbytes for one in found.values()), default=1)
        for number in list(self._encoded)[: -max(1, _MEMORY // size)]:
            del self._encoded[number]
        return {i: found[i] for i in ids if i in found}

    def required_shots(self, ids: Sequence[int]) -> list[Shot]:
        """Decode sightings, all of which must exist."""
        shots = self._shots(ids)
        if len(shots) < len(ids):
            with self.database.transaction() as db:
                catalogue.require(db, ids)
        return list(shots.values())

    def _shots(self, ids: Sequence[int]) -> dict[int, Shot]:
        with self.database.transaction() as db:
            stored, sightings = views.load(db, ids), catalogue.by_id(db, ids)
        present = [i for i in ids if i in stored]
        people = each(views.View.person, (stored[i] for i in present))
        covers: dict[int, Grey] = {}
        if self._outlined:
            looks.refresh(self.database, ids=present)
            found, details = looks.load(self.database, "detail", present)
            covers = dict(zip(found.tolist(), details.cover, strict=True))
        return {
            i: Shot(person, self._casts.get(sightings[i].camera), covers.get(i))
            for i, person in zip(present, people, strict=True)
        }
