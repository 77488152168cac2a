import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVR

from resight.shape import svr
from resight.shape.context import matching_costs, shape_context, upper_torso
from resight.shape.matching import shape_scores
from resight.shape.profile import row_profile
from resight.shape.silhouette import find_silhouette


def literal_context(points):
    pairs = list(itertools.permutations(range(40), 2))
    mean = np.mean([math.dist(points[i], points[j]) for i, j in pairs])
    bins = np.zeros((40, 5, 12))
    middles = np.log([radius / math.sqrt(2) for radius in (1 / 8, 1 / 4, 1 / 2, 1, 2)])
    for i, j in pairs:
        x, y = points[j] - points[i]
        ring = np.interp(math.log(math.hypot(x, y) / mean), middles, range(5))
        sector = (math.degrees(math.atan2(y, x)) + 180) / 30
        for r, s in itertools.product(
            (int(ring), int(ring) + 1), (math.floor(sector), math.floor(sector) + 1)
        ):
            bins[i, min(r, 4), s % 12] += (1 - abs(ring - r)) * (1 - abs(sector - s))
    return bins.reshape(40, 60) / 39


def outline(seed):
    return np.random.default_rng(seed).normal(size=(40, 2)).astype(np.float32)


@given(st.integers(0, 999))
def test_shape_context_follows_its_definition_at_any_place_and_size(seed):
    points = outline(seed)
    found = shape_context(np.stack([points, 3 * points + 5]))
    assert found.shape == (2, 40, 60)
    np.testing.assert_allclose(found, [literal_context(points)] * 2, atol=1e-5)


def test_points_are_paired_at_the_least_chi_squared_cost():
    a, b = shape_context(np.stack([outline(0), outline(1)]))[:, :6]
    costs = [
        [sum((x - y) ** 2 / (x + y) for x, y in zip(p, q, strict=True) if x + y) / 2 for q in b]
        for p in a
    ]
    least = min(
        sum(costs[i][j] for i, j in enumerate(order)) for order in itertools.permutations(range(6))
    )
    assert matching_costs(a, b).sum() == pytest.approx(least, rel=1e-5)
    assert matching_costs(a, a[::-1]).max() < 1e-6


def test_the_walk_goes_from_the_cut_over_the_top_in_equal_steps():
    # The upper torso of this block is a square, so 13 steps go along each of its three sides.
    points = upper_torso(np.pad(np.full((200, 60), 255, np.uint8), ((0, 0), (9, 9))))
    np.testing.assert_allclose(
        points[[0, 13, 26, 39]] - points[0], [(0, 0), (0, -1), (1, -1), (1, 0)], atol=0.03
    )
    np.testing.assert_allclose(np.hypot(*np.diff(points, axis=0).T), 1 / 13, atol=0.006)


def test_the_upper_torso_is_found_in_a_mirrored_or_cut_off_figure(walkers):
    cover = find_silhouette(walkers[0][0]).cover
    whole = upper_torso(cover)
    np.testing.assert_allclose(upper_torso(cover[:, ::-1]), whole, atol=0.01)
    np.testing.assert_allclose(upper_torso(cover[:128], shown=0.5), whole, atol=1e-4)


def test_the_shortlist_keeps_the_best_scores_and_puts_the_rest_below():
    others = np.stack([outline(0) + 0.02 * i * outline(i) for i in range(1, 21)])
    every, some = (shape_scores([outline(0)[None]], others, size) for size in (0, 5))
    assert every.min() > 0
    assert np.count_nonzero(some > 0) == 5
    np.testing.assert_allclose(some[:4], every[:4], rtol=1e-6)


def test_prediction_is_that_of_scikit_learn():
    outlines = np.stack([outline(i) for i in range(30)])
    x = svr.descriptors(outlines)
    model = SVR(gamma=0.3).fit(x[:20], np.arange(20))
    found = svr.predict(outlines[20:], x[model.support_], 0.3, model.dual_coef_.T, model.intercept_)
    np.testing.assert_allclose(found[:, 0], model.predict(x[20:]), rtol=1e-4)


def test_a_row_profile_tells_trunk_from_arms_and_finds_the_inside_leg():
    cover = np.zeros((256, 100), np.uint8)
    cover[:128, 30:70] = cover[:128, :10] = cover[:128, 90:] = 255
    cover[128:, 30:45] = cover[128:, 55:70] = 255
    pixels = row_profile(cover) * 128
    np.testing.assert_allclose(pixels[:, :, 10], [[20, 0, 50, 30]] * 2, atol=0.01)
    np.testing.assert_allclose(pixels[:, :, 100], [[0, 5, 20, 15]] * 2, atol=0.01)
