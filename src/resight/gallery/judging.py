"""Judging a gallery by a description: everybody roughly, and a pool of them exactly."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from resight.arrays import Flags, Floats, Indices
from resight.description.clothing import Clothing
from resight.description.parser import Description
from resight.description.ranking import FEWEST, Ranking, Seen, Standing, by_clothes, by_size
from resight.description.terms import Term
from resight.gallery import catalogue, sieves
from resight.gallery.blocks import Roll
from resight.gallery.database import Database
from resight.gallery.group import Group
from resight.gallery.scope import Scope
from resight.models import trait_weights
from resight.records import Match, Progress, TermFit
from resight.shape.estimates import Estimates


class Norms:
    """A gallery's typical sightings, so that a filter never changes who fits."""

    typical: Group

    def __init__(self, database: Database) -> None:
        self.database = database
        self._roll: Roll | None = None

    def catch_up(self, roll: Roll, progress: Progress | None) -> None:
        """Draw them again if the gallery has changed."""
        if roll is not self._roll:
            with self.database.transaction() as db:
                ids = catalogue.sample(db, catalogue.TYPICAL, silhouettes=True)
            self.typical = Group(self.database, np.array(sorted(ids), np.int64), progress=progress)
            self._roll = roll


class Judge:
    """One description, over the sightings in a scope."""

    def __init__(
        self,
        norms: Norms,
        scope: Scope,
        description: Description,
        regressor: str,
        progress: Progress | None,
    ) -> None:
        norms.catch_up(scope.roll, progress)
        self._norms, self._regressor, self._progress = norms, regressor, progress
        self._description, self._terms = description, description.terms
        self._rough: list[tuple[Indices, Standing]] = []
        for term in self._terms:
            if isinstance(term, Term):
                levels, sizes = sieves.sizes(scope, term.trait, regressor, progress)
                self._rough.append((levels, self._by_size(term, sizes)))
            else:
                levels, seen = sieves.worn(scope, term, progress)
                self._rough.append((levels, self._by_clothes(term, seen)))

    @property
    def reading(self) -> tuple[str, ...]:
        """The terms, in words."""
        return tuple(map(str, self._terms))

    def rough_scores(self) -> Floats:
        """Give about what ``Ranking.scores`` would."""
        chances = reduce(np.multiply, (np.float32(s.chances).take(at) for at, s in self._rough))
        return np.asarray(
            chances + reduce(np.logical_and, ((s.fits == 0).take(at) for at, s in self._rough))
        )

    def rough_evidence(self) -> Floats:
        """Give about what ``evidence`` would, but for a constant."""
        return np.asarray(sum(np.log(np.float32(s.odds)).take(at) for at, s in self._rough))

    def exactly(self, ids: Indices) -> "Judged":
        """Judge these sightings, in order of id."""
        norms = self._norms
        group = Group(norms.database, ids, norms.typical, self._progress)
        return Judged(ids, self._ranking(group))

    def evidence(self, judged: "Judged") -> Floats:
        """Give the logarithm of how much likelier the description makes each than the average."""
        usual = float(self._ranking(self._norms.typical).odds.mean())
        return np.asarray(np.log(judged.ranking.odds / usual), np.float32)

    def notes(self, passed: Flags, matches: Sequence[Match]) -> list[str]:
        """Say what limits the description's worth among these sightings."""
        notes, count = list(self._description.notes), np.count_nonzero(passed)
        unknowns = [np.count_nonzero((s.fits == 1).take(at) & passed) for at, s in self._rough]
        pairs = list(zip((standing for _, standing in self._rough), unknowns, strict=True))
        if borrowed := dict.fromkeys(s.subject for s, n in pairs if s.borrowed and n < count):
            notes.append(
                f"The gallery is too small for quartiles of {', '.join(borrowed)}: that takes "
                f"{FEWEST} measured sightings. Sizes and percentiles are the avatar population's."
            )
        notes += [
            f"In {unknown:,} of the {count:,} sightings, {standing.subject} cannot "
            "be measured. They are neither a fit nor ruled out."
            for standing, unknown in pairs
            if unknown
        ]
        for column in zip(*(match.terms for match in matches), strict=True):
            if 2 * sum(term.weak for term in column) > sum(not term.reason for term in column):
                notes.append(f'"{column[0].term}" is weak evidence: these pictures show it poorly.')
        return list(dict.fromkeys(notes))

    def _ranking(self, group: Group) -> Ranking:
        return Ranking(
            [
                self._by_size(term, group.estimates(self._regressor))
                if isinstance(term, Term)
                else self._by_clothes(term, group.clothes.chances(term.item, term.colours))
                for term in self._terms
            ]
        )

    def _by_size(self, term: Term, sizes: Estimates) -> Standing:
        avatars = trait_weights()[f"{self._regressor}_percentiles"]
        return by_size(term, sizes, self._norms.typical.estimates(self._regressor), avatars)

    def _by_clothes(self, term: Clothing, seen: Seen) -> Standing:
        return by_clothes(term, seen, self._norms.typical.clothes.chances(term.item, term.colours))


@dataclass(frozen=True)
class Judged:
    """Some sightings' standing against a description."""

    ids: Indices
    ranking: Ranking

    def annotated(self, match: Match) -> Match:
        """Add to a match how it fits each term."""
        fit, terms = self.ranking.explain(int(self.ids.searchsorted(match.sighting.id)))
        reason = "; ".join(filter(None, [match.reason, *map(_worded, terms)]))
        return replace(match, reason=reason, fit=fit, terms=terms)


def _worded(term: TermFit) -> str:
    if term.value is None:
        return f"{term.trait} not measurable ({term.reason})"
    if term.percentile is None:
        return f"{term.term}: {term.fit}"
    return f"{term.trait} {term.value:#.3g}, percentile {term.percentile:.0f}"
