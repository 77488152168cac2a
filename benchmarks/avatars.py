"""Rank 1 of --method shape among the paper's 54 avatars, from another frame.

python benchmarks/avatars.py
"""

import tempfile

import numpy as np

from resight import Gallery
from resight.avatars.shots import FRAMES, paper_set

SEEDS = range(10, 15)  # Constants were chosen on others.


def rank1(masks, stored):
    with tempfile.TemporaryDirectory() as folder, Gallery.open(folder) as gallery:
        ids = gallery.add(masks[stored::FRAMES], masks=True).sightings
        queries = masks[(stored + 1) % FRAMES :: FRAMES]
        firsts = [gallery.find(mask, method="shape", top=1)[0].sighting.id for mask in queries]
    return 100 * np.mean(np.equal(firsts, ids))


if __name__ == "__main__":
    found = []
    for seed in SEEDS:
        masks = [shot.mask for shot in paper_set(seed)]
        found.append(np.mean([rank1(masks, stored) for stored in range(FRAMES)]))
        print(f"seed {seed}: {found[-1]:.1f}")
    print(f"mean: {np.mean(found):.1f}")
