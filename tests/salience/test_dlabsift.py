import numpy as np
import pytest

from resight import UsageError
from resight.salience.dlabsift import dlabsift, to_lab
from resight.salience.grid import corners, prepare
from resight.salience.settings import Settings

import literal
from people import person

ODD = Settings(
    height=41,
    width=23,
    patch=7,
    step=5,
    bins=11,
    scales=(0.6, 1),
    clip=0.3,
    orientations=6,
    cells=3,
    sharpness=4,
    gradient_sigma=0.8,
)


@pytest.mark.parametrize("settings", [Settings(), ODD])
def test_equals_the_literal_descriptor(settings):
    noise = np.random.default_rng(0).integers(-30, 30, (128, 48, 3))
    picture = (person(8) + noise).clip(0, 255).astype(np.uint8)
    tuned, slow = (
        dlabsift(picture, settings),
        literal.dlabsift(prepare(picture, settings), settings),
    )
    colour = 3 * settings.bins * len(settings.scales)
    np.testing.assert_allclose(tuned[..., colour:], slow[..., colour:], atol=1e-4)
    # In float32, a rare pixel on a bin's edge falls on the other side.
    assert (abs(tuned[..., :colour] - slow[..., :colour]) > 1e-4).mean() < 1e-3


def test_has_the_papers_size_and_length():
    descriptors = dlabsift(
        np.random.default_rng(0).integers(0, 256, (200, 90, 3), np.uint8), Settings()
    )
    assert descriptors.shape == (30, 10, 672)
    np.testing.assert_allclose(np.linalg.norm(descriptors, axis=-1), 12**0.5, rtol=1e-4)


def test_the_grid_reaches_both_edges():
    tops, lefts = corners(Settings())
    assert (tops[0], tops[-1], lefts[0], lefts[-1]) == (0, 118, 0, 38)


def test_lab_of_known_colours():
    colours = np.array([[[255, 0, 0], [0, 0, 255], [255, 255, 255]]], np.uint8)
    expected = [[53.24, 80.09, 67.20], [32.30, 79.19, -107.86], [100, 0, 0]]
    np.testing.assert_allclose(to_lab(colours)[:, 0].T, expected, atol=0.02)


def test_grey_has_exactly_no_colour():
    assert not to_lab(np.arange(256, dtype=np.uint8).repeat(3).reshape(1, 256, 3))[1:].any()


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (200, 30, 90)])
def test_a_flat_picture_has_no_gradients(colour):
    descriptors = dlabsift(np.full((128, 48, 3), colour, np.uint8), Settings())
    assert np.isfinite(descriptors).all()
    assert abs(descriptors[..., 288:]).max() < 0.02


@pytest.mark.parametrize(
    "change",
    [
        {"alpha": 2},
        {"patch": 60},
        {"bins": 3.5},
        {"sigma": float("nan")},
        {"scales": []},
        {"mu": "x"},
        {"nope": 1},
    ],
)
def test_a_bad_setting_is_named(change):
    with pytest.raises(UsageError, match=next(iter(change))):
        Settings().changed(change)
