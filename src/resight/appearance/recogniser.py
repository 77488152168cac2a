"""The default ranker, behind ``find``, ``compare`` and ``evaluate``."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from resight.appearance import calibration
from resight.appearance.adaptation import People, Space, unit
from resight.appearance.patches import Marked, PatchMatcher
from resight.arrays import Floats, Indices, Records
from resight.models import colourless_axes
from resight.salience.settings import LEARNED, Settings

Details = Callable[[Indices], Records]
"""Fetches people's ``DETAIL`` records, by their indices."""

_NONE = np.empty((0, 2), np.int64)
_PATCHES = 0.06  # Their weight beside the embedding's
_HUB, _HUB_SHARE = 0.5, 0.98  # How much a candidate loses for its likeness to the crowd's nearest
_RIVALS = 100  # Candidates that are compared with each other
_DECIMALS = 4  # Past these, BLAS rounds equal pictures' scores differently by their place.
_KEPT = 5000  # Candidates whose patches stay in memory
# Strangers' mean and spread where there are none to measure, and how many people that is worth.
_USUAL_LIKENESS, _USUAL_PATCHES, _WORTH = (0, 0.115), (0.155, 0.053), 10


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


@dataclass(frozen=True)
class Query:
    """Pictures of one person, and which of the sample they are."""

    people: People
    details: Records
    members: Indices = field(default_factory=_NONE[:, 0].copy)


@dataclass(frozen=True)
class Ranked:
    """Candidates, the best first.

    Attributes:
        order: their indices.
        scores: standard deviations above strangers.
        probabilities: of being the person sought.
        probes: the query's patches.
    """

    order: Indices
    scores: Floats
    probabilities: Floats
    probes: Marked


class _Lens:
    """One space, with the crowd and the candidates placed in it."""

    def __init__(self, sample: Sample, candidates: People, drop: Floats | None) -> None:
        self._drop = drop
        self.space = Space(self._seen(sample.people), sample.same, sample.different, sample.drifts)
        self.crowd, self.places = (
            self.place(sample.people[self.space.crowd]),
            self.place(candidates),
        )
        self._usual = np.full(len(candidates), np.nan, np.float32)
        self._typical = np.median(self._nearness(self.crowd[:200]))

    def place(self, people: People) -> Floats:
        return self.space.place(self._seen(people))

    def hubness(self, chosen: Indices) -> Floats:
        """Give how much more than most each of these candidates resembles everybody."""
        new = chosen[np.isnan(self._usual[chosen])]
        self._usual[new] = self._nearness(self.places[new])
        trust = np.clip(len(self.crowd) / 200 - 0.25, 0, 1)
        return np.asarray(_HUB * trust * (self._usual[chosen] - self._typical), np.float32)

    def _nearness(self, places: Floats) -> Floats:
        return np.asarray(np.quantile(places @ self.crowd.T, _HUB_SHARE, axis=1))

    def _seen(self, people: People) -> People:
        if self._drop is None:
            return people
        return replace(
            people, vectors=unit(people.vectors - people.vectors @ self._drop.T @ self._drop)
        )


class Recogniser:
    """Shortlists by embedding, and re-ranks by salience matching. It never sees a person's name.

    Args:
        sample: whom to adapt to.
        candidates: whom to search among.
        details: fetches the candidates' patches.
        settings: the constants of salience matching.
        own: whether the embeddings are from a user's own model.
    """

    def __init__(
        self,
        sample: Sample,
        candidates: People,
        details: Details,
        settings: Settings = LEARNED,
        *,
        own: bool = False,
    ) -> None:
        self._sample, self._candidates, self._details = sample, candidates, details
        self._colourless = None if own else colourless_axes()
        self._lenses: dict[bool, _Lens] = {}
        self._marked: dict[int, Marked] = {}
        crowd = self._lens(bool(candidates.grey.all())).space.crowd
        self.matcher = PatchMatcher(sample.details(crowd[: settings.references]), settings)

    def rank(
        self, query: Query, among: Indices, shortlist: int, evidence: Floats | float = 0
    ) -> Ranked:
        """Rank some of the candidates.

        Args:
            query: whom to look for.
            among: the candidates' indices.
            shortlist: how many to re-rank; 0 for all.
            evidence: what else is known of each, as the logarithm of a likelihood ratio.
        """
        scores = np.full(len(among), evidence / calibration.SLOPE, np.float32)
        plain = self._candidates.grey[among] | query.people.grey.all()
        likeness, spreads = np.empty_like(scores), np.empty_like(scores)
        for kind in np.unique(plain).tolist():
            likeness[plain == kind], spreads[plain == kind] = self._likeness(
                query, among[plain == kind], kind
            )
        rough = (scores + likeness).round(_DECIMALS)
        order = np.argsort(-rough, kind="stable")
        # Equals go in together, so that the order of adding decides nothing.
        least = rough[order[: shortlist or None][-1]]
        best, rest = np.split(order, [np.count_nonzero(rough >= least)])
        for kind in np.unique(plain[best]).tolist():
            chosen = best[plain[best] == kind]
            likeness[chosen] -= self._lens(kind).hubness(among[chosen]) / spreads[chosen]

        probes = self.matcher.mark(query.details)
        weights = _PATCHES * (self._candidates.grey[among[best]] == query.people.grey.all())
        likeness[best] += weights * (self._by_patches(probes, among[best]) - likeness[best])
        scores = (scores + likeness).round(_DECIMALS)
        best = best[np.argsort(-scores[best], kind="stable")]
        if len(rest):  # They stay below the shortlist, in their own order.
            scores[rest] -= max(0, scores[rest[0]] - scores[best[-1]] + 1e-3)
        order = np.concatenate([best, rest])
        rivals = best[:_RIVALS]
        lens = self._lens(bool(plain[best[0]]))
        places = lens.places[among[rivals]]
        chances = calibration.probabilities(
            scores[order], spreads[best[0]], places @ places.T, lens.space.repeats
        )
        return Ranked(among[order], scores[order], chances, probes)

    def marked(self, candidates: Indices) -> Marked:
        """Give candidates' patches, and keep those of the most recently used."""
        wanted = candidates.tolist()
        found: dict[int, Marked] = {i: self._marked.pop(i) for i in wanted if i in self._marked}
        if new := [i for i in wanted if i not in found]:
            fresh = self.matcher.mark(self._details(np.array(new)))
            found.update((i, fresh[row]) for row, i in enumerate(new))
        self._marked.update(found)
        for i in list(self._marked)[:-_KEPT]:
            del self._marked[i]
        return Marked.join([found[i] for i in wanted])

    def _likeness(self, query: Query, among: Indices, plain: bool) -> tuple[Floats, float]:
        """Give candidates' likeness in deviations above the crowd's, and that deviation."""
        lens = self._lens(plain)
        people = query.people if plain else query.people[~query.people.grey]
        sought, crowd, places = (
            lens.space.without(query.members, side)
            for side in (lens.place(people), lens.crowd, lens.places)
        )
        sought = unit(sought.mean(axis=0))
        mean, spread = _strangers(crowd @ sought, _USUAL_LIKENESS)
        return np.asarray(((places @ sought)[among] - mean) / spread, np.float32), spread

    def _by_patches(self, probes: Marked, among: Indices) -> Floats:
        """Give candidates' salience matching scores, in deviations above the references'."""
        batches = map(self.marked, np.split(among, range(256, len(among), 256)))
        scores = np.hstack([self.matcher.scores(probes, batch).mean(axis=0) for batch in batches])
        strangers = self.matcher.scores(probes, self.matcher.references).mean(axis=0)
        mean, spread = _strangers(strangers, _USUAL_PATCHES)
        return np.asarray((scores - mean) / spread, np.float32)

    def _lens(self, plain: bool) -> _Lens:
        plain &= self._colourless is not None
        if plain not in self._lenses:
            self._lenses[plain] = _Lens(
                self._sample, self._candidates, self._colourless if plain else None
            )
        return self._lenses[plain]


def _strangers(scores: Floats, usual: tuple[float, float]) -> tuple[float, float]:
    """Give the middle and the spread of strangers' scores. The person sought may be among them."""
    low, middle, high = np.quantile(scores, (0.16, 0.5, 0.84))
    trust = ((len(scores) - 1) / (len(scores) + _WORTH)) ** 2
    mean, spread = usual + trust * (np.array([middle, (high - low) / 2]) - usual)
    # Much more than is usual means that the person sought is a large part of the crowd.
    return float(min(mean, usual[0] + usual[1])), float(min(spread, 1.15 * usual[1]))
