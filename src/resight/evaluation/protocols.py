"""Splitting a data set into references, probes and a gallery."""

import json
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, combinations, islice, zip_longest
from pathlib import Path

import numpy as np

from resight.arrays import Indices
from resight.errors import InputError, UsageError
from resight.evaluation.layouts import DataSet

People = tuple[set[str], set[str]]
"""A trial's reference people and its test people."""


@dataclass(frozen=True)
class Trial:
    """One split, as indices into the data set's samples. References come in random order."""

    probes: list[int]
    gallery: list[int]
    reference: list[int]
    probe_reference: list[int]

    def unlabelled(self, most: int) -> list[int]:
        """Give at most so many references, from both sides in turn."""
        both = chain.from_iterable(zip_longest(self.reference, self.probe_reference))
        return [i for i in both if i is not None][:most]


def confirmed_pairs(data: DataSet, trial: Trial, count: int) -> Indices:
    """Play an operator: pair pictures of the reference people, a pair of each person in turn.

    A pair spans two cameras, unless the set has only one.
    """
    if count < 0:
        raise UsageError(f"the number of confirmed pairs must be at least 0, not {count}")
    tested = {data.samples[i].person for i in (*trial.probes, *trial.gallery)} | {None}
    one_camera, people = len({sample.camera for sample in data.samples}) == 1, defaultdict(list)
    for i in (*trial.reference, *trial.probe_reference) if count else ():
        if data.samples[i].person not in tested:
            people[data.samples[i].person].append(i)
    each = (
        (
            (a, b)
            for a, b in combinations(own, 2)
            if one_camera or data.samples[a].camera != data.samples[b].camera
        )
        for own in people.values()
    )
    pairs = list(islice(filter(None, chain.from_iterable(zip_longest(*each))), count))
    if len(pairs) < count:
        raise UsageError(
            f"the training half has only {len(pairs):,} pairs to confirm, not {count:,}"
        )
    return np.array(pairs, np.int64).reshape(-1, 2)


def plan(
    data: DataSet, trials: int | None, splits: Path | None, seed: int, probe: str | None
) -> tuple[str, list[Trial]]:
    """Name the protocol, and draw its trials. Trial k is the same however many are drawn."""
    if trials is not None and trials < 1:
        raise UsageError(f"trials must be at least 1, not {trials}")
    if seed < 0:
        raise UsageError(f"the seed must be at least 0, not {seed}")
    if data.parts:
        if splits or probe:
            raise UsageError(f"the {data.layout} layout fixes its split and its queries")
        return "fixed split", [_fixed(data.parts, _random(seed, k)) for k in range(trials or 1)]

    cameras = sorted({sample.camera for sample in data.samples})
    if probe is not None and (probe not in cameras or len(cameras) < 2):
        raise UsageError(
            f"the probe must be one of two or more cameras; this set has {', '.join(cameras)}"
        )
    probe = probe or data.probe or (cameras[0] if len(cameras) == 2 else None)
    people = sorted({str(sample.person) for sample in data.samples})
    if splits:
        name, divisions = f"splits of {splits.name}", _read_splits(splits, set(people))
        if trials and trials > len(divisions):
            raise UsageError(f"{splits} has {len(divisions)} trials, not {trials}")
        divisions = divisions[:trials]
    else:
        name, divisions = (
            "random halves",
            [_halves(people, _random(seed, k)) for k in range(trials or 10)],
        )
    name += f", {probe} as probe" if probe else ""
    return name, [
        _trial(data, division, probe, _random(seed, k)) for k, division in enumerate(divisions)
    ]


def _random(seed: int, trial: int) -> np.random.Generator:
    return np.random.default_rng([seed, trial])


def _fixed(parts: list[str], random: np.random.Generator) -> Trial:
    train, query, gallery = (
        [i for i, p in enumerate(parts) if p == part] for part in ("train", "query", "gallery")
    )
    return Trial(query, gallery, random.permutation(train or gallery).tolist(), [])


def _halves(people: list[str], random: np.random.Generator) -> People:
    if len(people) < 2:
        raise InputError("an evaluation needs at least two people")
    order = [people[i] for i in random.permutation(len(people))]
    tested = max(2, (len(people) + 1) // 2)
    return set(order[tested:]), set(order[:tested])


def _trial(data: DataSet, people: People, probe: str | None, random: np.random.Generator) -> Trial:
    known, tested = ([i for i, s in enumerate(data.samples) if s.person in side] for side in people)
    known = random.permutation(known).tolist()
    if probe:
        mine = {i for i, sample in enumerate(data.samples) if sample.camera == probe}
        probes, gallery = [i for i in tested if i in mine], [i for i in tested if i not in mine]
        reference, probe_reference = (
            [i for i in known if i not in mine],
            [i for i in known if i in mine],
        )
    else:
        shots = defaultdict(list)
        for i in tested:
            shots[data.samples[i].person, data.samples[i].camera].append(i)
        probes, gallery = [int(random.choice(group)) for group in shots.values()], tested
        reference, probe_reference = known, []
    # With nobody to spare, the gallery is its own reference, as it is in a search.
    return Trial(
        probes, gallery, reference or random.permutation(gallery).tolist(), probe_reference
    )


def _read_splits(path: Path, people: set[str]) -> list[People]:
    form = 'a list of trials, each {"reference": [ids], "test": [ids]}'
    try:
        trials = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path}: not JSON: {error}") from error
    if not (isinstance(trials, list) and trials):
        raise InputError(f"{path}: the splits must be {form}")
    by_number = {int(person): person for person in sorted(people) if person.isdecimal()}
    divisions = []
    for number, trial in enumerate(trials, 1):
        sides = [
            trial.get(side) if isinstance(trial, dict) else None for side in ("reference", "test")
        ]
        if not all(isinstance(side, list) for side in sides):
            raise InputError(f"{path}: trial {number} does not fit; the splits must be {form}")
        reference, test = (
            {by_number.get(p, str(p)) if isinstance(p, int) else str(p) for p in side or ()}
            for side in sides
        )
        if strangers := sorted((reference | test) - people):
            raise InputError(
                f"{path}: trial {number} names {strangers[0]!r}, who is not in the data set"
            )
        if both := sorted(reference & test):
            raise InputError(f"{path}: trial {number} has {both[0]!r} as both reference and test")
        divisions.append((reference, test))
    return divisions
