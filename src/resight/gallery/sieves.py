"""Rough scores for every sighting, from the blocks' summaries. They pick whom to score exactly."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from resight.arrays import Floats, Indices
from resight.description.clothing import COLOURS, ITEMS, Clothing
from resight.description.ranking import Seen
from resight.gallery import looks, shapes
from resight.gallery.blocks import Blocks, Kind, Summary
from resight.gallery.database import Database
from resight.gallery.group import Group
from resight.gallery.schema import BLOCK
from resight.gallery.scope import Scope
from resight.models import trait_weights
from resight.parallel import stream
from resight.people.own import OwnModel
from resight.records import Progress
from resight.shape.estimates import Estimates
from resight.shape.traits import TRAITS

POOL = 1000
"""The fewest sightings that a sieve lets through."""

_CODE = 1  # Raise this when the same rows would give another summary.
_LEVELS, _WIDEST = 500, 5  # Of a trait, over so many of the avatars' deviations on each side
_DOUBTS = 16  # Levels of its uncertainty, each a twelfth of a deviation
_UNSEEN = 255
_SOUGHT = ((), *((colour,) for colour in COLOURS))


def prepare(blocks: Blocks, ids: Sequence[int], progress: Progress | None = None) -> None:
    """Sum up the blocks that these new sightings have filled, so that no search has to."""
    roll, database = blocks.roll(), blocks.database
    wanted = np.isin(roll.ids // BLOCK, (np.array(ids, np.int64) - 1) // BLOCK)
    for block in roll.blocks[-1:]:
        wanted[block.rows] = False
    for kind in (_codes(database, None), _traits(database, "network"), _clothes(database)):
        for _ in blocks.sweep(roll, kind, wanted, progress):
            pass


def by_likeness(
    scope: Scope,
    model: OwnModel | None,
    sieve: Callable[[bool], tuple[Floats, Floats]],
    progress: Progress | None,
) -> Floats:
    """Score by embedding. ``sieve(grey)`` gives a direction, and each camera's offset."""
    from resight.appearance.codes import products

    scores = np.zeros(len(scope.passed), np.float32)

    def scan(batch: list[tuple[slice, Summary, bool, tuple[Floats, Floats]]]) -> None:
        for rows, summary, grey, (direction, offsets) in batch:
            found = products(summary, direction) + offsets.take(scope.roll.cameras[rows])
            np.copyto(scores[rows], found, where=summary["grey"] == grey)

    jobs = (
        (rows, summary, grey, sieve(grey))
        for rows, summary in scope.sweep(_codes(scope.database, model), progress)
        for grey in summary["kinds"].tolist()
    )
    for _ in stream(scan, iter(lambda: list(islice(jobs, 8)), [])):
        pass
    return scores


def sizes(
    scope: Scope, trait: str, regressor: str, progress: Progress | None
) -> tuple[NDArray[Any], Estimates]:
    """Give each sighting's level of a trait, and what each level stands for. 0 is unknown."""
    levels = np.zeros(len(scope.passed), np.uint16)
    for rows, summary in scope.sweep(_traits(scope.database, regressor), progress):
        levels[rows] = summary["levels"][TRAITS.index(trait)]
    size, doubt = np.divmod(np.arange(_LEVELS * _DOUBTS, dtype=np.float32)[:, None], _DOUBTS)
    mean, spread = trait_weights()["mean"], trait_weights()["spread"]
    logs = mean + spread * ((size + 0.5) * 2 * _WIDEST / _LEVELS - _WIDEST)
    logs[0] = np.nan
    unknown = np.isnan(logs)
    spreads = np.asarray(spread * (doubt + 0.5) / 12, np.float32)
    return levels, Estimates(np.asarray(logs), spreads, unknown.astype(np.intp), unknown)


def worn(scope: Scope, term: Clothing, progress: Progress | None) -> tuple[NDArray[Any], Seen]:
    """Give each sighting's level of the chance of an item, and what each level stands for."""
    levels = np.zeros(len(scope.passed), np.uint8)
    first, *others = [1 + COLOURS.index(colour) for colour in term.colours] or [0]
    for rows, summary in scope.sweep(_clothes(scope.database), progress):
        levels[rows] = (table := summary[term.item])[first]
        for other in others:
            np.maximum(levels[rows], table[other], out=levels[rows])
    each = np.arange(_UNSEEN + 1, dtype=np.float32)
    return levels, (np.asarray(each / (_UNSEEN - 1)), (each == _UNSEEN).astype(np.intp))


def _codes(database: Database, model: OwnModel | None) -> Kind:
    def build(ids: Indices) -> Summary:
        from resight.appearance.codes import encode

        people = looks.people(database, ids, model)
        return encode(people.vectors) | {"grey": people.grey, "kinds": np.unique(people.grey)}

    version = f"{_CODE}-{model.version if model else looks.current()}"
    return Kind("own codes" if model else "codes", version, build)


def _traits(database: Database, regressor: str) -> Kind:
    def build(ids: Indices) -> Summary:
        found, weights = Group(database, ids).estimates(regressor), trait_weights()
        size = (found.logs - weights["mean"]) / weights["spread"] + _WIDEST
        size = np.floor(size * _LEVELS / (2 * _WIDEST)).clip(1, _LEVELS - 1)
        doubt = np.floor(12 * found.spreads / weights["spread"]).clip(0, _DOUBTS - 1)
        return {"levels": np.nan_to_num(size * _DOUBTS + doubt).T.astype(np.uint16, order="C")}

    return Kind(f"{regressor} traits", f"{_CODE}-{shapes.current()}", build)


def _clothes(database: Database) -> Kind:
    def build(ids: Indices) -> Summary:
        group = Group(database, ids)  # Its cameras' colours are judged from the block alone.

        def levels(item: str, colours: Sequence[str]) -> NDArray[np.uint8]:
            chances, causes = group.clothes.chances(item, colours)
            return np.where(causes, _UNSEEN, chances * (_UNSEEN - 1) + 0.5).astype(np.uint8)

        return {item: np.stack([levels(item, sought) for sought in _SOUGHT]) for item in ITEMS}

    return Kind("clothes", f"{_CODE}-{looks.current()}", build)
