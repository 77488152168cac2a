import numpy as np
import pytest

from resight import Term
from resight.description.ranking import Ranking, by_size
from resight.shape.estimates import Estimates

AVATARS = np.linspace(0, 1, 101)[:, None].repeat(10, axis=1)


def ranked(terms, logs, spreads=0.1):
    logs = np.array(logs, float)[:, None].repeat(10, axis=1)
    spreads = np.broadcast_to(np.reshape(spreads, (-1, 1)), logs.shape)
    estimates = Estimates(logs, spreads, 4 * np.isnan(logs), spreads > 0.15)
    return Ranking([by_size(term, estimates, estimates, AVATARS) for term in terms])


@pytest.mark.parametrize(
    ("term", "fitting"),
    [
        (Term("neck", "small"), range(25)),
        (Term("neck", "medium"), range(25, 75)),
        (Term("neck", "large"), range(75, 100)),
        (Term("neck", "very large"), range(90, 100)),
        (Term("neck", "slightly small"), range(40)),
        (Term("neck", "small", negated=True), range(25, 100)),
        (Term("neck", ("small", "medium")), range(75)),
    ],
)
def test_sizes_are_the_gallerys_quantiles_and_those_who_fit_come_first(term, fitting):
    ranking = ranked([term], np.arange(100) ** 2 / 1000, np.arange(100) % 7 + 0.1)
    (standing,) = ranking.standings
    assert np.flatnonzero(standing.fits == 0).tolist() == list(fitting)
    assert set(np.argsort(-ranking.scores)[: len(fitting)]) == set(fitting)
    np.testing.assert_allclose(standing.percentiles, np.arange(100) + 0.5)
    assert not standing.borrowed


def test_uncertainty_lowers_a_fit_and_raises_a_miss():
    scores = ranked([Term("neck", "large")], [0.85, 0.85, 0.65, 0.65], [0.1, 0.2, 0.1, 0.2]).scores
    np.testing.assert_allclose(scores, [1.8413, 1.6915, 0.1587, 0.3085], atol=1e-4)


def test_what_is_not_measurable_is_neither_a_fit_nor_ruled_out():
    ranking = ranked([Term("neck", "large")], [0.9, 0.74, np.nan, 0.1])
    assert [ranking.explain(i)[0] for i in range(4)] == [
        "fit",
        "near miss",
        "not measurable",
        "miss",
    ]
    assert ranking.scores[2] == 0.25
    assert (np.diff(ranking.scores) < 0).all()
    (term,) = ranking.explain(2)[1]
    assert (term.value, term.percentile, term.reason) == (None, None, "cut off")
    assert ranking.standings[0].borrowed


def test_a_fit_needs_every_term():
    ranking = ranked([Term("neck", "slightly large"), Term("arms", "very large")], [0.95, 0.8, 0.3])
    assert [ranking.explain(i)[0] for i in range(3)] == ["fit", "near miss", "miss"]


def test_equal_people_are_all_medium():
    assert not ranked([Term("neck", "medium")], [0.9] * 30).standings[0].fits.any()
