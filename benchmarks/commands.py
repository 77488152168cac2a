"""Time whole jobs through the command line and the library, on every core."""

import tempfile
from pathlib import Path

import numpy as np

from resight import Gallery
from resight.salience.settings import Settings

import plain
from timing import DATA, VIPER, command, matrix_product, pictures, race, seconds

NAIVE_PROTOCOL = 6.57e12  # Operations in ten trials of exact matching on VIPeR


def protocol(scratch):
    product, operations = matrix_product()
    trials = "evaluate", VIPER, "--method", "pridd", "--mask", "body"
    for name in ("first ever, which compiles", "later"):
        took, peak = command(*trials, NUMBA_CACHE_DIR=str(scratch / "compiled"))
        limit = NAIVE_PROTOCOL / operations * race(product)[0]
        print(f"Ten trials, {name}: {took:.1f} s, {peak:.0f} MB, {limit / took:.2f}x {limit:.1f} s")


def plain_seconds():
    """Time what the peer spends on one candidate: describing it, its salience and its match."""
    people, settings = pictures(VIPER / "cam_a", 101), Settings()
    described = np.stack([plain.dlabsift(person, settings) for person in people])
    times = race(
        lambda: [plain.dlabsift(person, settings) for person in people],
        lambda: plain.nearest(described, described),
        rounds=3,
    )
    return times.sum() / len(people)


def searches(folder, photo, site):
    adding, _ = command("add", folder, "--crops", "--gallery", site)
    listing, finding = (
        min(command(*line, "--gallery", site) for _ in range(3))
        for line in (["list"], ["find", photo, "--method", "adaptive"])
    )
    with Gallery.open(site) as gallery:
        stats = gallery.stats()
        first = seconds(lambda: gallery.find(photo, method="adaptive"))
        (again,) = race(lambda: gallery.find(photo, method="adaptive"))
    peer = plain_seconds() * stats.sightings
    print(f"{stats.sightings:,} sightings, {stats.bytes / stats.sightings / 1e3:.0f} KB each:")
    print(
        f"  add {adding:.2f} s, list {listing[0]:.2f} s; plain NumPy would search in {peer:.1f} s"
    )
    print(f"  find command: {finding[0]:.2f} s, {finding[1]:.0f} MB, {peer / finding[0]:.1f}x")
    print(f"  library: {first:.2f} s, {peer / first:.1f}x; then {again * 1e3:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        protocol(Path(name))
        photo = min((VIPER / "cam_b").iterdir())
        searches(VIPER / "cam_a", photo, Path(name, "small"))
        searches(DATA / "cuhk03-part", photo, Path(name, "large"))
