"""The default ranker, behind ``find``, ``compare`` and ``evaluate``."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from resight.appearance import calibration
from resight.appearance.adaptation import People, unit
from resight.appearance.lens import Details, Lens, Pool, Sample
from resight.appearance.patches import Marked, PatchMatcher
from resight.arrays import Floats, Indices, Records
from resight.models import colourless_axes
from resight.salience.settings import LEARNED, Settings

_PATCHES = 0.02  # Their weight beside the embedding's
_RIVALS = 100  # Candidates that are compared with each other
_DECIMALS = 4  # Past these, BLAS rounds equal pictures' scores differently by their place.
_KEPT = 5000  # Candidates whose patches stay in memory
# Strangers' mean and spread where there are none to measure, and how many people that is worth.
_USUAL_LIKENESS, _USUAL_PATCHES, _WORTH = (0, 0.125), (0.16, 0.06), 10


@dataclass(frozen=True)
class Query:
    """Pictures of one person, and which of the sample they are."""

    people: People
    details: Records
    members: Indices = field(default_factory=lambda: np.empty(0, np.int64))

    def comparable(self, plain: bool) -> People:
        """Give the pictures to compare: all if colour is ignored, or else those that have it."""
        return self.people if plain else self.people[~self.people.grey]


@dataclass(frozen=True)
class Ranked:
    """Candidates, the best first.

    Attributes:
        order: their keys.
        scores: standard deviations above strangers.
        probabilities: of being the person sought.
        probes: the query's patches.
    """

    order: Indices
    scores: Floats
    probabilities: Floats
    probes: Marked


class Recogniser:
    """Shortlists by embedding, and re-ranks by salience matching. It never sees a person's name.

    Args:
        sample: whom to adapt to.
        details: fetches the candidates' patches.
        settings: the constants of salience matching.
        own: whether the embeddings are from a user's own model.
    """

    def __init__(
        self, sample: Sample, details: Details, settings: Settings = LEARNED, *, own: bool = False
    ) -> None:
        self._sample, self._details = sample, details
        self._colourless = None if own else colourless_axes()
        self._lenses: dict[bool, Lens] = {}
        self._marked: dict[int, Marked] = {}
        crowd = self._lens(bool(sample.people.grey.all())).space.crowd
        self.matcher = PatchMatcher(sample.details(crowd[: settings.references]), settings)

    def release(self) -> None:
        """Drop the candidates' patches, as some may have changed."""
        self._marked.clear()

    def sieve(self, query: Query, cameras: NDArray[np.str_], grey: bool) -> tuple[Floats, Floats]:
        """Give a direction, and an offset for each camera, that turn embeddings into rough scores.

        They serve for candidates that are grey, or for those that are not.
        """
        plain = grey or bool(query.people.grey.all())
        lens = self._lens(plain)
        return lens.sieve(lens.place(query.comparable(plain)).mean(axis=0), cameras, grey)

    def rank(
        self,
        query: Query,
        pool: Pool,
        shortlist: int,
        among: Indices | None = None,
        evidence: Floats | float = 0,
        sifted: int = 0,
    ) -> Ranked:
        """Rank a pool of candidates.

        Args:
            query: whom to look for.
            pool: whom to search among.
            shortlist: how many to re-rank; 0 for all.
            among: the indices of those of the pool to rank; by default, all.
            evidence: what else is known of each, as the logarithm of a likelihood ratio.
            sifted: how many more candidates a sieve has kept out of the pool.
        """
        among = np.arange(len(pool.keys)) if among is None else among
        keys, grey = pool.keys[among], pool.people.grey[among]
        scores = np.full(len(among), evidence / calibration.SLOPE, np.float32)
        plain = grey | query.people.grey.all()
        likeness, spreads = np.empty_like(scores), np.empty_like(scores)
        for kind in np.unique(plain).tolist():
            likeness[plain == kind], spreads[plain == kind] = self._likeness(
                query, pool, among[plain == kind], kind
            )
        rough = (scores + likeness).round(_DECIMALS)
        order = np.argsort(-rough, kind="stable")
        # Equals go in together, so that the order of adding decides nothing.
        least = rough[order[: shortlist or None][-1]]
        best, rest = np.split(order, [np.count_nonzero(rough >= least)])
        for kind in np.unique(plain[best]).tolist():
            chosen = best[plain[best] == kind]
            likeness[chosen] -= pool.hubness(self._lens(kind), among[chosen]) / spreads[chosen]

        probes = self.matcher.mark(query.details)
        weights = _PATCHES * (grey[best] == query.people.grey.all())
        likeness[best] += weights * (self._by_patches(probes, keys[best]) - likeness[best])
        scores = (scores + likeness).round(_DECIMALS)
        best = best[np.argsort(-scores[best], kind="stable")]
        if len(rest):  # They stay below the shortlist, in their own order.
            scores[rest] -= max(0, scores[rest[0]] - scores[best[-1]] + 1e-3)
        order = np.concatenate([best, rest])
        rivals = best[:_RIVALS]
        lens = self._lens(bool(plain[best[0]]))
        places = pool.places(lens)[among[rivals]]
        chances = calibration.probabilities(
            scores[order], spreads[best[0]], places @ places.T, lens.space.repeats, sifted
        )
        return Ranked(keys[order], scores[order], chances, probes)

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

    def _likeness(
        self, query: Query, pool: Pool, among: Indices, plain: bool
    ) -> tuple[Floats, float]:
        """Give candidates' likeness in deviations above the crowd's, and that deviation."""
        lens = self._lens(plain)
        sought, crowd, places = (
            lens.space.without(query.members, side)
            for side in (lens.place(query.comparable(plain)), lens.crowd, pool.places(lens))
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

    def _lens(self, plain: bool) -> Lens:
        plain &= self._colourless is not None
        if plain not in self._lenses:
            self._lenses[plain] = Lens(self._sample, self._colourless if plain else None)
        return self._lenses[plain]


def _strangers(scores: Floats, usual: tuple[float, float]) -> tuple[float, float]:
    """Give the middle and the spread of strangers' scores. The person sought may be among them."""
    low, middle, high = np.quantile(scores, (0.16, 0.5, 0.84))
    trust = ((len(scores) - 1) / (len(scores) + _WORTH)) ** 2
    mean, spread = usual + trust * (np.array([middle, (high - low) / 2]) - usual)
    # Much more than is usual means that the person sought is a large part of the crowd.
    return float(min(mean, usual[0] + usual[1])), float(min(spread, 1.15 * usual[1]))
