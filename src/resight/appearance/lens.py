"""An adapted space, with or without colour, and candidates' places in it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from resight.appearance.adaptation import People, Space, sources_of, unit
from resight.arrays import Floats, Indices, Records

Details = Callable[[Indices], Records]
"""Fetches people's ``DETAIL`` records, by their indices or keys."""

_NONE = np.empty((0, 2), np.int64)
_HUB, _HUB_SHARE = 0.5, 0.98  # How much a candidate loses for its likeness to the crowd's nearest


@dataclass(frozen=True)
class Sample:
    """The unlabelled people whom a recogniser adapts to, and what is known of them.

    Verdicts are pairs of indices, and ``drifts`` are differences between two views of one track.
    """

    people: People
    details: Details
    same: Indices = field(default_factory=_NONE.copy)
    different: Indices = field(default_factory=_NONE.copy)
    drifts: Floats | None = None


class Lens:
    """A space that is blind to the directions in ``drop``, with the crowd placed in it."""

    def __init__(self, sample: Sample, drop: Floats | None) -> None:
        self._drop = drop
        self.space = Space(self._seen(sample.people), sample.same, sample.different, sample.drifts)
        self._people = sample.people[self.space.crowd]
        self.crowd = self.place(self._people)
        self._typical = np.median(self._nearness(self.crowd[:200]))

    def place(self, people: People) -> Floats:
        """Give people's places, at unit length."""
        return self.space.place(self._seen(people))

    def hubness(self, places: Floats) -> Floats:
        """Give how much more than most each of these resembles everybody."""
        trust = np.clip(len(self.crowd) / 200 - 0.25, 0, 1)
        return np.asarray(_HUB * trust * (self._nearness(places) - self._typical), np.float32)

    def sieve(self, sought: Floats, cameras: NDArray[np.str_], grey: bool) -> tuple[Floats, Floats]:
        """Give the linear part of the likeness to a place, in the crowd's standard deviations."""
        direction = self.space.axes @ sought
        if self._drop is not None:
            direction -= direction @ self._drop.T @ self._drop
        some = self._people[:200]
        direction /= 1e-9 + np.std(
            some.vectors @ direction - self.space.means(some.sources) @ direction
        )
        return direction, -self.space.means(sources_of(cameras, grey)) @ direction

    def _nearness(self, places: Floats) -> Floats:
        return np.asarray(np.quantile(places @ self.crowd.T, _HUB_SHARE, axis=1))

    def _seen(self, people: People) -> People:
        if self._drop is None:
            return people
        return replace(
            people, vectors=unit(people.vectors - people.vectors @ self._drop.T @ self._drop)
        )


class Pool:
    """Candidates, by default keyed by their order. It remembers what each lens makes of them."""

    def __init__(self, people: People, keys: Indices | None = None) -> None:
        self.people, self.keys = people, np.arange(len(people)) if keys is None else keys
        self._places: dict[Lens, Floats] = {}
        self._hubness: dict[Lens, Floats] = {}

    def places(self, lens: Lens) -> Floats:
        """Give all their places."""
        if lens not in self._places:
            self._places[lens] = lens.place(self.people)
            self._hubness[lens] = np.full(len(self.keys), np.nan, np.float32)
        return self._places[lens]

    def hubness(self, lens: Lens, chosen: Indices) -> Floats:
        """Give the hubness of some of them."""
        places, known = self.places(lens), self._hubness[lens]
        new = chosen[np.isnan(known[chosen])]
        known[new] = lens.hubness(places[new])
        return known[chosen]
