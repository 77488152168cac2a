"""Ranking people by how well they fit a description (the paper's section 5.2)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from resight.appearance import clothes as worn
from resight.arrays import Flags, Floats, Indices
from resight.description.clothing import BAGS, Clothing
from resight.description.terms import EDGES, Term
from resight.records import TermFit
from resight.shape import support
from resight.shape.estimates import Estimates
from resight.shape.traits import TRAITS

FEWEST = 20
"""The fewest measured sightings whose quartiles mean anything: five in each."""

FITS = ("fit", "not measurable", "near miss", "miss")
"""From best to worst. A person's is the worst of their terms'."""

Seen = tuple[Floats, NDArray[np.intp]]
"""What ``Clothes.chances`` gives."""

_NEAR = 15  # Percentile points from a term's range
_NEARLY = 0.2  # The chance of meeting a term about clothes that makes a near miss
_DOUBT = 0.05  # The chance that a witness, or the network, is simply wrong
_BOUNDS = np.array([0, *EDGES, 100])


@dataclass(frozen=True)
class Standing:
    """How each person stands against one term. A number that does not apply is NaN.

    Attributes:
        term: the term.
        subject: the trait or the item that it is about.
        values: each one's trait, or their chance of having the item.
        uncertainties: a trait's standard deviation.
        percentiles: its place among the others.
        reasons: why there is no value.
        chances: of truly meeting the term.
        fits: indices into ``FITS``.
        weak: whether the value says little.
        borrowed: whether the quartiles are the avatars'.
    """

    term: Term | Clothing
    subject: str
    values: Floats
    uncertainties: Floats
    percentiles: Floats
    reasons: Sequence[str | None]
    chances: Floats
    fits: Indices
    weak: Flags
    borrowed: bool = False

    @property
    def odds(self) -> Floats:
        """The chances, with room for a mistake."""
        return self.chances + _DOUBT

    def explain(self, person: int) -> TermFit:
        """Give one person's standing."""
        value, uncertainty, percentile = (
            None if self.reasons[person] or np.isnan(column[person]) else float(column[person])
            for column in (self.values, self.uncertainties, self.percentiles)
        )
        about = str(self.term), self.subject, FITS[self.fits[person]]
        weak = value is not None and bool(self.weak[person])
        return TermFit(value, uncertainty, self.reasons[person], *about, percentile, weak)


@dataclass(frozen=True)
class Ranking:
    """Everybody's standing against each term."""

    standings: Sequence[Standing]

    @property
    def scores(self) -> Floats:
        """The chance of meeting every term, plus 1 for those whose measured values do."""
        fit = np.all([standing.fits == 0 for standing in self.standings], axis=0)
        return np.asarray(np.prod([standing.chances for standing in self.standings], axis=0) + fit)

    @property
    def odds(self) -> Floats:
        """How likely each person is to be given this description, but for a constant factor."""
        return np.asarray(np.prod([standing.odds for standing in self.standings], axis=0))

    def explain(self, person: int) -> tuple[str, tuple[TermFit, ...]]:
        """Give a person's fit, and their standing on each term."""
        worst = max(standing.fits[person] for standing in self.standings)
        return FITS[worst], tuple(standing.explain(person) for standing in self.standings)


def by_size(term: Term, estimates: Estimates, typical: Estimates, avatars: Floats) -> Standing:
    """Place people among the typical or, if those are few, in ``avatars``: percentiles x traits."""
    index = TRAITS.index(term.trait)
    logs, spreads = estimates.logs[:, index], estimates.spreads[:, index]
    unknown = np.isnan(logs)
    population = np.sort(typical.logs[typical.reasons[:, index] == 0, index])
    if few := len(population) < FEWEST:
        population = avatars[:, index]
    # Equal values share the middle of their places.
    places = population.searchsorted(logs, "left") + population.searchsorted(logs, "right")
    percentiles = places * (50 / len(population))

    bands = sorted(term.bands)
    edges = np.array([-np.inf, *np.percentile(population, EDGES), np.inf])
    below = ndtr((edges - logs[:, None]) / spreads[:, None].clip(1e-6))
    chances = np.diff(np.where(unknown[:, None], _BOUNDS / 100, below))[:, bands].sum(axis=1)

    low, high = _BOUNDS[:-1][bands], _BOUNDS[1:][bands]
    outside = np.maximum(low - percentiles[:, None], percentiles[:, None] - high).min(axis=1)
    inside = np.isin(np.searchsorted(EDGES, percentiles), bands)
    fits = np.select([unknown, inside, outside <= _NEAR], [1, 0, 2], 3)
    reasons = np.array(support.REASONS)[estimates.reasons[:, index]].tolist()
    measures = np.exp(logs), np.exp(logs) * spreads, percentiles
    return Standing(
        term,
        term.trait,
        *measures,
        reasons,
        chances,
        fits,
        estimates.weak[:, index],
        few,
    )


def by_clothes(term: Clothing, seen: Seen, typical: Seen) -> Standing:
    """Judge people's clothes. Where they cannot be seen, the chance is the typical one."""
    (values, causes), shown = seen, typical[0][typical[1] == 0]
    chances, known = 1 - values if term.negated else values, causes == 0
    fits = np.select([~known, chances > 0.5, chances > _NEARLY], [1, 0, 2], 3)
    chances = np.where(known, chances, (abs(term.negated - shown).sum() + 0.3) / (len(shown) + 1))
    blank, reasons = np.full_like(values, np.nan), np.array(worn.REASONS)[causes].tolist()
    # A dark bag on a dark coat, or one on the far side, goes unseen.
    weak = (values < 0.5) & (term.item in BAGS)
    return Standing(term, term.item, values, blank, blank, reasons, chances, fits, weak)
