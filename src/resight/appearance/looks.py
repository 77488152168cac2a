"""What is kept of the network's view of a crop. It depends on no other crop."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from resight.appearance.adaptation import People, unit
from resight.appearance.colour import is_grey, neutralised, to_grey
from resight.arrays import Floats, Grey, Picture, resize
from resight.media.pictures import read_picture
from resight.parallel import stream
from resight.people import network
from resight.people.own import OwnModel
from resight.people.parts import DEPTH, GRID, LENGTH, MAP, Part
from resight.records import Progress

WORN = (Part.UPPER, Part.LOWER, Part.BACKPACK, Part.BAG)
SWATCHES = 24
STEP = 1 / 200
"""The length in a patch's features of one of its stored units."""

GIST = np.dtype([("embedding", "<f2", LENGTH), ("grey", "?")])
"""What a search by photo reads of every sighting."""
CLOTHES = np.dtype(
    [
        ("facing", "<f2", 2),
        ("areas", "<f2", len(Part)),  # The share of the crop that each part surely covers
        ("swatches", "u1", (len(WORN), SWATCHES, 3)),  # Colours from all over each of those
        ("scene", "u1", (3, 3)),  # The crop's darkest and brightest colours, and its background's
        ("grey", "?"),
    ]
)
"""What a search by description does."""
DETAIL = np.dtype(
    [
        ("patches", "i1", (*GRID, DEPTH)),
        ("parts", "u1", GRID),  # The one that each patch has most of, background aside
        ("cover", "u1", MAP),
    ]
)
"""What is read only of a shortlist."""


@dataclass(frozen=True)
class Look:
    """A crop's three records, each in an array of one."""

    gist: "np.recarray"
    clothes: "np.recarray"
    detail: "np.recarray"

    @property
    def cover(self) -> Grey:
        """How surely each pixel of the ``MAP`` is on the person, out of 255."""
        return np.asarray(self.detail.cover[0])


def look_at_all(
    crops: Sequence[Path | Picture], model: OwnModel | None, progress: Progress | None = None
) -> tuple[People, "np.recarray"]:
    """Give what a recogniser needs of crops from unknown cameras: people, and their details."""

    def both(crop: Path | Picture) -> tuple[Look, Floats | None]:
        pixels = read_picture(crop).pixels if isinstance(crop, Path) else crop
        return look_at(pixels), model(pixels) if model else None

    gists, details = (np.empty(len(crops), kind).view(np.recarray) for kind in (GIST, DETAIL))
    own = []
    for i, (look, vector) in enumerate(stream(both, crops)):
        gists[i], details[i] = look.gist[0], look.detail[0]
        own += [] if vector is None else [vector]
        if progress:
            progress(i + 1, len(crops))
    vectors = np.array(own or gists.embedding, np.float16).astype(np.float32)  # As they are stored
    return People(vectors, gists.grey, np.full(len(crops), "")), details


def pooled(views: Sequence[Look]) -> tuple[Look, Floats]:
    """Sum up one person's views, the best first, and give the gap between the least alike two.

    The patches are the best view's. A view from which colour has gone, or come, is left out.
    """
    best = views[0]
    views = [view for view in views if view.gist.grey == best.gist.grey]
    if len(views) == 1:
        return best, np.empty(0, np.float32)
    vectors = np.concatenate([view.gist.embedding for view in views]).astype(np.float32)
    worn = np.concatenate([view.clothes for view in views]).view(np.recarray)
    gist, clothes = best.gist.copy(), best.clothes.copy()
    gist.embedding[0], clothes.scene[0] = unit(vectors.sum(axis=0)), worn.scene.mean(axis=0)
    clothes.facing[0] = worn.facing[behind := worn.facing[:, 0].argmin()]
    areas = worn.areas.astype(np.float32)
    clothes.areas[0] = areas.mean(axis=0)
    # A backpack is judged from the views that could show one.
    could = worn.facing[:, 0] <= max(0.3, worn.facing[behind, 0])
    clothes.areas[0, Part.BACKPACK] = areas[could, Part.BACKPACK].mean()
    for place, part in enumerate(WORN):  # Each view gives swatches by how much of the part it has.
        shares = np.cumsum(areas[:, part] + 1e-6)
        steps = np.arange(SWATCHES) * 0.618 % 1 * shares[-1]
        clothes.swatches[0, place] = worn.swatches[
            shares.searchsorted(steps), place, range(SWATCHES)
        ]
    first, second = np.unravel_index((vectors @ vectors.T).argmin(), (len(views),) * 2)
    return Look(gist, clothes, best.detail), vectors[first] - vectors[second]


def look_at(crop: Picture) -> Look:
    """Run the network on one crop, and sum up what it saw."""
    crop = to_grey(crop) if (grey := is_grey(crop)) else crop  # Night vision's green is no colour.
    seen, small = network.see(neutralised(crop)), resize(crop, *MAP)
    labels = seen.parts.argmax(axis=0)
    soft = cv2.medianBlur(small, 3).reshape(-1, 3)
    swatches = []
    for part in WORN:
        # Blurring favours the inside of a garment, away from what lies beside it.
        weights = (cv2.blur(seen.parts[part], (5, 5)).ravel() ** 6).cumsum(dtype=np.float64)
        swatches.append(
            soft[weights.searchsorted((np.arange(SWATCHES) + 0.5) / SWATCHES * weights[-1])]
        )
    order = soft.sum(axis=1).argsort(kind="stable")
    ends = [soft[end].mean(axis=0) for end in (order[:100], order[-100:])]
    ends.append(np.median(soft[seen.parts[0].ravel() >= np.quantile(seen.parts[0], 0.75)], axis=0))
    areas = np.bincount(labels.ravel(), seen.parts.max(axis=0).ravel(), len(Part)) / labels.size
    cells = seen.parts[1:].reshape(-1, GRID[0], MAP[0] // GRID[0], GRID[1], MAP[1] // GRID[1])
    patches = (seen.patches / STEP).round().clip(-127, 127)
    records = (
        ((seen.embedding, grey), GIST),
        ((seen.facing, areas, swatches, ends, grey), CLOTHES),
        ((patches, 1 + cells.sum(axis=(2, 4)).argmax(axis=0), seen.cover), DETAIL),
    )
    return Look(*(np.array([values], kind).view(np.recarray) for values, kind in records))
