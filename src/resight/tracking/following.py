"""Following a detected person from frame to frame, by how they looked then."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from resight.arrays import Floats, Picture
from resight.media.video import Frame
from resight.people.boxes import Boxes, centres, sizes

_TALL = 32  # A person's height in a pattern
_LONGEST = 1920  # Frames are shrunk to this.
_REACH = 0.25, 2.5  # How far to search, in heights: at once, and for each second
_PULL = 0.6  # What straying by a whole reach from the expected place costs


class Moment:
    """A frame, with its picture at any scale.

    Attributes:
        shift: how far the scene has moved in the picture since the start, as a camera turns.
    """

    def __init__(self, frame: Frame) -> None:
        self.frame, self.time, self.shift = frame, frame.time, np.zeros(2)
        self.shrink = max(1, max(frame.size) / _LONGEST)

    @cached_property
    def _levels(self) -> list[Picture]:
        return [self.frame.pixels(self.shrink)]

    @property
    def pixels(self) -> Picture:
        """The picture, smaller than the frame by ``shrink``."""
        return self._levels[0]

    def patch(self, middle: Boxes, size: Sequence[int], step: Boxes | float) -> Picture:
        """Cut out so many pixels, each worth a step of the frame's. Its edge repeats beyond it."""
        steps = np.broadcast_to(step, 2) / self.shrink
        level = int(np.log2(max(1, 1.3 * steps.min())))
        while len(self._levels) <= level:
            self._levels.append(np.asarray(cv2.pyrDown(self._levels[-1])))
        corner = middle / self.shrink - steps * (np.array(size) - 1) / 2 - 0.5
        move, how = (
            np.c_[np.diag(steps), corner] / 2**level,
            cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
        return np.asarray(
            cv2.warpAffine(
                self._levels[level], move, size, flags=how, borderMode=cv2.BORDER_REPLICATE
            )
        )


@dataclass(frozen=True)
class Trail:
    """Where a person seems to be at each of some moments.

    Attributes:
        places: their middle, in the scene: less the moment's shift.
        misfits: 0 where the picture is just like them, and 1 where any place nearby would do.
    """

    places: Boxes
    misfits: Boxes

    @property
    def backwards(self) -> "Trail":
        """The same, in the other order."""
        return Trail(self.places[::-1], self.misfits[::-1])


class Follower:
    """Seeks one person's head and trunk, which change less than their legs."""

    def __init__(self, moment: Moment, box: Boxes) -> None:
        width, height = sizes(box)
        self._step = max(height, 1.5 * width, 8) / _TALL
        self._lift = np.array([0, 0.12 * height])
        self._size = np.maximum(sizes(box) * (0.7, 0.68) / self._step, 3).round().astype(int)
        self._pattern = moment.patch(centres(box) - self._lift, self._size.tolist(), self._step)
        self._time, self._speed = moment.time, np.zeros(2)
        self._places, self._misfits = [centres(box) - moment.shift], [0.0]

    @property
    def trail(self) -> Trail:
        """All the places so far, from that of the detection on."""
        return Trail(np.array(self._places), np.array(self._misfits))

    def restarted(self) -> "Follower":
        """Give a follower of the same person, whose trail begins where this one's ends."""
        other = copy(self)
        other._places, other._misfits, other._speed = self._places[-1:], [0.0], np.zeros(2)
        return other

    def follow(self, moments: Sequence[Moment]) -> Trail:
        """Go on through these moments, forward or back in time."""
        for moment in moments:
            span, self._time = max(abs(moment.time - self._time), 1e-3), moment.time
            expected = self._places[-1] + self._speed * span
            reach = round(_TALL * min(_REACH[0] + _REACH[1] * span, 2))
            size = (self._size + 2 * reach).tolist()
            area = moment.patch(expected + moment.shift - self._lift, size, self._step)
            errors = np.asarray(cv2.matchTemplate(area, self._pattern, cv2.TM_SQDIFF), np.float32)
            errors /= errors.mean() + 20 * self._pattern.size
            away = np.square(np.linspace(-1, 1, 2 * reach + 1, dtype=np.float32))
            costs = errors + _PULL * (away + away[:, None])
            row, column = np.unravel_index(costs.argmin(), costs.shape)
            offset = np.array([_vertex(costs[row], column), _vertex(costs[:, column], row)]) - reach
            misfit = float(errors[row, column])
            place = expected + offset * self._step
            trust = np.clip(1.2 - 2 * misfit, 0, 0.7) / (1 + (len(self._places) > 1))
            self._speed += trust * ((place - self._places[-1]) / span - self._speed)
            self._places.append(place)
            self._misfits.append(misfit)
        return self.trail

    def stay(self, moments: Sequence[Moment]) -> None:
        """Go on through moments in which the person has not moved."""
        self._places += self._places[-1:] * len(moments)
        self._misfits += self._misfits[-1:] * len(moments)
        self._time, self._speed = moments[-1].time, np.zeros(2)


def _vertex(costs: Floats, least: np.intp) -> float:
    """Place a minimum between pixels."""
    if not 0 < least < len(costs) - 1:
        return float(least)
    before, here, after = costs[least - 1 : least + 2].tolist()
    return float(least + (before - after) / (2 * (before - 2 * here + after) + 1e-9))
