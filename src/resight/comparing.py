"""Embedding and comparing crops, with no gallery."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from resight.appearance.adaptation import SAMPLE, shuffled
from resight.appearance.lens import Pool, Sample
from resight.appearance.looks import look_at_all
from resight.appearance.recogniser import Query, Recogniser
from resight.arrays import Floats, Picture
from resight.errors import InputError
from resight.media.arrays import check_picture
from resight.media.files import flat
from resight.media.inputs import expand
from resight.records import Progress, Skipped

Crops: TypeAlias = "str | os.PathLike[str] | np.ndarray[Any, Any] | Iterable[Any]"


def embed(crops: Crops, *, progress: Progress | None = None) -> Floats:
    """Give crops x 768 numbers, each row of unit length. One person's rows have a large product.

    A crop is an array or a file. A folder stands for its pictures, in order of name.
    """
    return look_at_all(_listed(crops), None, progress)[0].vectors


def compare(crops: Crops, others: Crops) -> Floats:
    """Score crops x others, as ``find`` would with the others as one camera's gallery."""
    given = _listed(crops), _listed(others)
    scores = np.empty([len(side) for side in given], np.float32)
    if scores.size:
        (probes, probe_details), (people, details) = (look_at_all(side, None) for side in given)
        people = replace(people, cameras=np.full(len(people), "others"))
        drawn = shuffled(people.vectors)[:SAMPLE]
        sample = Sample(people[drawn], lambda some: details[drawn[some]])
        recogniser, pool = Recogniser(sample, details.__getitem__), Pool(people)
        for i, row in enumerate(scores):
            ranked = recogniser.rank(Query(probes[i : i + 1], probe_details[i : i + 1]), pool, 0)
            row[ranked.order] = ranked.scores
    return scores


def _listed(crops: Crops) -> list[Path | Picture]:
    skipped: list[Skipped] = []
    items = expand(flat([crops]), skipped, check_picture)
    if skipped:
        raise InputError(f"{skipped[0].source}: {skipped[0].cause}")
    return items
