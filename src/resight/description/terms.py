"""The typed query: a trait, and where in the gallery's range it should lie."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import permutations

from resight.description.clothing import Clothing
from resight.errors import UsageError
from resight.shape.traits import TRAITS

EDGES = (10, 25, 40, 60, 75, 90)
"""Percentiles that part a trait's range into seven bands."""

_BANDS = {
    "very small": range(1),
    "small": range(2),
    "slightly small": range(3),
    "medium": range(2, 5),
    "slightly large": range(4, 7),
    "large": range(5, 7),
    "very large": range(6, 7),
}
SIZES = tuple(_BANDS)

_WORDING = {
    "neck": ("short", "long", "neck"),
    "chest": ("small", "large", "chest"),
    "body": ("thin", "heavy", "build"),
    "head_length": ("short", "long", "head"),
    "head_width": ("narrow", "wide", "head"),
    "shoulders": ("narrow", "broad", "shoulders"),
    "waist": ("small", "large", "waist"),
    "hips": ("narrow", "wide", "hips"),
    "legs": ("short", "long", "legs"),
    "arms": ("short", "long", "arms"),
}


@dataclass(frozen=True)
class Term:
    """One condition of a description, such as ``Term("neck", "very large")``.

    Attributes:
        trait: one of the ten traits.
        size: "small" is the lowest quarter, "medium" the middle half and "large" the top quarter.
            "very" narrows an end to a tenth, and "slightly" widens it to four tenths. A tuple
            accepts any of its sizes.
        negated: accept everything else instead.
    """

    trait: str
    size: str | tuple[str, ...]
    negated: bool = False

    def __post_init__(self) -> None:
        if self.trait not in TRAITS:
            raise UsageError(f"unknown trait {self.trait!r}: choose from {', '.join(TRAITS)}")
        if not self._sizes or not all(size in SIZES for size in self._sizes):
            raise UsageError(f"unknown size {self.size!r}: choose from {', '.join(SIZES)}")

    @property
    def _sizes(self) -> tuple[str, ...]:
        return self.size if isinstance(self.size, tuple) else (self.size,)

    @property
    def bands(self) -> frozenset[int]:
        """The bands between the ``EDGES`` that it accepts, from 0."""
        named = frozenset(band for size in self._sizes for band in _BANDS[size])
        return frozenset(range(len(EDGES) + 1)) - named if self.negated else named

    def __str__(self) -> str:
        low, high, noun = _WORDING[self.trait]
        sizes = [size.replace("small", low).replace("large", high) for size in self._sizes]
        noun = self.trait.replace("_", " ") if noun == "head" and sizes == ["medium"] else noun
        if not self.negated:
            return f"{' or '.join(sizes)} {noun}"
        return f"{'neither' if sizes[1:] else 'not'} {' nor '.join(sizes)} {noun}"


def consistent(terms: Iterable[tuple[Term | Clothing, str]]) -> tuple[Term | Clothing, ...]:
    """Drop repeats from terms, each given with its words, and refuse any that nobody can meet."""
    worded = dict(terms)
    sizes = ([t for t in worded if isinstance(t, Term) and t.trait == trait] for trait in TRAITS)
    clothes = permutations((term for term in worded if isinstance(term, Clothing)), 2)
    clashes: list[Iterable[Term | Clothing]] = [
        *(same for same in sizes if same and not frozenset.intersection(*(t.bands for t in same))),
        *((asked, denied) for asked, denied in clothes if denied.excludes(asked)),
    ]
    if clashes:
        quoted = " and ".join(f'"{worded[term]}"' for term in clashes[0])
        raise UsageError(f"the description contradicts itself: nobody fits {quoted}")
    return tuple(worded)
