"""One-class SVM salience (Zhao, Ouyang and Wang, CVPR 2013).

Every patch needs an SVM of its own: 190,000 in one VIPeR trial. The patches of a grid row draw
their matches from the same reference patches, so they share one kernel matrix, and a compiled
solver does the rest. The tests check it against scikit-learn's.
"""

import numpy as np

from resight.arrays import Floats, Indices
from resight.parallel import stream
from resight.salience.correspondence import Correspondence, Patches
from resight.salience.settings import Settings
from resight.salience.simd import at, kernel

_TOLERANCE = 1e-3  # LIBSVM's stopping rule
_MOST_STEPS = 10_000


def ocsvm_salience(found: Correspondence, reference: Patches, settings: Settings) -> Floats:
    """Give each patch's distance to the match that a one-class SVM of its matches scores highest.

    Args:
        found: every patch's match in each reference picture.
        reference: those pictures' patches.
        settings: gives the search's slack, nu and gamma.

    Returns:
        pictures x patches.
    """
    references, rows, columns, depth = reference.values.shape
    pictures = found.position.shape[2]

    def solve_row(row: int) -> Floats:
        first, stop = max(row - settings.slack, 0), row + settings.slack + 1
        values = reference.values[:, first:stop].reshape(-1, depth).astype(np.float32)
        energy = reference.energy[:, first:stop].reshape(-1).astype(np.float32)
        squared = energy[:, None] + energy - 2 * (values @ values.T)
        gram = np.exp(squared * np.float32(-settings.gamma * reference.unit**2))
        np.fill_diagonal(gram, 1)
        patches = slice(row * columns, (row + 1) * columns)
        members = found.position[:, patches].reshape(references, -1).T - first * columns
        members = np.ascontiguousarray(members + np.arange(references) * (len(gram) // references))
        chosen = np.empty(len(members), np.int64)
        alpha, score = np.empty((2, references), np.float32)
        _most_central(gram, members, np.float32(settings.nu * references), alpha, score, chosen)
        distances = found.squared_distance[:, patches].reshape(references, -1)
        return np.asarray(np.sqrt(distances[chosen, np.arange(len(chosen))]))

    return np.concatenate(list(stream(solve_row, range(rows)))).reshape(-1, pictures).T.copy()


@kernel
def _most_central(
    gram: Floats, members: Indices, mass: np.float32, alpha: Floats, score: Floats, chosen: Indices
) -> None:
    """Minimise a.K.a, with 0 <= a <= 1 and sum(a) = mass, for each set of members.

    Each step moves weight from the highest-scoring member that has some to the lowest-scoring
    one that has room. ``score`` is K.a: the decision function, but for a constant.
    """
    problems, count = members.shape
    one, size = np.float32(1), len(gram)
    for problem in range(problems):
        base = problem * count
        # The solution puts its weight on the outermost members, so start there.
        for i in range(count):
            alpha[i] = score[i] = 0
        for i in range(0, count, 4):
            line = at(members, base + i) * size
            for j in range(count):
                score[j] += at(gram, line + at(members, base + j))
        for i in range(count):
            rank = 0
            for j in range(count):
                rank += (score[j] < score[i]) | ((score[j] == score[i]) & (j < i))
            alpha[i] = min(max(mass - np.float32(rank), np.float32(0)), one)
        for i in range(count):
            score[i] = 0
        for i in range(count):
            if alpha[i] > 0:
                line = at(members, base + i) * size
                for j in range(count):
                    score[j] += alpha[i] * at(gram, line + at(members, base + j))
        for _ in range(_MOST_STEPS):
            giver = taker = 0
            high, low = np.float32(-np.inf), np.float32(np.inf)
            for i in range(count):
                if alpha[i] > 0 and score[i] > high:
                    giver, high = i, score[i]
                if alpha[i] < 1 and score[i] < low:
                    taker, low = i, score[i]
            if high - low < _TOLERANCE:
                break
            gives, takes = at(members, base + giver) * size, at(members, base + taker) * size
            bend = np.float32(2) * (one - at(gram, gives + at(members, base + taker)))
            step = min((high - low) / max(bend, np.float32(1e-6)), alpha[giver], one - alpha[taker])
            alpha[giver] -= step
            alpha[taker] += step
            for j in range(count):
                member = at(members, base + j)
                score[j] += step * (at(gram, takes + member) - at(gram, gives + member))
        best = 0
        for i in range(count):
            if score[i] > score[best]:
                best = i
        chosen[problem] = best
