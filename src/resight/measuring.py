"""Measuring people's traits, with no gallery."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from resight.appearance.looks import look_at
from resight.arrays import Floats, Grey
from resight.errors import UsageError
from resight.media.arrays import check_mask, check_picture
from resight.media.files import flat, spare, writing
from resight.media.inputs import expand
from resight.media.pictures import UnreadableError, read_picture
from resight.models import trait_weights
from resight.parallel import stream
from resight.people.network import outline
from resight.people.parts import MAP
from resight.records import Measured, Person, Progress, Skipped, Trait
from resight.shape import estimates, network, svr
from resight.shape.context import upper_torso
from resight.shape.matching import query_outlines
from resight.shape.silhouette import NoSilhouetteError, Silhouette, find_silhouette, largest_piece
from resight.shape.traits import TRAITS, check_regressor

_MASKS, _CROPS = 32, 2  # In a batch


def measure(
    *inputs: "str | os.PathLike[str] | np.ndarray[Any, Any] | Iterable[Any]",
    masks: bool = False,
    regressor: str = "network",
    save_masks: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Measured:
    """Measure the traits of the person in each picture.

    A file that cannot be read, or a mask file that holds no silhouette, is skipped and named in
    the result. Any other input has its place in the result, if only with nothing measurable.

    Args:
        inputs: crops of one person each: files, folders and arrays, or lists of them.
        masks: each picture is one silhouette instead. An array is height x width, or RGB.
        regressor: "network", or the paper's "svr".
        save_masks: a folder for each crop's silhouette, as ``<stem>.png`` at the crop's size.
            An array's stem is its place among the inputs, from 0.
        progress: told of each batch.
    """
    check_regressor(regressor)
    if masks and save_masks is not None:
        raise UsageError("silhouettes are saved from crops, not from masks")
    skipped: list[Skipped] = []
    items = expand(flat(inputs, masks=masks), skipped, check_mask if masks else check_picture)
    jobs = list(zip(items, _mask_files(items, save_masks), strict=True))
    size = _MASKS if masks else _CROPS
    batches = [jobs[i : i + size] for i in range(0, len(jobs), size)]
    people: list[Person] = []
    run = stream if len(batches) > 1 else map  # One batch is not worth starting a thread for.
    for done, results in enumerate(run(lambda batch: _batch(batch, masks, regressor), batches), 1):
        people += [result for result in results if isinstance(result, Person)]
        skipped += [result for result in results if isinstance(result, Skipped)]
        if progress:
            progress(min(done * size, len(items)), len(items))
    return Measured(tuple(people), tuple(skipped))


def silhouette_in(given: Path | Grey, mask: Grey | None = None) -> Silhouette:
    """Find the silhouette in an array, or in a file whose pixels may already be decoded."""
    if not isinstance(given, Path):
        return find_silhouette(given)
    try:
        return find_silhouette(read_picture(given, grey=True).pixels if mask is None else mask)
    except NoSilhouetteError as error:
        raise UnreadableError(given, str(error)) from None


def figure_of(cover: Grey, height: int, width: int) -> Grey:
    """Turn the network's cover of a crop of this size into a silhouette in true proportions.

    It is never enlarged, as its height tells the regressors how much detail to trust.
    """
    shrink = max(1, height / MAP[0], width / MAP[0])
    size = (max(1, round(length / shrink)) for length in (height, width))
    return find_silhouette(largest_piece(outline(cover, *size))).cover


def describe(covers: Sequence[Grey], *, segmented: bool = False) -> tuple["np.recarray", Floats]:
    """Give each silhouette's reading, and the outline of its upper torso."""
    readings = network.read(covers, trait_weights(), segmented=segmented)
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


def _mask_files(
    items: Sequence[Path | Grey], folder: str | os.PathLike[str] | None
) -> Sequence[Path | None]:
    """Name each input's mask, and refuse names that would cost an input or another mask."""
    if folder is None:
        return [None] * len(items)
    if not os.fspath(folder):
        raise UsageError("the folder for the masks has an empty path")
    stems = [item.stem if isinstance(item, Path) else str(i) for i, item in enumerate(items)]
    for stem, count in Counter(map(str.casefold, stems)).items():
        if count > 1:
            raise UsageError(
                f"{count} inputs are named {stem}, so their masks would overwrite each other: "
                "measure them apart, each with its own folder for masks"
            )
    files = [Path(folder, f"{stem}.png") for stem in stems]
    spare(files, (item for item in items if isinstance(item, Path)))
    return files


def _segmented(item: Path | Grey, file: Path | None) -> Grey:
    crop = read_picture(item).pixels if isinstance(item, Path) else item
    cover = look_at(crop).cover
    if file:
        with writing(file):
            Image.fromarray(outline(cover, *crop.shape[:2])).save(file)
    return figure_of(cover, *crop.shape[:2])


def _batch(
    jobs: Sequence[tuple[Path | Grey, Path | None]], masks: bool, regressor: str
) -> list[Person | Skipped]:
    sources = [item if isinstance(item, Path) else None for item, _ in jobs]
    results: dict[int, Person | Skipped] = {}
    covers = {}
    for i, (item, file) in enumerate(jobs):
        try:
            covers[i] = silhouette_in(item).cover if masks else _segmented(item, file)
        except UnreadableError as error:
            results[i] = Skipped(error.path, error.cause)
        except NoSilhouetteError as error:
            why = str(error) if masks else "no silhouette"
            results[i] = Person(sources[i], dict.fromkeys(TRAITS, Trait(None, None, why)))
    if found := list(covers.values()):
        if regressor == "svr":
            measured = estimate(*describe(found, segmented=not masks), regressor)
        else:  # It needs no outline.
            readings = network.read(found, trait_weights(), segmented=not masks)
            measured = estimates.by_network(readings, trait_weights())
        results.update(
            (i, Person(sources[i], measured.traits(row))) for row, i in enumerate(covers)
        )
    return [results[i] for i in range(len(jobs))]
