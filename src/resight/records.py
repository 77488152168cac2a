"""The typed results that the library returns. The command line prints them as JSON."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, overload

Box = tuple[int, int, int, int]
"""Left, top, right and bottom in pixels; the last two lie just outside the box."""

Progress = Callable[[int, int], None]
"""Called with the amount of work done, and the whole amount."""


@dataclass(frozen=True)
class Sighting:
    """One person, on one camera, at one time.

    Attributes:
        id: its number in the gallery, which is never used again.
        source: the file that it came from; None for an array.
        camera: the camera's name.
        start: seconds into the source at which it begins; None for a picture.
        end: the same for its end.
        time: the local clock time at which it begins; None where that is unknown.
        end_time: the same for its end.
        time_verified: true if the user gave the time, false if the file only claims it.
        box: where the person is in the upright picture, or in the frame of their best view.
        silhouette: whether it was added as a mask. It then has a shape, and no colours.
    """

    id: int
    source: Path | None
    camera: str
    start: float | None
    end: float | None
    time: datetime | None
    end_time: datetime | None
    time_verified: bool
    box: Box
    silhouette: bool


@dataclass(frozen=True)
class Source:
    """A file or an array that has been added.

    Attributes:
        source: the file; None for an array.
        camera: the camera's name.
        time: the local clock time at its start; None where that is unknown.
        time_verified: true if the user gave the time, false if the file only claims it.
        duration: a video's seconds; None for a picture.
        sightings: how many the gallery has from it.
        complete: false for a video that an interrupted ``add`` has not finished.
        damage: what was found wrong with it, if anything.
        sha256: the hash of its content.
    """

    source: Path | None
    camera: str
    time: datetime | None
    time_verified: bool
    duration: float | None
    sightings: int
    complete: bool
    damage: str | None
    sha256: str


@dataclass(frozen=True)
class PatchMatch:
    """A pair of patches that carries a match.

    Attributes:
        query: left, top, right and bottom in the query, as shares of its width and height.
        match: the same in the sighting.
        share: this pair's part of the patch similarity.
    """

    query: tuple[float, float, float, float]
    match: tuple[float, float, float, float]
    share: float


@dataclass(frozen=True)
class Salience:
    """How unusual each patch of two people is, from 0 to 1, in rows from the top."""

    query: tuple[tuple[float, ...], ...]
    match: tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Verdict:
    """An operator's word on two sightings, and when it was given."""

    a: int
    b: int
    same: bool
    time: datetime


@dataclass(frozen=True)
class Trait:
    """One measurement of a person's shape.

    Attributes:
        value: a length or a girth over the person's height, or for ``body`` kilograms over the
            cube of the height in metres. None where it is not measurable.
        uncertainty: its standard deviation.
        reason: why it is not measurable.
    """

    value: float | None
    uncertainty: float | None
    reason: str | None


@dataclass(frozen=True)
class TermFit(Trait):
    """How a sighting stands against one term of a description.

    For clothes, ``value`` is the chance that the person has the item in that colour.

    Attributes:
        term: the term, in words.
        trait: the trait's name, or the item's.
        fit: "fit", "near miss", "miss" or "not measurable".
        percentile: the value's place in the gallery, from 0 to 100; None for clothes.
        weak: whether the picture shows it so poorly that the fit says little.
    """

    term: str
    trait: str
    fit: str
    percentile: float | None
    weak: bool


@dataclass(frozen=True)
class Match:
    """A sighting that resembles the query. It is a lead, not an identification.

    Attributes:
        sighting: who and where.
        score: higher is more alike. Only scores of one search can be compared.
        probability: that it is the same person; None where nothing is calibrated.
        reason: which parts of the body carry the match, in words.
        patches: the strongest pairs of patches that do not overlap, best first.
        photo: which of the query's photos those patches are in, from 0.
        fit: for a description, the worst of its terms' fits.
        terms: for a description, the sighting's standing on each term.
        confirmed: true or false where verdicts say whether it is the person sought.
        salience: the default method's maps of that photo and of the sighting.
    """

    sighting: Sighting
    score: float
    probability: float | None
    reason: str
    patches: tuple[PatchMatch, ...] = ()
    photo: int = 0
    fit: str | None = None
    terms: tuple[TermFit, ...] = ()
    confirmed: bool | None = None
    salience: Salience | None = None

    @property
    def source(self) -> Path | None:
        """The sighting's file."""
        return self.sighting.source

    @property
    def camera(self) -> str:
        """The sighting's camera."""
        return self.sighting.camera

    @property
    def start(self) -> float | None:
        """The sighting's start."""
        return self.sighting.start

    @property
    def end(self) -> float | None:
        """The sighting's end."""
        return self.sighting.end


@dataclass(frozen=True)
class Results(Sequence[Match]):
    """A search's matches, best first.

    Attributes:
        matches: what iterating gives.
        found: whether any match is likely; None for a method with no calibration.
        method: the method's name.
        searched: how many sightings passed the filters.
        undated: how many a time filter left out because their time is unknown.
        notes: what the user should know before relying on the list.
        reading: the terms that a description was read as.
        like: the default method's stored query pictures, which a ``photo`` counts after the photos.
    """

    matches: tuple[Match, ...]
    found: bool | None
    method: str
    searched: int
    undated: int
    notes: tuple[str, ...]
    reading: tuple[str, ...] = ()
    like: tuple[int, ...] = ()

    @overload
    def __getitem__(self, index: int) -> Match: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Match]: ...
    def __getitem__(self, index: int | slice) -> Match | Sequence[Match]:
        return self.matches[index]

    def __len__(self) -> int:
        return len(self.matches)


@dataclass(frozen=True)
class Listing:
    """Sightings, in the order asked for.

    Attributes:
        sightings: what iterating gives.
        total: how many passed the filters, before ``top`` cut the list.
        undated: how many a time filter left out because their time is unknown.
    """

    sightings: tuple[Sighting, ...]
    total: int
    undated: int

    def __iter__(self) -> Iterator[Sighting]:
        return iter(self.sightings)

    def __getitem__(self, index: int) -> Sighting:
        return self.sightings[index]

    def __len__(self) -> int:
        return len(self.sightings)


@dataclass(frozen=True)
class Skipped:
    """A file or folder that could not be read, and why."""

    source: Path
    cause: str


@dataclass(frozen=True)
class Added:
    """What an ``add`` did.

    Attributes:
        sightings: the new sightings' ids.
        known: how many the gallery already had.
        forgotten: how many were left out because they had been erased before.
        skipped: the inputs that could not be read.
        notes: what the user should know.
        sources: each input that the gallery now has, with the camera and start that it took.
    """

    sightings: tuple[int, ...]
    known: int
    forgotten: int
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]
    sources: tuple[Source, ...]


class Erased(tuple[int, ...]):
    """The ids of the sightings that ``forget`` chose.

    Attributes:
        remaining: the recordings and pictures that they came from, and that still show them.
    """

    remaining: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Entry:
    """A search, verdict, edit or erasure in the log. ``action`` is its command's name."""

    time: datetime
    action: str
    detail: dict[str, Any]


@dataclass(frozen=True)
class Checked:
    """What a ``check`` found.

    Attributes:
        ok: whether the gallery is now whole.
        sightings: how many it looked at.
        repaired: what it put right.
        damaged: what it could not, with what to do about it.
    """

    ok: bool
    sightings: int
    repaired: tuple[str, ...]
    damaged: tuple[str, ...]


@dataclass(frozen=True)
class Person:
    """The traits measured in one picture, by name. An array has no ``source``."""

    source: Path | None
    traits: dict[str, Trait]


@dataclass(frozen=True)
class Measured:
    """What a ``measure`` found.

    Attributes:
        people: what iterating gives, in the order of the inputs.
        skipped: the files that could not be read.
    """

    people: tuple[Person, ...]
    skipped: tuple[Skipped, ...]

    def __iter__(self) -> Iterator[Person]:
        return iter(self.people)

    def __getitem__(self, index: int) -> Person:
        return self.people[index]

    def __len__(self) -> int:
        return len(self.people)


@dataclass(frozen=True)
class Distribution:
    """A trait's range among the sightings in which it was ``measured``."""

    measured: int
    minimum: float
    lower_quartile: float
    median: float
    upper_quartile: float
    maximum: float


@dataclass(frozen=True)
class Stats:
    """A gallery's contents.

    Attributes:
        sightings: how many it has.
        sources: how many files and arrays have been added.
        cameras: the number of sightings on each camera.
        undated: how many sightings have no clock time.
        first: the earliest clock time.
        last: the latest.
        bytes: the size on disk.
        silhouettes: how many sightings were added as masks.
        traits: the range of each trait that any sighting supports.
    """

    sightings: int
    sources: int
    cameras: dict[str, int]
    undated: int
    first: datetime | None
    last: datetime | None
    bytes: int
    silhouettes: int
    traits: dict[str, Distribution]


def sighting_keys(sighting: Sighting) -> dict[str, object]:
    """Give a sighting's JSON keys."""
    keys = vars(sighting).copy()
    return {"sighting": keys.pop("id"), **keys}


def to_json(document: object) -> str:
    """Write records as one JSON document."""

    def convert(value: Any) -> object:
        if isinstance(value, datetime):
            return value.isoformat()
        return str(value) if isinstance(value, Path) else vars(value)

    return json.dumps(document, default=convert)
