"""The paper's regression study (its section 5.1): six kinds of SVR, on five traits."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.model_selection import GroupKFold, KFold, LeaveOneGroupOut, StratifiedKFold
from sklearn.svm import SVR

from resight.arrays import Floats, Indices
from resight.parallel import stream
from resight.records import Progress
from resight.shape import svr
from resight.shape.context import POINTS, upper_torso
from resight.shape.silhouette import find_silhouette
from resight.shape.traits import PAPER_TRAITS

Doubles = NDArray[np.float64]

POWERS = np.arange(-15, 16, 2)
"""The grid, for the base 2 logarithms of both C and gamma."""

_TEST_AVATARS = 2
_EPSILON = 0.01
_TOLERANCE = 0.003  # Of a trait's range. LIBSVM's own, a fixed 0.001, takes far longer.


@dataclass(frozen=True)
class Experiment:
    """A row of Table 2. With no ``scheme`` of cross-validation, it keeps LIBSVM's defaults."""

    number: int
    kernel: str
    scheme: str | None = None
    folds: int = 0


EXPERIMENTS = tuple(
    Experiment(number, kernel, scheme, folds)
    for number, (kernel, scheme) in enumerate(
        product(("linear", "RBF"), (None, "stratified", "K-fold")), 1
    )
    for folds in ((2, 4) if scheme else (0,))
)
BEST = Experiment(5, "RBF", "stratified", 2)
"""The one that the paper chose, for Table 3 and Fig. 5."""


@dataclass(frozen=True)
class Data:
    """Each silhouette's descriptor, avatar, base body, and five percentages."""

    descriptors: Floats
    avatars: Indices
    bases: Indices
    targets: Doubles


@dataclass(frozen=True)
class Fit:
    """One run of one experiment on one trait. ``grid`` is C x gamma of cross-validated MSE."""

    train: float
    test: float
    cost: float
    gamma: float | None
    grid: Doubles


@dataclass(frozen=True)
class Study:
    """Everything measured.

    Attributes:
        fits: each trait and experiment's runs.
        ranges: each trait's range, by which Eq. 8 divides.
        held_out: each trait's NRMSE over all images, when "avatars" or whole "bases" are unseen.
    """

    fits: dict[tuple[str, Experiment], list[Fit]]
    ranges: dict[str, float]
    held_out: dict[str, dict[str, float]]

    def nrmse(self, trait: str, experiment: Experiment) -> float:
        """Eq. 8, over the test images of all runs."""
        error = np.mean([fit.test for fit in self.fits[trait, experiment]])
        return float(np.sqrt(error) / self.ranges[trait])


def paper_data(seed: int) -> Data:
    """Render and describe the paper's 216 silhouettes."""
    from resight.avatars.shots import VARIATIONS, paper_set, percentages

    shots = list(paper_set(seed))
    outlines = np.stack([upper_torso(find_silhouette(shot.mask).cover) for shot in shots])
    avatars = np.array([shot.avatar for shot in shots])
    targets = np.array([percentages(shot.avatar) for shot in shots], np.float64)
    # Counts, as in the paper: LIBSVM's default C and gamma depend on the scale.
    return Data(
        svr.descriptors(outlines) * (POINTS - 1), avatars, avatars // len(VARIATIONS), targets
    )


def run_study(data: Data, runs: int, seed: int, progress: Progress | None) -> Study:
    """Run every experiment on random pairs of test avatars, and then hold out every avatar."""
    random, kernels = np.random.default_rng(seed), _Kernels(data.descriptors)
    targets = dict(zip(PAPER_TRAITS, data.targets.T, strict=True))
    tested = [
        np.isin(data.avatars, random.choice(np.unique(data.avatars), _TEST_AVATARS, replace=False))
        for _ in range(runs)
    ]
    jobs = list(product(PAPER_TRAITS, EXPERIMENTS, tested))
    fits: dict[tuple[str, Experiment], list[Fit]] = {}
    results = stream(lambda job: _run(kernels, targets[job[0]], job[1], job[2]), jobs)
    for done, ((trait, experiment, _), fit) in enumerate(zip(jobs, results, strict=True), 1):
        fits.setdefault((trait, experiment), []).append(fit)
        if progress:
            progress(done, len(jobs))
    return Study(fits, {t: float(np.ptp(y)) for t, y in targets.items()}, held_out(data))


def held_out(data: Data) -> dict[str, dict[str, float]]:
    """Predict every image with an RBF regressor that never saw its avatar, or its base body.

    C and gamma are chosen afresh for each part, by four folds of whole groups of the rest.
    """
    kernels = _Kernels(data.descriptors)

    def nrmse(job: tuple[Doubles, Indices]) -> float:
        y, groups = job
        # Eighteen parts of three avatars each, or one part for each base body.
        parts = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % 18
        squares = 0.0
        for train, test in LeaveOneGroupOut().split(y, groups=parts):
            folds = [
                (train[a], train[b]) for a, b in GroupKFold(4).split(train, groups=groups[train])
            ]
            _, cost, gamma = _search(kernels, y, "RBF", folds)
            squares += len(test) * _errors(kernels(gamma), y, train, test, [cost])[0]
        return float(np.sqrt(squares / len(y)) / np.ptp(y))

    errors = stream(nrmse, product(data.targets.T, (data.avatars, data.bases)))
    return {trait: {"avatars": next(errors), "bases": next(errors)} for trait in PAPER_TRAITS}


class _Kernels:
    """Eq. 6 and 7 for all pairs of images, from which every fit takes its part."""

    def __init__(self, descriptors: Floats) -> None:
        self.length = descriptors.shape[1]
        # Centring leaves a linear SVR's predictions as they are, and keeps their precision.
        centred = descriptors - descriptors.mean(axis=0)
        self._products = np.float64(centred @ centred.T)
        self._distances = np.float64(svr.squared_distances(centred, centred))

    def __call__(self, gamma: float | None) -> Doubles:
        return np.asarray(self._products if gamma is None else np.exp(-gamma * self._distances))


def _run(kernels: _Kernels, y: Doubles, experiment: Experiment, tested: NDArray[np.bool_]) -> Fit:
    train, test = np.flatnonzero(~tested), np.flatnonzero(tested)
    if experiment.scheme is None:
        gamma = 1 / kernels.length if experiment.kernel == "RBF" else None
        (seen,), (unseen,) = (
            _errors(kernels(gamma), y, train, rows, [1], default=True) for rows in (train, test)
        )
        return Fit(seen, unseen, 1, gamma, np.empty(0))
    scheme = StratifiedKFold if experiment.scheme == "stratified" else KFold
    splits = scheme(experiment.folds, shuffle=True, random_state=int(test.sum())).split(
        train, y[train].astype(int)
    )
    grid, cost, gamma = _search(
        kernels, y, experiment.kernel, [(train[a], train[b]) for a, b in splits]
    )
    (unseen,) = _errors(kernels(gamma), y, train, test, [cost])
    return Fit(float(grid.min()), unseen, cost, gamma, grid)


def _search(
    kernels: _Kernels, y: Doubles, kernel: str, folds: list[tuple[Indices, Indices]]
) -> tuple[Doubles, float, float | None]:
    """Give the grid of mean errors over the folds, and the C and gamma of its least."""
    costs = (2.0**POWERS).tolist()
    gammas = costs if kernel == "RBF" else [None]
    errors = [[_errors(k, y, *fold, costs) for fold in folds] for k in map(kernels, gammas)]
    grid = np.mean(errors, axis=1).T
    row, column = np.unravel_index(grid.argmin(), grid.shape)
    return grid, costs[row], gammas[column]


def _errors(
    kernel: Doubles,
    y: Doubles,
    train: Indices,
    test: Indices,
    costs: list[float],
    *,
    default: bool = False,
) -> list[float]:
    """Fit an SVR for each of some rising costs, and give its mean squared error on ``test``."""
    within, across = (kernel[np.ix_(rows, train)] for rows in (train, test))
    options = {} if default else {"epsilon": _EPSILON, "tol": _TOLERANCE * np.ptp(y)}
    errors = []
    for cost in costs:
        with config_context(assume_finite=True, skip_parameter_validation=True):
            model = SVR(kernel="precomputed", C=cost, **options)
            duals = model.fit(within, y[train]).dual_coef_[0]
        predicted = across[:, model.support_] @ duals + model.intercept_
        errors.append(float(np.square(predicted - y[test]).mean()))
        if (abs(duals) < cost).all():  # No bound is reached, so a higher one changes nothing.
            break
    return errors + errors[-1:] * (len(costs) - len(errors))
