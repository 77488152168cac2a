"""Piecing glances together into tracks: sure links at once, and the rest with hindsight."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from resight.people.boxes import Boxes, shared
from resight.people.detector import CERTAIN, SURE
from resight.tracking.change import grown
from resight.tracking.detections import Detection
from resight.tracking.linking import LONGEST_GAP, costs
from resight.tracking.scanning import Glance
from resight.tracking.tracks import Piece, Track, Way, finished

_LINK, _MARGIN = 2, 1.3  # A link is sure below this cost, if every rival costs so much more.
_JOIN = 8  # The most that any may cost
_FAINT = 0.8  # A box with this score may continue a piece, but not begin one.
_EVIDENCE = 3  # About two good detections
_SPARSE = 0.45  # Seconds between frames
_SHOWS = 0.3  # The misfit up to which a trail still shows its person
_HINDSIGHT = 4.0  # Seconds of a later piece to see, before deciding what it continues
_SETTLING = 2.0  # Seconds between such decisions
_INSTALMENT, _OVERLAP = 60, 5  # Seconds


class Tracker:
    """Takes glances in order, and gives each track some seconds after it has ended.

    A long track comes in instalments, so that memory stays flat and little is ever unsaved.
    """

    def __init__(self) -> None:
        self._open: dict[int, Piece] = {}  # By their places among the last glance's people
        self._people: list[Detection] = []
        self._ended: list[Piece] = []
        self._moments: deque[Boxes] = deque()
        self._now = self._settled = self._step = 0.0

    @property
    def position(self) -> float:
        """The time before which everybody is in a track that has been given."""
        pieces = [*self._ended, *self._open.values()]
        return float(min([self._now, *(piece.rows[0][1] for piece in pieces)]))

    def add(self, glance: Glance) -> list[Track]:
        """Take a glance, and give the tracks that are now ready."""
        self._size, self._now = glance.size, glance.times[-1]
        moments = np.column_stack([glance.numbers, glance.times, glance.shifts])
        self._step = np.diff(glance.times).max(initial=0) or self._step
        self._moments.extend(moments[1:])
        while self._moments and self._moments[0][1] < self._now - 3 * LONGEST_GAP:
            self._moments.popleft()
        earlier, self._open, fresh = self._open, {}, {}
        for i, piece in earlier.items():
            trail = self._people[i].after
            piece.lead_on(
                (moments, trail) if trail else None, _alone(self._people[i], glance.people)
            )
        for i, person in enumerate(glance.people):
            if person.stays in earlier:
                self._open[i] = earlier.pop(person.stays)
                self._open[i].stay(moments[-1])
            elif person.stays is None and _counts(person):
                fresh[i] = Piece(person, moments, _alone(person, self._people))
        self._people = glance.people
        matrix, ends, starts = _costs(earlier.values(), fresh.values()), list(earlier), list(fresh)
        for row, column in zip(*np.nonzero(matrix < _LINK), strict=True):
            close = matrix <= matrix[row, column] + _MARGIN
            if close[row].sum() == close[:, column].sum() == 1:
                fresh[starts[column]] = self._join(earlier.pop(ends[row]), fresh[starts[column]])
        self._ended += earlier.values()
        self._open |= {i: piece for i, piece in fresh.items() if piece.best >= SURE}
        if self._now < self._settled + _SETTLING:
            return []
        self._settled = self._now
        return [*self._settle(self._now - _HINDSIGHT), *self._instalments()]

    def finish(self) -> list[Track]:
        """Give all the tracks that are left."""
        self._ended += self._open.values()
        self._open = {}
        return list(self._settle(np.inf))

    def _settle(self, known: float) -> Iterator[Track]:
        """Join what began before a time, the likeliest first, and end what nothing can continue."""
        horizon = known - LONGEST_GAP
        while any(piece.rows[-1][1] < horizon for piece in self._ended):
            from scipy.optimize import linear_sum_assignment  # An empty video need not wait for it.

            later = [*self._ended, *self._open.values()]
            gains = np.minimum(_costs(self._ended, later) - _JOIN, 0)
            pairs = [
                (gains[row, column], self._ended[row], later[column])
                for row, column in zip(*linear_sum_assignment(gains), strict=True)
                if gains[row, column] and later[column].rows[0][1] < known
            ]
            if not pairs:
                break
            _, first, second = min(pairs, key=lambda pair: pair[0])
            self._join(first, second)
            self._ended.remove(second if second in self._ended else first)
            self._open = {i: first if one is second else one for i, one in self._open.items()}
        done = [piece for piece in self._ended if piece.rows[-1][1] < horizon]
        self._ended = [piece for piece in self._ended if piece not in done]
        for piece in done:
            yield self._track(piece, self._beyond(piece.after, piece.rows[-1]))

    def _instalments(self) -> Iterator[Track]:
        for piece in (*self._ended, *self._open.values()):
            if piece.rows[-1][1] > piece.rows[0][1] + _INSTALMENT:
                yield (track := self._track(piece, None))
                piece.since = [] if track.sure else piece.since or piece.rows[:1]
                cut = sum(row[1] < piece.rows[-1][1] - _OVERLAP for row in piece.rows)
                piece.rows, piece.before = piece.rows[max(cut - 1, 1) :], None

    def _track(self, piece: Piece, wake: Boxes | None) -> Track:
        """Give a piece as it stands. What never moves is seldom a person."""
        rows = np.array(piece.rows)
        moved = np.ptp(rows[:, 4:6], axis=0).max() > 0.3 * rows[0, 7] or piece.new > 0.2
        # Where frames are far apart, one may be all that shows somebody.
        enough = _EVIDENCE / 4 if self._step > _SPARSE else _EVIDENCE
        sure = bool(piece.evidence >= enough if moved else piece.best > CERTAIN)
        lead = self._beyond(piece.before, piece.rows[0])[::-1]
        return finished(piece, self._size, lead, wake, sure)

    def _join(self, first: Piece, second: Piece) -> Piece:
        """Fill the gap with a straight line, bent toward the trails that arrive near its ends."""
        a, b = np.array(first.rows[-1]), np.array(second.rows[0])
        adjacent = first.after and first.after[0][-1, 0] == b[0]
        between = (
            first.after[0][1:-1]
            if first.after and adjacent
            else [m for m in self._moments if a[0] < m[0] < b[0]]
        )
        moments = np.reshape(between, (-1, 4))
        shares = (moments[:, 1:2] - a[1]) / (b[1] - a[1])
        states = a[4:] + shares * (b[4:] - a[4:])
        if first.after and second.before and adjacent:
            forward, back = first.after[1].places, second.before[1].places[::-1]
            misses = b[4:6] - forward[-1], a[4:6] - back[0]
            paths = forward[1:-1] + shares * misses[0], back[1:-1] + (1 - shares) * misses[1]
            trust = [np.exp(-np.square(miss / a[7] / 0.3).sum()) for miss in misses]
            states[:, :2] = np.average([states[:, :2], *paths], axis=0, weights=[0.25, *trust])
        first.absorb(second, np.hstack([moments, states]).tolist())
        return first

    def _beyond(self, way: Way | None, row: list[float]) -> Boxes:
        """Give rows for as far as a trail from an end still shows the person."""
        if not way:
            return np.empty((0, len(row)))
        moments, trail = way
        rows = np.column_stack([moments, trail.places, np.tile(row[6:], (len(moments), 1))])[1:-1]
        middles = rows[:, 2:4] + rows[:, 4:6]
        shown = (trail.misfits[1:-1] < _SHOWS) & ((middles > 0) & (middles < self._size)).all(
            axis=1
        )
        return rows[np.logical_and.accumulate(shown)]


def _counts(person: Detection) -> bool:
    """Tell a person from a second box on somebody."""
    adds = person.new is None or person.new >= 0.05 or person.score > 0.98
    return adds and person.score >= _FAINT


def _alone(person: Detection, others: list[Detection]) -> bool:
    reach = grown(person.box, 0.2)
    return not any(shared(reach, other.box) for other in others if other.score > SURE)


def _costs(earlier: Iterable[Piece], later: Iterable[Piece]) -> Boxes:
    return costs(
        [piece.end(last=True) for piece in earlier], [piece.end(last=False) for piece in later]
    )
