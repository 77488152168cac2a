"""Fitting the embedding to one site's cameras, from unlabelled people and any verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack, solve_triangular
from scipy.sparse import coo_array, csgraph
from scipy.special import softmax

from resight.arrays import Flags, Floats, Indices

SAMPLE = 1500
"""The most unlabelled sightings to adapt to."""

_TWIN = 0.6  # The likeness from which two sightings on one camera count as one person
_FEW = 8  # So many people's mean is half trusted to be their camera's
_CAMERA_DOUBT = 0.03
_COMMON = 100.0  # What many people share is damped, once it adds up to this
_CONFIRMED, _GUESSED, _TRACKED = 0.35, 0.6, 1.2  # The same for what differs within such pairs
_STRETCH, _MANY = 4, 10  # What confirmed people differ in gains this weight; half, at so many
_GAIN = 0.002
_FEWEST_PAIRS = 20


@dataclass(frozen=True)
class People:
    """Embeddings, with which of them show no colours, and their cameras: "" where unknown."""

    vectors: Floats
    grey: Flags
    cameras: NDArray[np.str_]

    @classmethod
    def join(cls, several: Sequence[Self]) -> Self:
        """Put several sets of people one after another."""
        return cls(*map(np.concatenate, zip(*(vars(one).values() for one in several), strict=True)))

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, which: slice | Indices | Flags) -> Self:
        return type(self)(self.vectors[which], self.grey[which], self.cameras[which])

    @property
    def sources(self) -> NDArray[np.str_]:
        """Where each comes from."""
        return sources_of(self.cameras, self.grey)


def sources_of(cameras: NDArray[np.str_], grey: Flags | bool) -> NDArray[np.str_]:
    """Name sources. A camera that turns to night vision counts as another."""
    return np.char.add(np.where(grey, "-", "+"), cameras)


def unit(vectors: Floats) -> Floats:
    """Scale each vector to length 1."""
    return np.asarray(vectors / np.sqrt(np.vecdot(vectors, vectors)[..., None] + 1e-12))


def shuffled(vectors: Floats) -> Indices:
    """Give an order that is as good as random, and that depends on the vectors alone."""
    return np.argsort(vectors.sum(axis=1, dtype=np.float64) * 1e3 % 1, kind="stable")


class Space:
    """Where likeness is measured: each camera's mean is taken out, and nuisances are damped.

    Args:
        sample: unlabelled people. Those past the first ``SAMPLE`` serve only in pairs.
        same: pairs of indices into those, confirmed to be one person.
        different: pairs confirmed not to be.
        drifts: differences between two views of one track.

    Attributes:
        axes: what centred embeddings are multiplied by.
        crowd: the indices of the sample, without one person's repeats on a camera.
        repeats: how many of the sample there are for each of those.
        guessed: the pairs that it took for one person and learnt from; none if that did not help.
    """

    def __init__(
        self, sample: People, same: Indices, different: Indices, drifts: Floats | None = None
    ) -> None:
        order = shuffled(sample.vectors[:SAMPLE])
        sources, head = sample.sources[order], sample.vectors[order]
        rough = unit(head - head.sum(axis=0) / (len(head) + SAMPLE // 10))
        twins = (rough @ rough.T > _TWIN) & (sources[:, None] == sources)
        self.crowd = order[~np.tril(twins, -1).any(axis=1)]
        self.repeats = len(head) / len(self.crowd)
        vectors, sources = sample.vectors[self.crowd], sample.sources[self.crowd]
        mean, self._sources = _trusted_mean(vectors), np.unique(sources)
        offsets = [_trusted_mean(vectors[sources == name] - mean) for name in self._sources]
        self._means = mean + np.stack([*offsets, 0 * mean])

        centred = self._centred(sample)
        scatter = np.eye(centred.shape[1], dtype=np.float32)
        scatter += _scatter(centred[self.crowd], _COMMON) + _scatter(
            _gaps(centred, same), _CONFIRMED
        )
        if drifts is not None:
            scatter += _scatter(drifts, _TRACKED)
        barred = self._barred(sample, same, different)
        self.guessed = self.crowd[_self_taught(centred[self.crowd], scatter, barred)]
        gaps = _gaps(centred, self.guessed)
        self.axes = _whitener(scatter + _scatter(gaps, _GUESSED))
        self._gaps = self._pulls = gaps @ self.axes / _GUESSED**0.5
        if len(same):
            stretch = _stretch(centred @ self.axes, same)
            self.axes = self.axes @ stretch
            self._pulls = solve_triangular(stretch, self._gaps.T, lower=True).T

    def place(self, people: People) -> Floats:
        """Give people's places, at unit length."""
        return unit(self._centred(people) @ self.axes)

    def without(self, members: Indices, places: Floats) -> Floats:
        """Move places to where they would be, had nothing been guessed about these of the sample.

        A guess draws its own pair together, and would then pass for evidence of itself.
        """
        theirs = np.isin(self.guessed, members).any(axis=1)
        if not len(own := self._gaps[theirs]):
            return places
        restoring = _whitener(np.eye(len(own), dtype=np.float32) - own @ own.T)
        return unit(np.hstack([places, places @ self._pulls[theirs].T @ restoring]))

    def means(self, sources: NDArray[np.str_]) -> Floats:
        """Give each source's mean, or everybody's for one that the sample lacks."""
        at = self._sources.searchsorted(sources).clip(max=len(self._sources) - 1)
        return np.asarray(self._means[np.where(self._sources[at] == sources, at, -1)])

    def _centred(self, people: People) -> Floats:
        """Take out each one's camera's mean, or those of the cameras that it looks to be from."""
        sources, options = people.sources, self._means
        means, unknown = self.means(sources), ~np.isin(sources, self._sources)
        nearness = (
            2 * people.vectors[unknown] @ options.T - np.vecdot(options, options)
        ) / _CAMERA_DOUBT
        means[unknown] = softmax(nearness, axis=1) @ options
        return unit(people.vectors - means)

    def _barred(self, sample: People, same: Indices, different: Indices) -> Flags:
        """Mark the crowd's pairs that are not to be guessed: on one camera, or already judged."""
        cameras = np.unique(sample.cameras[self.crowd], return_inverse=True)[1]
        barred = cameras[:, None] == cameras
        judged = np.isin(self.crowd, same)
        places = np.zeros(len(sample), np.int64)
        places[self.crowd] = np.arange(len(self.crowd))
        first, second = places[different[np.isin(different, self.crowd).all(axis=1)]].T
        barred[first, second] = barred[second, first] = True
        return np.asarray(barred | judged | judged[:, None])


def _stretch(places: Floats, same: Indices) -> Floats:
    """Give a lower triangular map that lengthens the directions in which confirmed people lie.

    Each person counts once, however many verdicts chain their sightings.
    """
    links = coo_array((np.ones(len(same)), tuple(same.T)), (len(places),) * 2)
    persons, judged = csgraph.connected_components(links, directed=False)[1], np.unique(same)
    sums = np.zeros_like(places)
    np.add.at(sums, persons[judged], places[judged])
    identity = np.eye(places.shape[1], dtype=np.float32)
    rare = _whitener(identity + _scatter(unit(sums[np.unique(persons[judged])]), _MANY))
    return np.asarray(np.linalg.cholesky(identity + _STRETCH * (identity - rare @ rare.T)))


def _self_taught(people: Floats, scatter: Floats, barred: Flags) -> Indices:
    """Guess pairs as mutual nearest neighbours, and keep them only if a check says that they help.

    The check learns from half of the pairs. Everybody else's nearest neighbour must then stand
    further out from the crowd, as a true one does once real nuisances are damped.
    """

    def likeness(pairs: Indices) -> Floats:
        places = unit(people @ _whitener(scatter + _scatter(_gaps(people, pairs), _GUESSED)))
        return np.asarray(places @ places.T)

    none = np.empty((0, 2), np.int64)
    if np.count_nonzero(~barred.all(axis=1)) < 2 * _FEWEST_PAIRS:
        return none
    before = likeness(none)
    pairs = _mutual(before, barred)
    if len(pairs) < _FEWEST_PAIRS:
        return none
    rest = np.ix_(*[np.setdiff1d(np.arange(len(people)), pairs[::2])] * 2)
    with_half, without = (
        _standing_out(s[rest], barred[rest]) for s in (likeness(pairs[::2]), before)
    )
    return _mutual(likeness(pairs), barred) if with_half > (1 + _GAIN) * without else none


def _standing_out(likeness: Floats, barred: Flags) -> float:
    """Give how many standard deviations a nearest neighbour lies above the rest, on average."""
    rows = np.where(barred, np.nan, likeness)[~barred.all(axis=1)]
    heights = np.nanmax(rows, axis=1) - np.nanmean(rows, axis=1)
    return float(np.mean(heights / (np.nanstd(rows, axis=1) + 1e-6)))


def _mutual(likeness: Floats, barred: Flags) -> Indices:
    """Pair those who are each other's nearest, after marking down those who are near to many."""
    open_to = np.where(barred, -1, likeness)
    usual = np.partition(open_to, -5, axis=1)[:, -5:].mean(axis=1)
    nearest = np.where(barred, -np.inf, 2 * open_to - usual).argmax(axis=1)
    each = np.arange(len(nearest))
    mutual = (nearest[nearest] == each) & (each < nearest) & ~barred[each, nearest]
    return np.stack([each[mutual], nearest[mutual]], axis=1)


def _trusted_mean(vectors: Floats) -> Floats:
    return np.asarray(vectors.sum(axis=0) / (len(vectors) + _FEW))


def _gaps(vectors: Floats, pairs: Indices) -> Floats:
    return np.asarray(vectors[pairs[:, 0]] - vectors[pairs[:, 1]])


def _scatter(vectors: Floats, scale: float) -> Floats:
    return np.asarray(vectors.T @ vectors / scale)


def _whitener(scatter: Floats) -> Floats:
    """Give axes along which a scatter matrix becomes the identity."""
    return np.asarray(lapack.strtri(np.linalg.cholesky(scatter).T)[0])
