"""Time dLabSift and patch matching on one core, against plain NumPy and the matrix product."""

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from resight.salience.correspondence import Patches, adjacency_search
from resight.salience.dlabsift import colour_directions, dlabsift
from resight.salience.projection import Projection
from resight.salience.settings import Settings

import plain
from timing import VIPER, matrix_product, pictures, race

SETTINGS = Settings()


def descriptor(people):
    for person in people[:5]:
        assert abs(dlabsift(person, SETTINGS) - plain.dlabsift(person, SETTINGS)).mean() < 1e-3

    def describe_all(describe):
        for person in people:
            describe(person, SETTINGS)

    ours, theirs = race(lambda: describe_all(dlabsift), lambda: describe_all(plain.dlabsift))
    print(
        f"dLabSift: {1e3 * ours / len(people):.2f} ms a picture, {theirs / ours:.1f}x plain NumPy"
    )


def matching(people, probes):
    described = np.stack([dlabsift(person, SETTINGS) for person in people])
    sample = described[:32].reshape(-1, SETTINGS.depth)
    project = Projection.fit(sample, colour_directions(SETTINGS), SETTINGS.dimensions, 24**0.5)
    exact, short = Patches.exact(described), Patches.join([project(d) for d in described])
    np.testing.assert_allclose(
        adjacency_search(exact[:1], exact[1:4], 0).squared_distance.reshape(3, *SETTINGS.grid),
        plain.nearest(described[:1], described[1:4]).transpose(1, 0, 2),
        atol=1e-3,
    )
    product, operations = matrix_product(2048)
    blas, numpy, tuned, projected = race(
        product,
        lambda: plain.nearest(described[:probes], described[probes:]),
        lambda: adjacency_search(exact[:probes], exact[probes:], 0),
        lambda: adjacency_search(short[:probes], short[probes:], 0),
    )
    rows, columns = SETTINGS.grid
    pairs = probes * (len(people) - probes)
    limit = pairs * 2 * rows * columns**2 * SETTINGS.depth / operations * blas
    print(f"Matching {probes} x {len(people) - probes}, at {operations / blas / 1e9:.0f} GFLOPS:")
    for name, took in {"plain NumPy": numpy, "exact": tuned, "projected": projected}.items():
        print(
            f"  {name}: {pairs / took:,.0f} pairs a second, {limit / took:.2f}x the float32 limit"
        )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        people = pictures(VIPER / "cam_a", 160)
        descriptor(people[:50])
        matching(people, 32)  # One task, as the matcher deals them out
        matching(people[:129], 1)
