"""Scoring one trial with the ranker that ``find`` uses. No person's label comes in here."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from resight.appearance import colour
from resight.appearance.ranker import Ranker, Shot, lacks_colour
from resight.appearance.shortlist import signature, standing
from resight.arrays import Floats, Grey, Picture
from resight.evaluation.protocols import Trial
from resight.measuring import describe, describe_queries
from resight.parallel import each
from resight.salience.features import Features
from resight.salience.methods import choose
from resight.shape.matching import shape_scores

_BATCH = 1024  # Candidates encoded at once


def score(
    method: str,
    mask: str | None,
    features: Features,
    pictures: Mapping[int, Picture],
    cameras: Sequence[str],
    trial: Trial,
    shortlist: int,
) -> tuple[Floats, float]:
    """Give a trial's probes x gallery scores, and the seconds spent on salience."""
    limit = features.settings.references
    sides = trial.reference[:limit], trial.probe_reference[:limit]
    tints = defaultdict(list)
    if choose(method, mask)[0].adaptive:
        for i in (*sides[0], *sides[1]):
            tints[cameras[i]].append(colour.tint(pictures[i]))
    casts = {camera: colour.cast(np.stack(found)) for camera, found in tints.items()}

    def shots(members: Sequence[int]) -> list[Shot]:
        return [Shot(pictures[i], casts.get(cameras[i])) for i in members]

    photos = [Shot(pictures[i]) for i in trial.probes]  # A query photo's camera is unknown.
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


def score_shapes(covers: Mapping[int, Grey], trial: Trial, shortlist: int) -> Floats:
    """Give a trial's probes x gallery scores by shape context."""
    _, queries = describe_queries([covers[i] for i in trial.probes])
    _, gallery = describe([covers[i] for i in trial.gallery])
    return np.stack([shape_scores([query], gallery, shortlist) for query in queries])
