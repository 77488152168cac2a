"""Density-distance salience matching, on the person network's patches."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from resight.appearance.evidence import explained
from resight.appearance.looks import STEP
from resight.arrays import Floats, Positions, Records
from resight.parallel import in_slices
from resight.people.parts import GRID, MAP
from resight.records import PatchMatch
from resight.salience import outliers
from resight.salience.correspondence import Patches, adjacency_search
from resight.salience.matcher import trust_in
from resight.salience.settings import Settings
from resight.salience.similarity import match_terms

_CELL = MAP[0] // GRID[0]
_NAMES = np.array(["background", "head", "top", "bottom", "limbs and shoes", "backpack", "bag"])
_SAMPLE = 32  # References that set the bounds of salience


@dataclass(frozen=True)
class Marked:
    """People's patches, each with its salience and the part that it shows."""

    patches: Patches
    salience: Floats
    parts: Positions

    @classmethod
    def join(cls, several: Sequence[Self]) -> Self:
        """Put several sets of people one after another."""
        arrays = (
            np.concatenate([getattr(one, name) for one in several])
            for name in ("salience", "parts")
        )
        return cls(Patches.join([one.patches for one in several]), *arrays)

    def __getitem__(self, person: int) -> Self:
        one = slice(person, person + 1)
        return type(self)(self.patches[one], self.salience[one], self.parts[one])


class PatchMatcher:
    """Eq. 1-16, against the ``DETAIL`` records of reference people.

    Attributes:
        references: those people.
        salience_seconds: the time spent so far on finding salience.
    """

    def __init__(self, references: Records, settings: Settings) -> None:
        self._settings, self.salience_seconds = settings, 0.0
        self._known, self._trust = _patches(references), trust_in(len(references), settings)
        self._bounds = np.quantile(self._outlierness(self._known[:_SAMPLE])[0], (0.01, 0.99))
        self.references = self.mark(references)

    def mark(self, details: Records) -> Marked:
        """Find people's salience. A patch has only as much of it as lies on the person."""
        patches, began = _patches(details), time.perf_counter()
        distance, density = self._outlierness(patches)
        self.salience_seconds += time.perf_counter() - began
        scaled = np.interp(distance, self._bounds, (0, 1)).astype(np.float32)
        salience = (
            self._trust * outliers.combined_salience(density, scaled, self._settings.alpha)
            + 1
            - self._trust
        )
        cells = details["cover"].reshape(len(details), GRID[0], _CELL, GRID[1], _CELL)
        covered = cells.sum(axis=(2, 4), dtype=np.float32).reshape(salience.shape) / (
            255 * _CELL**2
        )
        return Marked(patches, salience * covered, details["parts"].reshape(salience.shape))

    def scores(self, probes: Marked, candidates: Marked) -> Floats:
        """Score probes x candidates, as a share of what each would score with itself."""
        own, theirs = (
            np.vecdot(side.salience, side.salience) + 1e-3 for side in (probes, candidates)
        )
        return np.asarray(
            self._terms(probes, candidates)[0].sum(axis=1).T / np.sqrt(own[:, None] * theirs)
        )

    def explain(self, probes: Marked, candidate: Marked) -> tuple[str, tuple[PatchMatch, ...], int]:
        """Give one candidate's reason and strongest patches, and the probe that those are in."""
        terms, positions = self._terms(probes, candidate)
        best = int(terms[0].sum(axis=0).argmax())
        kept, names = np.arange(terms.shape[1]), _NAMES[probes.parts[best]]
        return *explained(terms[..., best], positions[..., best], kept, names, self._settings), best

    def _terms(self, probes: Marked, candidates: Marked) -> tuple[Floats, Positions]:
        return match_terms(
            probes.patches, probes.salience, candidates.patches, candidates.salience, self._settings
        )

    def _outlierness(self, patches: Patches) -> Floats:
        def of(part: slice) -> Floats:
            found = adjacency_search(patches[part], self._known, self._settings.slack)
            return outliers.distance_and_density(outliers.sorted_distances(found), self._settings)

        return np.concatenate(in_slices(of, len(patches), 16), axis=1)


def _patches(details: Records) -> Patches:
    values = details["patches"].astype(np.int16)
    return Patches(values, np.einsum("...d,...d->...", values, values, dtype=np.int32), STEP)
