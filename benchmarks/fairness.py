"""Rank 1 on avatars that no weight has seen, by skin tone and by build. It needs the train extra.

The same people, clothes and scenes are rendered once in each tone, so nothing else differs.
"""

from unittest.mock import patch

import numpy as np

import resight
from resight.avatars import fabrics
from resight.avatars.photos import VIEWS, photograph
from resight.shape.traits import TRAITS

SEED, FAMILIES = 7, 150
TONES = {"lightest": 0, "middle": 0.5, "darkest": 1}


class Fixed:
    """Spends a random number as usual, but answers with one share of the range."""

    def __init__(self, random, share):
        self.random, self.share = random, share

    def uniform(self, low, high):
        self.random.uniform()
        return low + self.share * (high - low)


def right(share):
    """Give whether each avatar comes first among all, from another camera, and their builds."""
    with patch("resight.avatars.looks.skin", lambda random: fabrics.skin(Fixed(random, share))):
        photos = list(photograph(SEED, range(FAMILIES)))
    stored, sought = (resight.embed([p.picture for p in photos[i::VIEWS]]) for i in (0, 1))
    likeness = sought @ stored.T
    firsts = [likeness.argmax(axis) == np.arange(len(stored)) for axis in (0, 1)]
    return np.mean(firsts, axis=0), [p.traits[TRAITS.index("body")] for p in photos[::VIEWS]]


if __name__ == "__main__":
    print("| Skin | All | Slimmest third | Middle | Heaviest |")
    for name, share in TONES.items():
        hits, builds = right(share)
        groups = [hits, *np.array_split(hits[np.argsort(builds, kind="stable")], 3)]
        print(f"| {name} |", " | ".join(f"{100 * group.mean():.1f}" for group in groups), "|")
