"""What is derived from each sighting's silhouette, and its distribution in the gallery."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from resight.appearance.looks import look_at
from resight.arrays import Floats, Grey, Indices
from resight.errors import UsageError
from resight.gallery import looks, views
from resight.gallery.catalogue import TYPICAL, require, sample
from resight.gallery.database import Database
from resight.measuring import describe, estimate, figure_of
from resight.models import TRAITS_FILE, version
from resight.records import Distribution, Progress
from resight.shape.context import POINTS
from resight.shape.estimates import Estimates
from resight.shape.network import READING, pooled
from resight.shape.silhouette import NoSilhouetteError
from resight.shape.traits import TRAITS

_CODE = 1  # Raise this when the same weights would give another row.
_OUTLINE = np.dtype(("<f4", (POINTS, 2)))


@dataclass(frozen=True)
class Shapes:
    """Sightings in the order asked for. One that has no silhouette has a reading of no pixels."""

    ids: Indices
    readings: "np.recarray"
    outlines: Floats

    def estimates(self, regressor: str) -> Estimates:
        """Give their traits."""
        return estimate(self.readings, self.outlines, regressor)


def derive(kept: Sequence[views.View], covers: Sequence[Grey] | None) -> views.Derived:
    """Compute a row of the ``shapes`` table: a silhouette's, or with their covers some crops'."""
    found = []
    for i, view in enumerate(kept):
        with suppress(NoSilhouetteError):
            found.append(_figure(view, covers[i] if covers else None))
    if not found:
        return current(), bytes(READING.itemsize), bytes(_OUTLINE.itemsize)
    readings, outlines = describe(found, segmented=covers is not None)
    return current(), pooled(readings).tobytes(), outlines[0].astype("<f4").tobytes()


def figures(database: Database, ids: Sequence[int]) -> list[Grey]:
    """Give the silhouettes of sightings, all of which must exist."""
    looks.refresh(database, ids=ids)
    with database.transaction() as db:
        require(db, ids)
        stored = views.load(db, ids)
    found = []
    for number in ids:
        try:
            found.append(_figure(stored[number], _cover(database, number)))
        except NoSilhouetteError:
            raise UsageError(f"sighting {number} has no silhouette to match") from None
    return found


def refresh(
    database: Database, progress: Progress | None = None, ids: Sequence[int] | None = None
) -> int:
    """Rebuild all the rows, or these, that other weights made, and count them."""
    looks.refresh(database, progress, ids)

    def derived(number: int, kept: list[views.View]) -> views.Derived:
        best = _cover(database, number)  # Only the best view's is stored.
        others = [look_at(view.person()).cover for view in kept[1:]]
        return derive(kept[:1], None) if best is None else derive(kept, [best, *others])

    return views.refresh(database, "shapes", current(), derived, progress, ids)


def load(database: Database, ids: Sequence[int], progress: Progress | None = None) -> Shapes:
    """Fetch these sightings' shapes, first rebuilding any that other weights made."""
    refresh(database, progress, ids)
    with database.transaction() as db:
        rows = db.execute(
            "SELECT value, coalesce(reading, zeroblob(?)), coalesce(outline, zeroblob(?)) "
            "FROM json_each(?) LEFT JOIN shapes ON sighting = value AND version = ?",
            (READING.itemsize, _OUTLINE.itemsize, json.dumps(ids), current()),
        ).fetchall()
    readings, outlines = (b"".join(row[i] for row in rows) for i in (1, 2))
    return Shapes(
        np.array([row[0] for row in rows], np.int64),
        np.frombuffer(readings, READING).view(np.recarray),
        np.frombuffer(outlines, _OUTLINE),
    )


def distributions(database: Database, regressor: str, plot: Path | None) -> dict[str, Distribution]:
    """Summarise each trait that typical sightings support, and draw them if there is a path."""
    with database.transaction() as db:
        typical = sample(db, TYPICAL, silhouettes=True)
    columns = np.exp(load(database, typical).estimates(regressor).logs.T)
    values = {name: column[~np.isnan(column)] for name, column in zip(TRAITS, columns, strict=True)}
    if plot:
        from resight.drawing.shapes import draw_distributions

        draw_distributions(values, plot)
    return {
        name: Distribution(len(found), *np.percentile(found, (0, 25, 50, 75, 100)).tolist())
        for name, found in values.items()
        if len(found)
    }


def _figure(view: views.View, cover: Grey | None) -> Grey:
    return view.person() if cover is None else figure_of(cover, *view.size)


def _cover(database: Database, number: int) -> Grey | None:
    return next(iter(looks.load(database, "detail", [number])[1].cover), None)


def current() -> str:
    """Name the code and the weights that make rows now."""
    return f"{_CODE}-{version(TRAITS_FILE)}-{looks.current()}"
