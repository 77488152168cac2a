import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from resight.evaluation.metrics import accuracy, calibration_error


def measure(scores, same, ignored=None):
    same = np.array(same, bool)
    return accuracy(np.array(scores, float), same, np.array(ignored or same * 0, bool), 5)


def test_known_figures_and_a_curve_that_saturates():
    found = measure([[3, 2, 1], [3, 2, 1]], [[1, 0, 1], [0, 1, 0]])
    assert found.cmc.tolist() == [50, 100, 100, 100, 100]
    assert found.map == pytest.approx(100 * ((1 + 2 / 3) / 2 + 1 / 2) / 2)


def test_ties_never_favour_the_true_match():
    assert measure([[1, 1, 1]] * 3, np.eye(3)).cmc.tolist() == [0, 0, 100, 100, 100]


def test_ignored_pairs_and_queries_with_no_match_are_left_out():
    found = measure([[3, 2, 1]] * 3, [[1, 0, 1], [1, 0, 0], [0, 0, 0]], [[1, 0, 0]] * 3)
    assert (found.queries, found.cmc[0], found.map) == (1, 0, 50)


@given(st.integers(0, 999), st.integers(1, 40))
def test_average_precision_equals_scikit_learns(seed, size):
    random = np.random.default_rng(seed)
    scores, same = random.random(size), random.random(size) < 0.3
    same[0] = True
    assert measure([scores], [same]).map == pytest.approx(
        100 * average_precision_score(same, scores)
    )


def test_the_calibration_error_is_the_mean_gap_within_bins():
    outcomes = np.array([(0.25, 1), (0.25, 0), (0.25, 0), (0.25, 0), (1.0, 0)])
    assert calibration_error(outcomes) == pytest.approx(0.2)
