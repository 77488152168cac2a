import numpy as np
import pytest
from sklearn.svm import OneClassSVM

from resight.salience import outliers, sdalf
from resight.salience.correspondence import Patches, adjacency_search
from resight.salience.dlabsift import dlabsift
from resight.salience.features import Features
from resight.salience.matcher import Matcher
from resight.salience.methods import METHODS
from resight.salience.ocsvm import ocsvm_salience
from resight.salience.settings import Settings
from resight.salience.weighting import weighting_map

import literal
from people import person


def fitted(method, mask="none", count=20, **settings):
    return Matcher(
        METHODS[method], mask, Features(Settings(**settings)), [person(i) for i in range(count)]
    )


@pytest.mark.parametrize(
    ("method", "mask", "changes"),
    [
        ("ddsal", "none", {}),
        (
            "pridd",
            "body",
            {
                "slack": 1,
                "alpha": 0.6,
                "beta": 0.3,
                "mu": 0.5,
                "density_sigma": 0.7,
                "sigma": 2,
                "epsilon": 0.2,
            },
        ),
        ("heapri", "none", {}),
        ("patmatch", "body", {}),
    ],
)
def test_scores_equal_the_literal_algorithm(method, mask, changes):
    s = Settings(height=34, width=22, step=6, dimensions=0, references=12, **changes)
    like_gallery, like_probes = (
        [person(i, 1) for i in range(12)],
        [person(i, 2) for i in range(12, 24)],
    )
    probes, gallery = [person(30), person(31)], [person(30, 1), person(33), person(35)]
    matcher = Matcher(METHODS[method], mask, Features(s), like_gallery, like_probes)

    def neighbours(pictures, references):
        described = [dlabsift(r, s) for r in references]
        return [literal.neighbours(dlabsift(p, s), described, s.slack) for p in pictures]

    def distance(found):
        if method == "heapri":
            return {place: distances[5] for place, distances in found.items()}
        return literal.distance_salience(found, s)

    among_references = neighbours(like_probes, like_gallery) + neighbours(like_gallery, like_probes)
    seen = [value for found in among_references for value in distance(found).values()]

    def salience(found):
        scaled = {
            p: np.clip((d - min(seen)) / (max(seen) - min(seen)), 0, 1)
            for p, d in distance(found).items()
        }
        if method == "patmatch":
            return dict.fromkeys(found, 1)
        if method == "heapri":
            return {p: 0.3 + 0.7 * value for p, value in scaled.items()}
        return {
            p: s.alpha * d + (1 - s.alpha) * scaled[p]
            for p, d in literal.density_salience(found, s).items()
        }

    expected = [
        [
            literal.similarity(
                dlabsift(a, s), dlabsift(b, s), salience(of_a), salience(of_b), matcher.keep, s
            )
            for b, of_b in zip(gallery, neighbours(gallery, like_probes), strict=True)
        ]
        for a, of_a in zip(probes, neighbours(probes, like_gallery), strict=True)
    ]
    scores = matcher.scores(matcher.encode_probes(probes), matcher.encode_candidates(gallery))
    np.testing.assert_allclose(scores, expected, rtol=2e-4)


def test_eq_4_to_11_by_hand():
    distances = np.float32([[[0, 1, 2, 3], [2, 4, 8, 10]]])
    assert outliers.distance_salience(distances, 0.5).tolist() == [[1.5, 6]]
    assert outliers.knn_salience(distances, 0.5).tolist() == [[1, 4]]
    threshold = outliers.outlier_threshold(distances, 0.2)
    assert threshold.tolist() == [2]
    factor = outliers.density_factor(distances, threshold)
    assert factor.tolist() == [[0.75, 0.25]]
    np.testing.assert_allclose(
        outliers.density_salience(factor, 0.5), np.exp([[-1.5, -0.5]]), rtol=1e-6
    )


@pytest.mark.parametrize("slack", [0, 1])
def test_the_svm_picks_what_scikit_learn_scores_highest(slack):
    s = Settings(slack=slack)
    values = np.random.default_rng(0).normal(0, 0.6, (43, 3, 4, 16)).astype(np.float32)
    probes, reference = Patches.exact(values[:3]), Patches.exact(values[3:])
    tuned = ocsvm_salience(adjacency_search(probes, reference, slack), reference, s).reshape(
        3, 3, 4
    )
    for picture, m, n in np.ndindex(3, 3, 4):
        found = [literal.best_match(values[picture, m, n], m, other, slack) for other in values[3:]]
        matches = [other[place] for other, (_, place) in zip(values[3:], found, strict=True)]
        scores = (
            OneClassSVM(nu=s.nu, gamma=s.gamma, tol=1e-6).fit(matches).decision_function(matches)
        )
        highest = [found[i][0] for i in np.flatnonzero(scores > scores.max() - 5e-3)]
        assert any(tuned[picture, m, n] == pytest.approx(d, rel=1e-4) for d in highest)


@pytest.mark.parametrize("method", ["ddsal", "sdc-knn", "sdc-ocsvm"])
def test_a_badge_that_nobody_else_wears_is_the_most_salient_part(method):
    picture = person(2, 1)
    picture[40:52, 18:30] = (0, 255, 255)
    picture[40:52:3, 18:30] = (255, 0, 255)
    salience = fitted(method).encode_probes([picture]).salience.reshape(30, 10)
    assert salience[9:12, 4:6].mean() > np.quantile(salience, 0.85)


def test_colours_that_no_reference_wears_are_told_apart():
    matcher = Matcher(
        METHODS["pridd"], "body", Features(Settings()), [person(i) for i in range(12, 24)]
    )
    probes, candidates = ([person(i, shot) for i in range(12)] for shot in (0, 1))
    scores = matcher.scores(matcher.encode_probes(probes), matcher.encode_candidates(candidates))
    assert scores.argmax(axis=1).tolist() == list(range(12))


def test_the_priors_learn_where_people_stand():
    body, head = fitted("ddsal", "body").keep, fitted("pridd").keep
    assert body.mean() == pytest.approx(0.62)
    assert body[6:28, 4:6].all()
    assert not head[:3, [0, 9]].any()
    assert head[:, 4:6].all()
    assert head[6:].all()
    leaning = [np.roll(person(i), 7, axis=1) for i in range(20)]
    shifted = Matcher(METHODS["ddsal"], "body", Features(Settings()), leaning).keep
    assert np.nonzero(shifted)[1].mean() > np.nonzero(body)[1].mean() + 0.7


@pytest.mark.parametrize("method", METHODS)
def test_a_pairs_score_does_not_depend_on_its_company(method):
    matcher = fitted(method, "body")
    probes, candidates = (
        [person(i % 36, 1) for i in range(40)],
        [person(i % 36, i) for i in range(140)],
    )
    together = matcher.scores(matcher.encode_probes(probes), matcher.encode_candidates(candidates))
    alone = matcher.scores(
        matcher.encode_probes(probes[-1:]), matcher.encode_candidates(candidates[-1:])
    )
    assert alone[0, 0] == pytest.approx(together[-1, -1], rel=1e-4, abs=1e-4)


def test_esdc_takes_the_weighted_colour_distance_off():
    def score(method, **settings):
        matcher = fitted(method, **settings)
        return matcher.scores(
            matcher.encode_probes([person(30)]), matcher.encode_candidates([person(23)])
        )[0, 0]

    features = Features(Settings())
    distance = sdalf.hsv_distance(features.hsv(person(30))[None], features.hsv(person(23))[None])[
        0, 0
    ]
    hsv_only = score("esdc-knn", mscr_height_weight=0, mscr_colour_weight=0)
    assert score("sdc-knn") - hsv_only == pytest.approx(0.6 * distance, abs=1e-3)
    assert score("esdc-knn") < hsv_only


def test_hsv_distance_of_known_colours():
    red, blue = (
        sdalf.weighted_hsv(np.full((128, 48, 3), c, np.uint8)) for c in [(255, 0, 0), (0, 0, 255)]
    )
    # They share saturation and value, and differ in hue: one histogram in three.
    np.testing.assert_allclose(
        sdalf.hsv_distance(red[None], np.stack([red, blue])), [[0, 3**-0.5]], atol=1e-3
    )


def test_stable_regions_find_the_top():
    regions = sdalf.stable_regions(person(0))
    top = literal.lab(np.array([200, 30, 30])) / 100
    nearest = regions[np.linalg.norm(regions - [45 / 128, *top], axis=1).argmin()]
    np.testing.assert_allclose(nearest, [45 / 128, *top], atol=0.04)


def test_region_distances_equal_the_literal_pairing():
    random = np.random.default_rng(0)
    probes, others = (
        [random.random((n, 4), np.float32) for n in sizes] for sizes in [(1, 5), (3, 1, 9)]
    )
    tuned = sdalf.region_distances(probes, others)
    for i, j in np.ndindex(2, 3):
        gaps = [
            [(abs(a[0] - b[0]), np.linalg.norm(a[1:] - b[1:])) for b in others[j]]
            for a in probes[i]
        ]
        paired = [min(row, key=lambda gap: 0.4 * gap[0] + 0.6 * gap[1]) for row in gaps]
        np.testing.assert_allclose(tuned[:, i, j], np.mean(paired, axis=0), rtol=1e-5)


def test_pls_weighs_the_patch_that_differs():
    descriptors = np.random.default_rng(0).normal(0, 0.05, (12, 4, 3, 8)).astype(np.float32)
    descriptors[0, 2, 1] += 1
    weights = weighting_map(descriptors, np.ones((12, 4, 3), np.float32))
    assert weights[2, 1] == 1
    assert np.sort(weights, axis=None)[-2] < 0.15
