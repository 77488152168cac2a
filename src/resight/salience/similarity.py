"""The similarity of two pictures (Eq. 16)."""

import numpy as np

from resight.arrays import Flags, Floats, Positions
from resight.salience.correspondence import Patches, adjacency_search, patch_similarity
from resight.salience.settings import Settings
from resight.salience.simd import at, kernel


def match_terms(
    probes: Patches,
    mine: Floats,
    others: Patches,
    theirs: Floats,
    settings: Settings,
    keep: Flags | None = None,
) -> tuple[Floats, Positions]:
    """Match patches that have these saliences, and give Eq. 16's terms and the matches' places.

    Both are others x kept patches x probes.
    """
    found = adjacency_search(probes, others, settings.slack, keep)
    similarity = patch_similarity(found.squared_distance, settings.sigma)
    mine = mine if keep is None else mine[:, keep.ravel()]
    return patch_scores(similarity, found.position, mine, theirs, settings.epsilon), found.position


def patch_scores(
    similarity: Floats,
    position: Positions,
    probe_salience: Floats,
    other_salience: Floats,
    epsilon: float,
) -> Floats:
    """Give each term of Eq. 16; the pictures' similarity is their sum over the patches.

    Args:
        similarity: others x patches x probes: Eq. 15 for each probe patch and its match.
        position: the same shape: where each match lies in its picture.
        probe_salience: probes x patches.
        other_salience: others x all positions.
        epsilon: the smaller it is, the more a difference in salience costs.

    Returns:
        others x patches x probes.
    """
    others, patches, probes = similarity.shape
    shapes = position.shape, probe_salience.shape, len(other_salience)
    if shapes != (similarity.shape, (probes, patches), others):
        raise ValueError("the salience maps do not fit the matches")
    terms = np.empty((others, patches * probes), np.float32)
    _terms(
        similarity.reshape(terms.shape),
        position.reshape(terms.shape),
        probe_salience.T.ravel(),
        np.ascontiguousarray(other_salience),
        np.float32(epsilon),
        terms,
    )
    return terms.reshape(similarity.shape)


@kernel
def _terms(
    similarity: Floats,
    position: Positions,
    mine: Floats,
    theirs: Floats,
    epsilon: np.float32,
    out: Floats,
) -> None:
    for other in range(len(out)):
        for i in range(len(mine)):
            out[other, i] = at(theirs, other * theirs.shape[1] + position[other, i])
        for i in range(len(mine)):
            a, b = mine[i], out[other, i]
            out[other, i] = a * similarity[other, i] * b / (epsilon + abs(a - b))
