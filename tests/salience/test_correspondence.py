import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from resight.salience.correspondence import Patches, adjacency_search, patch_similarity
from resight.salience.dlabsift import colour_directions, dlabsift
from resight.salience.projection import Projection
from resight.salience.settings import Settings

import literal
from people import person


@pytest.mark.parametrize("whole", [False, True])
@given(
    st.integers(0, 99),
    st.integers(1, 13),
    st.integers(1, 4),
    st.integers(1, 13),
    st.integers(0, 2),
    st.sampled_from([2, 6, 900]),
)
def test_search_equals_the_literal_search(whole, seed, probes, rows, columns, slack, depth):
    random = np.random.default_rng(seed)
    values = random.integers(-600, 600, (probes + 2, rows, columns, depth))
    patches = Patches.exact(values / 100)
    if whole:
        patches = Patches(values.astype(np.int16), (values**2).sum(axis=-1).astype(np.int32), 0.01)
    keep = random.random((rows, columns)) < 0.7
    found = adjacency_search(patches[2:], patches[:2], slack, keep)
    assert found.position.shape == (2, keep.sum(), probes)
    kept = np.argwhere(keep)
    for other, k, probe in random.permutation(list(np.ndindex(found.position.shape)))[:40]:
        m, n = kept[k]
        distance, (row, column) = literal.best_match(
            values[probe + 2, m, n] / 100, m, values[other] / 100, slack
        )
        assert found.squared_distance[other, k, probe] == pytest.approx(
            distance**2, rel=1e-4, abs=1e-3
        )
        assert found.position[other, k, probe] == row * columns + column


def test_search_is_right_when_compiled_for_the_plainest_processor(tmp_path):
    plain = {
        **os.environ,
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    test = f"{__file__}::test_search_equals_the_literal_search"
    run = subprocess.run(
        [sys.executable, "-m", "pytest", test], env=plain, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout


def test_different_grids_are_refused():
    with pytest.raises(ValueError, match="one grid"):
        adjacency_search(
            Patches.exact(np.ones((1, 2, 3, 4))), Patches.exact(np.ones((1, 3, 3, 4))), 0
        )


def test_eq_15():
    np.testing.assert_allclose(patch_similarity(np.float32([0, 8]), 2), [1, np.exp(-1)], rtol=1e-6)


@pytest.mark.parametrize(("dimensions", "tolerance"), [(672, 0.001), (Settings().dimensions, 0.06)])
def test_projection_preserves_distances(dimensions, tolerance):
    descriptors = np.stack([dlabsift(person(i), Settings()) for i in range(0, 36, 2)])
    projection = Projection.fit(
        descriptors[6:].reshape(-1, 672), colour_directions(Settings()), dimensions, 24**0.5
    )
    exact, short = (
        Patches.exact(descriptors[:6]),
        Patches.join([projection(d) for d in descriptors[:6]]),
    )
    truth, estimate = (
        adjacency_search(p[:3], p[3:], 0).squared_distance ** 0.5 for p in (exact, short)
    )
    assert abs(estimate / truth - 1).mean() < tolerance


@pytest.mark.parametrize("whitening", [0, 0.5])
def test_the_farthest_descriptors_do_not_overflow(whitening):
    corners = (np.eye(4) * 12**0.5).astype(np.float32)
    projection = Projection.fit(corners[[0] * 500 + [1]], corners[:0], 4, 24**0.5, whitening)
    patches = projection(corners.reshape(4, 1, 4))
    wide = patches.values.astype(np.int64)[0, :, 0]
    apart = Patches(
        patches.values.reshape(4, 1, 1, 4), patches.energy.reshape(4, 1, 1), patches.unit
    )
    expected = np.square(wide[:, None] - wide).sum(axis=-1) * patches.unit**2
    np.testing.assert_allclose(
        adjacency_search(apart, apart, 0).squared_distance[:, 0], expected, atol=1e-3, rtol=1e-4
    )
    assert expected[0, 1] > 1
