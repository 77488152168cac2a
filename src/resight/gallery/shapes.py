"""What is derived from each stored silhouette, and its distribution in the gallery."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from resight.arrays import Floats, Grey, Indices
from resight.gallery import views
from resight.gallery.catalogue import AMONG, require
from resight.gallery.database import Database
from resight.measuring import describe, estimate
from resight.models import trait_version
from resight.records import Distribution
from resight.shape.context import POINTS
from resight.shape.estimates import Estimates
from resight.shape.network import READING
from resight.shape.traits import TRAITS

_CODE = 1  # Raise this when the same weights would give another row.
_OUTLINE = np.dtype(("<f4", (POINTS, 2)))


@dataclass(frozen=True)
class Shapes:
    """Sightings in order of id. One that has no silhouette has a reading of no pixels."""

    ids: Indices
    readings: "np.recarray"
    outlines: Floats

    def estimates(self, regressor: str) -> Estimates:
        """Give their traits."""
        return estimate(self.readings, self.outlines, regressor)


def derive(cover: Grey) -> views.Derived:
    """Compute a silhouette's row of the ``shapes`` table."""
    readings, outlines = describe([cover])
    return _version(), readings.tobytes(), outlines.astype("<f4").tobytes()


def load(database: Database, ids: Sequence[int] | None = None) -> Shapes:
    """Fetch these sightings' shapes, or all, first rebuilding any that other weights made."""
    views.refresh(database, "shapes", _version(), lambda view: derive(view.person()))
    with database.transaction() as db:
        require(db, ids or [])
        among, listed = ("", []) if ids is None else (f"WHERE id {AMONG}", [json.dumps(ids)])
        rows = db.execute(
            "SELECT id, coalesce(reading, zeroblob(?)), coalesce(outline, zeroblob(?)) "
            f"FROM sightings LEFT JOIN shapes ON sighting = id AND version = ? {among} ORDER BY id",
            (READING.itemsize, _OUTLINE.itemsize, _version(), *listed),
        ).fetchall()
    readings, outlines = (b"".join(row[i] for row in rows) for i in (1, 2))
    return Shapes(
        np.array([row[0] for row in rows], np.int64),
        np.frombuffer(readings, READING).view(np.recarray),
        np.frombuffer(outlines, _OUTLINE),
    )


def distributions(shapes: Shapes, regressor: str, plot: Path | None) -> dict[str, Distribution]:
    """Summarise each trait that any sighting supports, and draw them if there is a path."""
    columns = np.exp(shapes.estimates(regressor).logs.T)
    values = {name: column[~np.isnan(column)] for name, column in zip(TRAITS, columns, strict=True)}
    if plot:
        from resight.drawing.shapes import draw_distributions

        draw_distributions(values, plot)
    return {
        name: Distribution(len(found), *np.percentile(found, (0, 25, 50, 75, 100)).tolist())
        for name, found in values.items()
        if len(found)
    }


def _version() -> str:
    return f"{_CODE}-{trait_version()}"
