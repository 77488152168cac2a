import numpy as np
import pytest

from resight.appearance.adaptation import People, Space, _stretch, unit
from resight.appearance.calibration import probabilities

NONE = np.empty((0, 2), int)


def site(seed, count, nuisance=1.1, noise=1):
    """Each person on two cameras. A camera shifts them, and a view moves them in a few ways."""
    fixed, random = np.random.default_rng(0), np.random.default_rng(seed + 1)
    ways, shifts = unit(fixed.normal(size=(12, 96))), 5 * unit(fixed.normal(size=(2, 1, 96)))
    views = random.normal(size=(count, 96)) + noise * random.normal(size=(2, count, 96)) + shifts
    views += 4 * nuisance * random.normal(size=(2, count, 12)) @ ways
    vectors = unit(views.reshape(-1, 96)).astype(np.float32)
    return People(vectors, np.zeros(2 * count, bool), np.repeat(["a", "b"], count))


def rank1(places):
    first, second = np.split(places, 2)
    return np.mean((first @ second.T).argmax(axis=1) == np.arange(len(first)))


def test_it_adapts_without_labels_and_better_with_them():
    sample, tested = site(0, 150), site(1, 200)
    truth = np.arange(300).reshape(2, -1).T
    alone, told = (Space(sample, pairs, NONE) for pairs in (NONE, truth))
    assert len(alone.guessed) > 40
    assert rank1(tested.vectors) + 0.1 < rank1(alone.place(tested)) < rank1(told.place(tested))


def test_the_check_refuses_guesses_that_teach_nothing():
    assert not len(Space(site(0, 150, nuisance=0, noise=50), NONE, NONE).guessed)


def test_a_pair_that_was_refused_is_never_guessed():
    sample = site(0, 150)
    refused = Space(sample, NONE, NONE).guessed[:10]
    again = Space(sample, NONE, refused).guessed
    assert len(again) > 40
    assert not {*map(tuple, refused)} & {*map(tuple, again)}


def test_a_guess_is_no_evidence_for_itself():
    sample = site(0, 150)
    space = Space(sample, NONE, NONE)
    pair, places = space.guessed[0], space.place(sample)
    fair = space.without(pair[:1], places)
    assert np.vecdot(*fair[pair]) < np.vecdot(*places[pair]) - 0.005
    assert space.without(NONE[:, 0], places) is places


def test_a_camera_that_saw_one_person_does_not_erase_them():
    sample, random = site(0, 60), np.random.default_rng(0)
    repeats = unit(sample.vectors[0] + random.normal(0, 0.03, (200, 96))).astype(np.float32)
    lone = People(repeats, np.zeros(200, bool), np.repeat("c", 200))
    space = Space(People.join([sample, lone]), NONE, NONE)
    assert np.median(space.place(lone) @ space.place(sample[:1])[0]) > 0.6


@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_smallest_samples_work(count):
    sample = site(0, 2)[:count]
    assert np.isfinite(Space(sample, NONE, NONE).place(site(1, 5))).all()


def chances(leading, strangers, kin):
    scores = np.append(leading, np.sort(np.random.default_rng(0).normal(size=strangers))[::-1])
    return probabilities(scores, 0.1, np.full((len(leading),) * 2, kin, float), 1)


def test_a_score_means_less_in_a_larger_gallery():
    small, large = (chances([5], count, 0)[0] for count in (30, 100_000))
    assert small > 0.7 > 0.1 > large


def test_sightings_of_one_person_share_their_probability_and_rivals_split_it():
    assert chances([8, 8], 300, 0.95)[:2] == pytest.approx([1, 1], abs=0.02)
    assert chances([8, 8], 300, 0)[:2] == pytest.approx([0.5, 0.5], abs=0.02)


def test_a_poor_score_is_unlikely_however_much_it_resembles_the_best():
    first, second = chances([8, 2], 30, 0.95)[:2]
    assert first > 0.95 > 0.3 > second


def test_many_verdicts_on_one_person_stretch_as_one_does():
    places = unit(np.random.default_rng(0).normal(size=(40, 8))).astype(np.float32)
    places[:30] = np.eye(8)[0]
    chain = np.c_[np.arange(29), np.arange(1, 30)]
    for pairs in (chain[:1], chain):
        np.testing.assert_allclose(
            _stretch(places, pairs), np.diag([(1 + 4 / 11) ** 0.5] + [1] * 7), atol=1e-5
        )
