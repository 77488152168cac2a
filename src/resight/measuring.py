"""Measuring people's traits, with no gallery."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from resight.arrays import Floats, Grey
from resight.errors import UsageError
from resight.media.arrays import check_mask
from resight.media.files import flat
from resight.media.inputs import expand
from resight.media.pictures import UnreadableError, read_picture
from resight.models import trait_weights
from resight.parallel import stream
from resight.records import Measured, Person, Progress, Skipped, Trait
from resight.shape import estimates, network, svr
from resight.shape.context import upper_torso
from resight.shape.matching import query_outlines
from resight.shape.silhouette import NoSilhouetteError, Silhouette, find_silhouette
from resight.shape.traits import TRAITS, check_regressor

_BATCH = 32


def measure(
    *inputs: "str | os.PathLike[str] | np.ndarray[Any, Any] | Iterable[Any]",
    masks: bool = False,
    regressor: str = "network",
    progress: Progress | None = None,
) -> Measured:
    """Measure the traits of the person in each picture.

    A file that holds no silhouette is skipped, and named in the result. An array always has its
    place in the result, so a blank one is a person with nothing measurable.

    Args:
        inputs: files, folders and arrays, or lists of them.
        masks: each picture is one silhouette. An array is height x width, or RGB.
        regressor: "network", or the paper's "svr".
        progress: told of each batch.
    """
    check_regressor(regressor)
    if not masks:
        raise UsageError(
            "resight cannot cut a silhouette from a photo by itself: if each picture is one "
            "silhouette, say so (--masks, or masks=True)"
        )
    skipped: list[Skipped] = []
    items = expand(flat(inputs, masks=True), skipped, check_mask)
    batches = [items[i : i + _BATCH] for i in range(0, len(items), _BATCH)]
    people: list[Person] = []
    run = stream if len(batches) > 1 else map  # One batch is not worth starting a thread for.
    for done, results in enumerate(run(lambda batch: _batch(batch, regressor), batches), 1):
        people += [result for result in results if isinstance(result, Person)]
        skipped += [result for result in results if isinstance(result, Skipped)]
        if progress:
            progress(min(done * _BATCH, len(items)), len(items))
    return Measured(tuple(people), tuple(skipped))


def silhouette_in(path: Path, mask: Grey | None = None) -> Silhouette:
    """Find the silhouette in a file, whose pixels may already be decoded."""
    try:
        return find_silhouette(read_picture(path, grey=True).pixels if mask is None else mask)
    except NoSilhouetteError as error:
        raise UnreadableError(path, str(error)) from None


def describe(covers: Sequence[Grey]) -> tuple["np.recarray", Floats]:
    """Give each silhouette's reading, and the outline of its upper torso."""
    readings = network.read(covers, trait_weights())
    return readings, np.stack(list(map(upper_torso, covers, readings.shown.tolist())))


def describe_queries(covers: Sequence[Grey]) -> tuple["np.recarray", list[Floats]]:
    """Give each query silhouette's reading, and its upper torso at each depth of cut."""
    readings = network.read(covers, trait_weights())
    return readings, list(map(query_outlines, covers, readings.shown.tolist()))


def estimate(readings: "np.recarray", outlines: Floats, regressor: str) -> estimates.Estimates:
    """Turn what ``describe`` gives into traits."""
    if regressor == "svr":
        return estimates.by_svr(readings, outlines, _support(), trait_weights())
    return estimates.by_network(readings, trait_weights())


@cache
def _support() -> Floats:
    return svr.descriptors(trait_weights()["support"])


def _batch(items: Sequence[Path | Grey], regressor: str) -> list[Person | Skipped]:
    results: dict[int, Person | Skipped] = {}
    covers = {}
    for i, item in enumerate(items):
        try:
            covers[i] = (
                silhouette_in(item) if isinstance(item, Path) else find_silhouette(item)
            ).cover
        except UnreadableError as error:
            results[i] = Skipped(error.path, error.cause)
        except NoSilhouetteError as error:
            results[i] = Person(None, dict.fromkeys(TRAITS, Trait(None, None, str(error))))
    if found := list(covers.values()):
        if regressor == "svr":
            measured = estimate(*describe(found), regressor)
        else:  # It needs no outline.
            measured = estimates.by_network(network.read(found, trait_weights()), trait_weights())
        for row, i in enumerate(covers):
            source = item if isinstance(item := items[i], Path) else None
            results[i] = Person(source, measured.traits(row))
    return [results[i] for i in range(len(items))]
