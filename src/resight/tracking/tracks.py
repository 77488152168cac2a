"""One person's way through the picture, while it is being pieced together and when it is done."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from resight.arrays import Floats
from resight.people.boxes import Boxes, around, centres, sizes
from resight.tracking.detections import Detection, Glimpse
from resight.tracking.following import Trail
from resight.tracking.paths import POINT, Points

VIEWS = 4
"""The most pictures to keep of one."""

_PLACE, _SIZE = 0.17, 0.8  # The seconds over which each is smoothed
_EDGE = 0.15  # Of a height
_MEMORY = 6  # Detections that an end's colours and speed are judged by
_ALIKE = 0.06  # Pictures whose colours differ by less than this add little to each other.


@dataclass(frozen=True)
class Track:
    """A passage: its ``POINT``s, and its best pictures, the best first.

    Attributes:
        complete: false if it goes on. A later track then overlaps its last seconds.
        key: the same for those two.
        sure: false if it may be no person. It then has only an earlier track's word for it.
    """

    points: Points
    glimpses: Sequence[Glimpse]
    complete: bool
    key: Hashable
    sure: bool


@dataclass(frozen=True)
class Stop:
    """A detection, at its frame's number and time, and at its place in the scene."""

    number: int
    time: float
    place: Boxes
    height: float
    colours: Floats
    weight: float
    at_edge: bool


@dataclass(frozen=True)
class End(Stop):
    """How a piece begins or ends. Its ``colours`` are those of the detections near that end.

    Attributes:
        speed: in pixels a second, forward in time.
        certainty: of that speed, from 0 to 1.
        overall: the colours of the whole piece.
        beyond: the frame's number at the next glance away from the piece; 0 if there is none.
        alone: whether nobody was near enough to hide the person at that glance.
        trail: the way there.
    """

    speed: Boxes
    certainty: float
    overall: Floats
    beyond: int
    alone: bool
    trail: Trail | None


Way = tuple[Boxes, Trail]
"""A trail, after its moments: rows of frame number, time and the camera's shift."""


class Piece:
    """Detections that are surely one person.

    Attributes:
        rows: a moment's four numbers, and the person's middle and size in the scene then.
        before: the way back from its first detection.
        after: the way on from its last.
        since: its first row, while all that has been cut from ``rows`` was not sure.
        evidence: the sum of its detections' signs of being a person.
        best: their highest score.
        new: the most that any of them differed from the empty scene.
    """

    def __init__(self, person: Detection, moments: Boxes, alone: bool) -> None:
        box, now = person.box, moments[-1]
        place, weight = centres(box) - now[2:], person.score**8 * person.clear**2 + 0.01
        at_edge = person.edge < _EDGE
        stop = Stop(int(now[0]), now[1], place, sizes(box)[1], person.colours, weight, at_edge)
        self.rows = [[*now, *place, *sizes(box)]]
        self.before: Way | None = (
            (moments[::-1], person.before.backwards) if person.before else None
        )
        self.after: Way | None = None
        self.key, self.since = tuple(self.rows[0]), list[list[float]]()
        self.pictures = [(person.glimpse, person.colours)] if person.glimpse else []
        self.best, self.new = person.score, person.new or 0
        adds = 1 if person.new is None else min(1, 0.2 + person.new / 0.4)
        self.evidence = adds * (-np.log(1.01 - person.score) - 2)
        self._head, self._tail, self._colours = [stop], [stop], weight * person.colours
        self._alone = {False: alone, True: False}
        self._ends: dict[bool, End] = {}

    def lead_on(self, way: Way | None, alone: bool = False) -> None:
        """Note where its last detection seems to have gone, and whether nobody is there."""
        self.after, self._alone[True], self._ends = way, alone, {}

    def stay(self, moment: Boxes) -> None:
        """Go on to a moment until which the person has stood still."""
        last = self.rows[-1]
        if len(self.rows) > 2 and last[4:] == self.rows[-2][4:] and last[1] < self.rows[-2][1] + 2:
            self.rows.pop()
        self.rows.append([*moment, *last[4:]])
        # The detector does not look again at somebody who has come and stands.
        self.evidence += 0.5 * (self.new > 0.2 and self.best > 0.95)
        stop = replace(self._tail[-1], number=int(moment[0]), time=moment[1])
        self._head, self._tail = [*self._head, stop][:_MEMORY], [*self._tail, stop][-_MEMORY:]
        self.lead_on(None)

    def absorb(self, later: "Piece", between: list[list[float]]) -> None:
        """Go on as a later piece does, after these rows."""
        self.rows += [*between, *later.rows]
        self._head = [*self._head, *later._head][:_MEMORY]
        self._tail = [*self._tail, *later._tail][-_MEMORY:]
        self._colours = self._colours + later._colours
        self.evidence += later.evidence
        self.best, self.new = max(self.best, later.best), max(self.new, later.new)
        self.pictures = _varied([*self.pictures, *later.pictures])
        self.lead_on(later.after, later._alone[True])

    def end(self, last: bool) -> End:
        """Describe how it ends, or how it begins."""
        if last not in self._ends:
            stops, way = (self._tail[::-1], self.after) if last else (self._head, self.before)
            ages = np.array([stop.time for stop in stops]) - stops[0].time
            weights = np.exp(-abs(ages) / 0.7)
            lags = weights * (ages - np.average(ages, weights=weights))
            spread = lags @ ages
            colours = np.exp(-abs(ages) / 3) @ np.array([s.weight * s.colours for s in stops])
            self._ends[last] = End(
                **vars(stops[0]) | {"colours": colours / np.linalg.norm(colours)},
                speed=lags @ np.array([stop.place for stop in stops]) / (spread + 0.02),
                certainty=spread / (spread + 0.06),
                overall=self._colours / np.linalg.norm(self._colours),
                beyond=int(way[0][-1, 0]) if way else 0,
                alone=self._alone[last],
                trail=way[1] if way else None,
            )
        return self._ends[last]


def _varied(offered: list[tuple[Glimpse, Floats]]) -> list[tuple[Glimpse, Floats]]:
    """Choose the best pictures, marking each down for its likeness to a better one."""
    worths = np.array([glimpse.worth for glimpse, _ in offered])
    colours = np.array([colours for _, colours in offered])
    adds, chosen = worths, []
    for _ in range(min(VIEWS, len(offered))):
        chosen.append(best := int(adds.argmax()))
        adds = np.minimum(adds, worths * (0.5 + 0.5 * (1 - colours @ colours[best]) / _ALIKE))
        adds[best] = -1
    return [offered[i] for i in chosen]


def finished(
    piece: Piece, frame: Sequence[int], lead: Boxes, wake: Boxes | None, sure: bool
) -> Track:
    """Smooth a piece, with these rows before and after it. One that goes on has none after."""
    rows = np.vstack([*piece.since, lead, piece.rows, *([] if wake is None else [wake])])
    times = rows[:, 1]
    middles, extents = (
        _smoothed(times, rows[:, 4:6], _PLACE),
        _smoothed(times, rows[:, 6:], _SIZE),
    )
    boxes = around(middles + rows[:, 2:4], extents).clip(0, np.tile(frame, 2))
    points = np.rec.fromarrays([rows[:, 0], times, boxes], POINT)
    glimpses = [glimpse for glimpse, _ in piece.pictures]
    good = [glimpse for glimpse in glimpses if glimpse.worth >= 0.4 * glimpses[0].worth]
    return Track(points[sizes(boxes).min(axis=1) > 0], good, wake is not None, piece.key, sure)


def _smoothed(times: Boxes, values: Boxes, seconds: float) -> Boxes:
    """Average each row with its neighbours, as far one way as the other."""
    sums, totals = values.copy(), np.ones((len(values), 1))
    for lag in range(1, min(int(20 * seconds) + 1, (len(values) + 1) // 2)):
        now = times[lag:-lag]
        gaps = np.maximum(now - times[: -2 * lag], times[2 * lag :] - now)[:, None]
        weights = np.exp(-0.5 * np.square(gaps / seconds))
        sums[lag:-lag] += weights * (values[: -2 * lag] + values[2 * lag :])
        totals[lag:-lag] += 2 * weights
    return sums / totals
