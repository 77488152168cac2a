"""The default ranker, adapted to a gallery and kept for the next search."""

from collections.abc import Sequence

import numpy as np

from resight.appearance.adaptation import SAMPLE, People
from resight.appearance.lens import Pool, Sample
from resight.appearance.recogniser import Query, Recogniser
from resight.arrays import Indices, Records
from resight.errors import GalleryError
from resight.gallery import catalogue, looks
from resight.gallery.blocks import Roll
from resight.gallery.database import Database
from resight.gallery.verdicts import Verdicts
from resight.people.own import OwnModel
from resight.records import Progress
from resight.salience.settings import Settings

Seen = tuple[People, Records]
"""What the network makes of a query's photos."""

_MOST_VERDICTS = 2000  # Of each kind, the newest, to learn from


class Recognition:
    """A recogniser, adapted to a sample of a gallery. None of it is written to disk."""

    recogniser: Recogniser

    def __init__(self, database: Database) -> None:
        self.database = database
        self._checked: object = None
        self._fitted_to: object = None
        self._pool: Pool | None = None

    def catch_up(
        self, roll: Roll, model: OwnModel | None, settings: Settings, progress: Progress | None
    ) -> None:
        """Fit again if the sample, the verdicts or the recipe has changed."""
        with self.database.transaction() as db:
            self.verdicts = Verdicts.load(db)
        recipe = model and model.version, settings, self.verdicts
        self._roll, self._model, self._progress = roll, model, progress
        if (recipe, roll.blocks) == self._checked:
            return
        self._checked = self._pool = None
        sample = self._sample()
        people = sample.people
        state = recipe, self._sampled.tolist(), people.cameras.tolist(), people.vectors.tobytes()
        if state != self._fitted_to:
            self.recogniser = Recogniser(sample, self._details, settings, own=bool(model))
        self.recogniser.release()
        self._checked, self._fitted_to = (recipe, roll.blocks), state

    def pool(self, ids: Indices) -> Pool:
        """Fetch candidates, unless they are the last search's."""
        if not (self._pool and np.array_equal(ids, self._pool.keys)):
            self._pool = Pool(self._people(ids), ids)
        return self._pool

    def query(self, photos: Seen | None, stored: Sequence[int]) -> Query:
        """Gather one person's photos and stored sightings."""
        if missing := set(stored).difference(self._roll.ids[self._roll.rows(stored)].tolist()):
            raise GalleryError(f"the gallery has no sighting {min(missing)}")
        ids = np.array(stored, np.int64)
        people, details = [self._people(ids)], [self._details(ids)]
        if photos:
            people, details = [photos[0], *people], [photos[1], *details]
        members = np.flatnonzero(np.isin(self._sampled, ids))
        return Query(People.join(people), np.concatenate(details), members)

    def _people(self, ids: Indices) -> People:
        return looks.people(self.database, ids, self._model, self._progress)

    def _details(self, ids: Indices) -> Records:
        return looks.aligned(self.database, "detail", ids)

    def _sample(self) -> Sample:
        with self.database.transaction() as db:
            drawn = catalogue.sample(db, SAMPLE)
        kinds = self.verdicts.same, self.verdicts.different
        pairs = [[number for pair in kind[:_MOST_VERDICTS] for number in pair] for kind in kinds]
        # Another process may have erased everybody since the roll was made.
        chosen = [*dict.fromkeys([*drawn, *pairs[0], *pairs[1]])] or [0]
        places = {number: place for place, number in enumerate(chosen)}
        same, different = (
            np.array([places[i] for i in kind], np.int64).reshape(-1, 2) for kind in pairs
        )
        self._sampled = sampled = np.array(chosen)
        people = self._people(sampled)
        drifts = None if self._model else looks.drifts(self.database, sampled)
        return Sample(people, lambda some: self._details(sampled[some]), same, different, drifts)
