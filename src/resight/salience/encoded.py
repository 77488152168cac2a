"""What a matcher keeps of a set of pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from resight.arrays import Flags, Floats, Indices
from resight.salience.correspondence import Patches


@dataclass(frozen=True)
class Encoded:
    """Pictures, ready to be compared.

    Attributes:
        patches: their descriptors.
        salience: pictures x positions.
        weight: one factor a picture, on every score in which it is the candidate.
        grey: which pictures a ranker has marked as showing no colours.
        colours: each picture's SDALF histograms and regions; empty unless the method uses them.
    """

    patches: Patches
    salience: Floats
    weight: Floats
    grey: Flags
    colours: list[tuple[Floats, Floats]]

    @classmethod
    def of(cls, patches: Patches, salience: Floats, colours: list[tuple[Floats, Floats]]) -> Self:
        """Gather pictures that are not yet weighted or marked."""
        count = len(patches)
        return cls(patches, salience, np.ones(count, np.float32), np.zeros(count, bool), colours)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Put several sets of pictures one after another."""
        return cls(
            Patches.join([part.patches for part in parts]),
            np.concatenate([part.salience for part in parts]),
            np.concatenate([part.weight for part in parts]),
            np.concatenate([part.grey for part in parts]),
            [colours for part in parts for colours in part.colours],
        )

    def __len__(self) -> int:
        return len(self.patches)

    def __getitem__(self, which: slice | Indices) -> Self:
        colours = self.colours and [self.colours[i] for i in np.arange(len(self))[which]]
        arrays = self.salience[which], self.weight[which], self.grey[which]
        return type(self)(self.patches[which], *arrays, colours)
