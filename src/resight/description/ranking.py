"""Ranking people by how well their traits fit a description (the paper's section 5.2)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from resight.arrays import Floats
from resight.description.terms import EDGES, Term
from resight.records import TermFit
from resight.shape.estimates import Estimates
from resight.shape.traits import TRAITS

FEWEST = 20
"""The fewest measured sightings whose quartiles mean anything: five in each."""

FITS = ("fit", "not measurable", "near miss", "miss")
"""From best to worst. A person's is the worst of their terms'."""

_NEAR = 15  # Percentile points from a term's range
_BOUNDS = np.array([0, *EDGES, 100])


@dataclass(frozen=True)
class Ranking:
    """How each person stands against each term. The arrays are people x terms."""

    terms: Sequence[Term]
    estimates: Estimates
    percentiles: Floats
    chances: Floats
    fits: Floats
    borrowed: tuple[str, ...]
    """The traits whose quartiles are the avatars'."""

    @property
    def scores(self) -> Floats:
        """The chance of meeting every term, plus 1 for those whose measured values do."""
        return np.asarray(self.chances.prod(axis=1) + (self.fits.max(axis=1) == 0))

    def explain(self, person: int) -> tuple[str, tuple[TermFit, ...]]:
        """Give a person's fit, and their standing on each term."""
        traits, explained = self.estimates.traits(person), []
        for term, place, fit in zip(
            self.terms, self.percentiles[person], self.fits[person], strict=True
        ):
            trait = traits[term.trait]
            percentile = None if trait.value is None else float(place)
            explained.append(
                TermFit(
                    trait.value,
                    trait.uncertainty,
                    trait.reason,
                    str(term),
                    term.trait,
                    FITS[fit],
                    percentile,
                )
            )
        return FITS[self.fits[person].max()], tuple(explained)


def rank(terms: Sequence[Term], estimates: Estimates, avatars: Floats) -> Ranking:
    """Place everybody among the rest or, if they are few, in ``avatars``: percentiles x traits."""
    columns, borrowed = [], []
    for term in terms:
        index = TRAITS.index(term.trait)
        logs, spreads = estimates.logs[:, index], estimates.spreads[:, index]
        unknown = np.isnan(logs)
        population = np.sort(logs[~unknown])
        if len(population) < FEWEST:
            population = avatars[:, index]
            borrowed += [term.trait] if not unknown.all() else []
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
        columns.append(
            (percentiles, chances, np.select([unknown, inside, outside <= _NEAR], [1, 0, 2], 3))
        )
    percentiles, chances, fits = (np.stack(parts, axis=1) for parts in zip(*columns, strict=True))
    return Ranking(terms, estimates, percentiles, chances, fits, tuple(dict.fromkeys(borrowed)))
