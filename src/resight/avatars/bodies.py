"""Bodies with chosen proportions: one trait changed, or drawn from the general public."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from resight.arrays import Floats
from resight.avatars.ansur import proportions
from resight.avatars.mannequin import CONTROLS, base_shape, mannequin
from resight.avatars.tape import MEASURES, measure_mesh
from resight.shape.traits import TRAITS

Doubles = NDArray[np.float64]

GIRTHS = ("chest", "waist", "hips")

# The mesh's landmarks for these are not ANSUR's, so only their spread carries over.
_OWN_MEAN = np.isin(
    MEASURES, ("neck", "head_length", "head_width", "shoulders", "legs", "arms", "chest_breadth")
)
_BODY, _WAIST = MEASURES.index("body"), np.char.startswith(MEASURES, "waist")
_WIDER = 1.2  # The public's spread over the soldiers'
_RARE = 0.1
_MOST = {
    "neck": 0.6,
    "head_length": 0.27,
    "head_width": 0.27,
    "shoulders": 0.15,
    "legs": 0.1,
    "arms": 0.15,
    "chest": 0.22,
    "hips": 0.14,
}
_STRIKING = np.array(
    [
        most * np.isin(MEASURES, (name, f"{name.removesuffix('s')}_breadth"))
        for name, most in _MOST.items()
    ]
)
_TOLERANCE = np.array([0.03 if name == "neck" else 0.01 for name in MEASURES])
_FREEDOM = np.array([1 if name in TRAITS else 0.35 for name in CONTROLS])
_BASES = 24


def vary(shape: Floats, trait: str, ratio: float) -> Floats:
    """Multiply one trait, and hold the others still.

    Weight and girth cannot be parted: the girths follow ``body``, and ``body`` follows a girth.
    """
    following = GIRTHS if trait == "body" else ("body",) if trait in GIRTHS else ()
    held = [i for i, name in enumerate(TRAITS) if name not in following]
    wanted = _logs(shape)
    wanted[TRAITS.index(trait)] += np.log(ratio)
    amounts = np.zeros(len(CONTROLS))
    for _ in range(4):
        slopes = _slopes(shape, amounts, held)[held]
        amounts[held] += np.linalg.solve(slopes, (wanted - _logs(shape, amounts))[held])
    return mannequin().shaped(shape, amounts)


def random_body(random: np.random.Generator) -> Floats:
    """Draw an adult whose proportions follow ANSUR II, widened to the general public."""
    sex = int(random.integers(2))
    bases, mean, slopes = _kind(sex)
    covariance = proportions(sex)[1]
    wanted = random.multivariate_normal(mean, covariance * _WIDER**2)
    # Soldiers are screened for weight. The public has a heavy tail, and more of it on the waist.
    extra = random.exponential(0.22) if random.random() < 0.3 else -0.04
    wanted += min(extra, 0.55) * covariance[_BODY] / covariance[_BODY, _BODY]
    wanted += _WAIST * random.normal(0, 0.025)
    # A witness remarks on the rare people who stand out, so a regressor must have met some.
    wanted += ((random.random(len(_MOST)) < _RARE) * random.uniform(-1, 1, len(_MOST))) @ _STRIKING

    base = bases[random.choice(_BASES, 2)].mean(axis=0)
    # The smallest change to random amounts that meets the measures, by Gauss-Newton steps.
    start = amounts = random.normal(0, _FREEDOM * 0.3)
    spread = slopes * _FREEDOM**2
    gain = np.linalg.solve(spread @ slopes.T + np.diag(_TOLERANCE**2), spread).T
    for _ in range(5):
        missing = wanted - _logs(base, amounts) + slopes @ (amounts - start)
        amounts = 0.3 * amounts + 0.7 * (start + gain @ missing)
    return mannequin().shaped(base, amounts)


@cache
def _kind(sex: int) -> tuple[Floats, Doubles, Doubles]:
    """Give a sex's base bodies, its mean log measures, and how the controls move those."""
    low, high = (0.7, 0.2, 0.35, 0.25, 0.3), (1, 0.8, 0.65, 0.55, 0.7)
    names = "age", "muscle", "weight", "height", "proportions"
    drawn = np.random.default_rng(sex).uniform(low, high, (_BASES, len(names))).tolist()
    bases = np.stack(
        [base_shape(None, gender=sex, **dict(zip(names, row, strict=True))) for row in drawn]
    )
    typical = bases.mean(axis=0)
    mean = np.where(_OWN_MEAN, _logs(typical), proportions(sex)[0])
    return bases, mean, _slopes(typical, np.zeros(len(CONTROLS)), list(range(len(CONTROLS))))


def _logs(shape: Floats, amounts: Doubles | None = None) -> Doubles:
    changed = shape if amounts is None else mannequin().shaped(shape, amounts)
    return np.log(measure_mesh(changed).clip(1e-3).astype(np.float64))


def _slopes(shape: Floats, amounts: Doubles, controls: list[int]) -> Doubles:
    """Give measures x controls: the change in each log measure for one unit of a control."""
    steps = 0.1 * np.eye(len(CONTROLS))[controls]
    return np.array([_logs(shape, amounts + s) - _logs(shape, amounts - s) for s in steps]).T / 0.2
