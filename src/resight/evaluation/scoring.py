"""Scoring one trial with the ranker that ``find`` uses. No person's label comes in here."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from resight.appearance import colour
from resight.appearance.adaptation import SAMPLE, People
from resight.appearance.lens import Pool, Sample
from resight.appearance.ranker import Ranker, Shot, lacks_colour
from resight.appearance.recogniser import Query, Recogniser
from resight.appearance.shortlist import signature, standing
from resight.arrays import Floats, Grey, Indices, Picture, Records
from resight.evaluation.protocols import Trial
from resight.parallel import each
from resight.salience.features import Features
from resight.salience.methods import METHODS
from resight.salience.settings import Settings
from resight.shape.matching import shape_scores

_BATCH = 1024  # Candidates encoded at once


def score(
    method: str,
    mask: str | None,
    features: Features,
    pictures: Mapping[int, Picture],
    covers: Mapping[int, Grey],
    cameras: Sequence[str],
    trial: Trial,
    shortlist: int,
) -> tuple[Floats, float]:
    """Give a trial's probes x gallery scores, and the seconds spent on salience."""
    limit = features.settings.references
    sides = trial.reference[:limit], trial.probe_reference[:limit]
    tints = defaultdict(list)
    if METHODS[method].adaptive:
        for i in (*sides[0], *sides[1]):
            tints[cameras[i]].append(colour.tint(pictures[i]))
    casts = {camera: colour.cast(np.stack(found)) for camera, found in tints.items()}

    def shots(members: Sequence[int]) -> list[Shot]:
        return [Shot(pictures[i], casts.get(cameras[i]), covers.get(i)) for i in members]

    # A query photo's camera is unknown.
    photos = [Shot(pictures[i], None, covers.get(i)) for i in trial.probes]
    ranker = Ranker(
        method, mask, features, shots(sides[0]), shots(sides[1]), grey=lacks_colour(photos)
    )
    probes = ranker.probes(photos)
    batches = (shots(trial.gallery[i : i + _BATCH]) for i in range(0, len(trial.gallery), _BATCH))
    matrix = np.hstack([ranker.scores(probes, ranker.candidates(batch)) for batch in batches])
    if 0 < shortlist < len(trial.gallery):
        signatures = np.stack(each(signature, (pictures[i] for i in trial.gallery)))
        for row, photo in zip(matrix, photos, strict=True):
            # Equal signatures stay equal, so that the order of the files decides nothing.
            shares = standing([photo.pixels], signatures)
            rest = shares > np.sort(shares)[shortlist - 1]
            row[rest] = row.min() - 1 - shares[rest] * len(row)
    return matrix, ranker.matcher.salience_seconds


def score_learned(
    people: People,
    details: Records,
    trial: Trial,
    confirmed: Indices,
    shortlist: int,
    settings: Settings,
    *,
    own: bool,
) -> tuple[Floats, Floats, float]:
    """Give a trial's scores, its first matches' probabilities, and the seconds spent on salience.

    It adapts to the reference half alone, of which ``confirmed`` pairs are known to match.
    """
    drawn = list(dict.fromkeys([*trial.unlabelled(SAMPLE), *confirmed.ravel().tolist()]))
    places = {number: place for place, number in enumerate(drawn)}
    same = np.array([places[number] for number in confirmed.ravel().tolist()], np.int64).reshape(
        -1, 2
    )
    known, gallery = np.array(drawn), np.array(trial.gallery)
    sample = Sample(people[known], lambda some: details[known[some]], same)
    recogniser = Recogniser(sample, lambda some: details[gallery[some]], settings, own=own)
    pool = Pool(people[gallery])
    matrix = np.empty((len(trial.probes), len(gallery)), np.float32)
    firsts = np.empty(len(matrix), np.float32)
    for row, i in enumerate(trial.probes):
        photo = replace(people[i : i + 1], cameras=np.array([""]))  # Its camera is unknown.
        ranked = recogniser.rank(Query(photo, details[i : i + 1]), pool, shortlist)
        matrix[row, ranked.order], firsts[row] = ranked.scores, ranked.probabilities[0]
    return matrix, firsts, recogniser.matcher.salience_seconds


def score_shapes(
    queries: Mapping[int, Floats], outlines: Mapping[int, Floats], trial: Trial, shortlist: int
) -> Floats:
    """Give a trial's probes x gallery scores by shape context."""
    gallery = np.stack([outlines[i] for i in trial.gallery])
    return np.stack([shape_scores([queries[i]], gallery, shortlist) for i in trial.probes])
