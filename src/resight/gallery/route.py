"""Where and when a search places its person, laid out by camera."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from resight.appearance.calibration import LIKELY
from resight.records import Match, Results, Sighting

_POSSIBLE = 0.1
_NARROWEST = 0.045  # The share of a timeline that a label takes


@dataclass(frozen=True)
class Stop:
    """A sighting on a timeline.

    Attributes:
        rank: its place in the results, from 1; 0 for one that was searched with.
        standing: "confirmed", "likely" or "possible".
        left: where it begins, as a share of the timeline.
        right: where it ends.
        row: its line in its lane, from 0, so that none hides another.
    """

    sighting: Sighting
    rank: int
    standing: str
    left: float
    right: float
    row: int


@dataclass(frozen=True)
class Lane:
    """One camera's stops, in order of time."""

    camera: str
    stops: tuple[Stop, ...]


@dataclass(frozen=True)
class Route:
    """A timeline, whose cameras come in the order in which the person reaches them.

    Attributes:
        ticks: evenly spaced times, from its start to its end.
        undated: how many sightings belong on it, but have no clock time.
    """

    lanes: tuple[Lane, ...]
    ticks: tuple[datetime, ...]
    undated: int


def route(results: Results, like: Sequence[Sighting]) -> Route:
    """Lay out the sightings that were searched with, and the matches that are at least possible."""
    standings = [(sighting, 0, "confirmed") for sighting in like]
    standings += [
        (m.sighting, rank, word) for rank, m in enumerate(results, 1) if (word := standing(m))
    ]
    dated = sorted(
        (
            (s.time, s.end_time, s, rank, word)
            for s, rank, word in standings
            if s.time and s.end_time
        ),
        key=lambda stop: stop[0],
    )
    if not dated:
        return Route((), (), len(standings))
    first, last = dated[0][0], max(stop[1] for stop in dated)
    margin = max((last - first) / 25, timedelta(seconds=2))
    first, length = first - margin, last - first + 2 * margin
    lanes: dict[str, list[Stop]] = defaultdict(list)
    for start, end, sighting, rank, word in dated:
        ends = (start - first) / length, (end - first) / length
        stops = lanes[sighting.camera]
        taken = {stop.row for stop in stops if max(stop.right, stop.left + _NARROWEST) > ends[0]}
        stops.append(Stop(sighting, rank, word, *ends, min({*range(len(taken) + 1)} - taken)))
    return Route(
        tuple(Lane(camera, tuple(stops)) for camera, stops in lanes.items()),
        tuple((first + length * step / 4).astimezone() for step in range(5)),
        len(standings) - len(dated),
    )


def standing(match: Match) -> str | None:
    """Say how far a match may be taken for the person. Fitting a description is only possible."""
    if match.confirmed is not None:
        return "confirmed" if match.confirmed else None
    if match.probability is None:
        return "possible" if match.fit in ("fit", None) else None
    if match.probability < _POSSIBLE:
        return None
    return "likely" if match.probability >= LIKELY else "possible"
