"""What a description is judged on, for some of a gallery's sightings."""

from functools import cached_property

import numpy as np

from resight.appearance.clothes import Balance, Clothes
from resight.arrays import Indices
from resight.gallery import catalogue, colours, looks, shapes
from resight.gallery.database import Database
from resight.records import Progress
from resight.shape.estimates import Estimates


class Group:
    """Sightings in order of id. Each thing is read when first asked for, and rebuilt if it is old.

    Args:
        database: their gallery.
        ids: which they are.
        typical: whom to judge their cameras' colours from; by default, themselves.
        progress: told of any rebuilding.
    """

    def __init__(
        self,
        database: Database,
        ids: Indices,
        typical: "Group | None" = None,
        progress: Progress | None = None,
    ) -> None:
        self.ids, self._database, self._typical, self._progress = ids, database, typical, progress
        self._estimates: dict[str, Estimates] = {}

    def estimates(self, regressor: str) -> Estimates:
        """Give their traits."""
        if regressor not in self._estimates:
            found = shapes.load(self._database, self.ids.tolist(), self._progress)
            self._estimates[regressor] = found.estimates(regressor)
        return self._estimates[regressor]

    @cached_property
    def clothes(self) -> Clothes:
        """Their clothes. A silhouette's are blank."""
        return Clothes.of(self._records, self._cameras, (self._typical or self).balances)

    @cached_property
    def balances(self) -> dict[str, Balance]:
        """How to correct the colours of each of their cameras."""
        records, found = self._records, {}
        shown = records.areas.any(axis=1)
        for camera, cast in colours.camera_casts(self._database, self.ids.tolist()).items():
            if (own := shown & (self._cameras == camera)).any():
                found[camera] = Balance(records[own], cast)
        return found

    @cached_property
    def _records(self) -> "np.recarray":
        looks.refresh(self._database, self._progress, self.ids.tolist())
        return looks.aligned(self._database, "clothes", self.ids)

    @cached_property
    def _cameras(self) -> "np.ndarray":
        with self._database.transaction() as db:
            return np.array(catalogue.cameras(db, self.ids.tolist()), str)
