"""Going through a video, and running the detector only where and when something has changed."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import numpy as np

from resight.arrays import Grey
from resight.media.video import Frame
from resight.people.boxes import Boxes, around, inside, iou, region, sizes
from resight.people.detector import CERTAIN, SURE, Detector, distinct, survey_scale
from resight.tracking import change
from resight.tracking.detections import Detection, described
from resight.tracking.following import Follower, Moment
from resight.tracking.linking import LONGEST_GAP
from resight.tracking.windows import Window, cover

STEP = 0.1
"""The seconds between the frames that people are followed through."""

_TICK = 0.4  # Seconds between checks for change, and the least between searches
_PATIENCE = 0.8  # Seconds between searches, while everybody is easily followed
_SURVEY = 10  # Seconds between close searches of the whole picture, while the camera moves
_DOUBTFUL = 0.7  # The least score that is of any use
_PERSON, _FIGURE = 46, 30  # The pixels of height to give people, and shapes that may be people
_CLOSE = 100  # Those for a second look
_QUICK = 0.7  # Heights that a person covers between two checks
_SHOWN = 0.04  # The share of a box that must differ from the empty scene
_STILL = 0.015  # The share of a person's box that may change while they count as standing still
_LOST = 0.15  # The share that differs, at most, from a scene that has kept up with such a camera
_UPHEAVAL = 0.02  # The share of the picture that changes, at least, when a camera moves


@dataclass(frozen=True)
class Glance:
    """Who is there at one moment, and the moments since the last glance, both ends included.

    Attributes:
        size: the frames' width and height.
    """

    numbers: Boxes
    times: Boxes
    shifts: Boxes
    people: list[Detection]
    size: tuple[int, int]


@dataclass
class _Known:
    """Somebody from the last glance.

    Attributes:
        looked: their part of the thumbnail, when they were detected.
        share: how much of that differed from the empty scene.
    """

    detection: Detection
    follower: Follower
    looked: change.Range
    share: float
    still: bool = True


def ticks(frames: Iterable[Frame]) -> Iterator[list[Moment]]:
    """Group frames into the spans between checks for change.

    The first frame stands alone. So does the first after a pause in the recording, and an empty
    group comes before it.
    """
    group: list[Moment] = []
    last, time, step = -1, np.nan, STEP
    for frame in frames:
        if frame.time - time > max(LONGEST_GAP, 5 * step):
            yield from [group, []] if group else [[]]
            group = []
        time, step = frame.time, frame.time - time if last >= 0 else STEP
        group.append(Moment(frame))
        if (tick := int(time / _TICK + 0.01)) > last:
            _ = frame.thumb  # Made here, it overlaps with inference.
            yield group
            group, last = [], tick
    if group:
        yield group


def scan(groups: Iterable[list[Moment]], detector: Detector) -> Iterator[Glance]:
    """Yield a glance about once a second, and at the last frame before any pause."""
    scanner = None
    for group in chain(groups, [[]]):
        if group:
            scanner = scanner or _Scanner(group[0], detector)
            glance = scanner.advance(group)
        else:
            glance, scanner = scanner.finish() if scanner else None, None
        if glance:
            yield glance


class _Scanner:
    def __init__(self, first: Moment, detector: Detector) -> None:
        self._detector, self._size, thumb = detector, first.frame.size, first.frame.thumb
        self._whole = np.array([0, 0, *self._size], float)
        self._to_thumb = np.tile(np.divide(thumb.shape[1::-1], self._size), 2)
        self._scene, self._restless = change.Scene(thumb), change.Restless(self._size[1])
        self._bounds = change.within_bars(thumb) / self._to_thumb
        self._known: list[_Known] = []
        self._moments: list[Moment] = []
        self._heights: deque[float] = deque(maxlen=30)
        self._surveyed, self._moving = -np.inf, False

    def advance(self, group: Sequence[Moment]) -> Glance | None:
        """Take in the frames up to a check for change, and glance at the last if it is time."""
        if not self._moments:
            self._moments = list(group)
            return self._glance(None, np.empty((0, 4)))
        now = group[-1]
        changes = self._scene.changes(now.frame.thumb)
        self._steady(
            group, bool(np.count_nonzero(changes) > _UPHEAVAL * changes.size) or self._moving
        )
        self._moments += group
        if self._moving:
            self._scene.align(now.frame.thumb)
            changes = self._scene.changes(now.frame.thumb)
        for known in self._known:
            known.still = known.still and not self._moving and self._unchanged(known, now)
            (known.follower.stay if known.still else known.follower.follow)(group)
        found = self._blobs(changes)
        waited = now.time - self._moments[0].time
        if waited > _PATIENCE - STEP / 2 or self._urgent(found):
            return self._glance(changes, found)
        return None

    def finish(self) -> Glance | None:
        """Glance at the last frame, unless that has been done."""
        if len(self._moments) < 2:
            return None
        changes = self._scene.changes(self._moments[-1].frame.thumb)
        return self._glance(changes, self._blobs(changes))

    def _steady(self, group: Sequence[Moment], suspect: bool) -> None:
        """Find how far the camera has turned at each moment."""
        last = self._moments[-1]
        turned = suspect and change.camera_shift(last.frame.thumb, group[-1].frame.thumb).any()
        self._moving = False
        for before, after in pairwise([last, *group]):
            after.shift = before.shift
            if turned:
                shift = change.camera_shift(before.frame.thumb, after.frame.thumb)
                after.shift, self._moving = before.shift + shift / self._to_thumb[:2], True

    def _unchanged(self, known: _Known, now: Moment) -> bool:
        part = now.frame.thumb[region(known.detection.box * self._to_thumb)]
        return bool(known.looked.excess(part).mean() < _STILL)

    def _blobs(self, changes: Grey) -> Boxes:
        """Box the changes that neither somebody standing still nor a restless place explains."""
        if self._moving:
            return self._whole[None]
        if still := [known.detection.box for known in self._known if known.still]:
            changes = changes.copy()
            for box in change.grown(np.array(still), 0.1):
                changes[region(box * self._to_thumb)] = 0
        found = change.blobs(changes) / self._to_thumb
        return self._restless.unexplained(found, self._moments[-1].time)

    def _expected(self) -> Boxes:
        """Give where those who move seem to be now."""
        shift = self._moments[-1].shift
        boxes = [
            around(known.follower.trail.places[-1] + shift, sizes(known.detection.box))
            for known in self._known
            if not known.still
        ]
        return np.array(boxes).reshape(-1, 4)

    def _strays(self, found: Boxes) -> Boxes:
        """Give the blobs that are not where a known person seems to be."""
        near = inside(found[:, None], change.grown(self._expected(), 0.3)) > 0.5
        return found[~near.any(axis=1)]

    def _urgent(self, found: Boxes) -> bool:
        """Tell whether somebody may have come, or is quick, or whether there is a crowd."""
        moving = [known for known in self._known if not known.still]
        if not moving:
            return len(found) > 0 and not self._moving
        heights = np.array([sizes(known.detection.box)[1] for known in moving])
        ways = np.array([np.ptp(known.follower.trail.places, axis=0) for known in moving])
        hidden = sum(k.detection.score >= SURE and k.detection.clear < 0.7 for k in moving)
        come = not self._moving and (sizes(self._strays(found))[:, 1] > np.median(heights)).any()
        return bool(come or hidden > 1 or (np.hypot(*ways.T) > _QUICK * heights).any())

    def _windows(self, found: Boxes) -> list[Window]:
        now = self._moments[-1]
        if self._surveyed < 0 or (self._moving and now.time > self._surveyed + _SURVEY):
            self._surveyed = now.time
            return [Window(self._whole, survey_scale(*self._size))]
        expected, strays = self._expected(), self._strays(found)
        usual = _PERSON / np.quantile(self._heights, 0.2) if self._heights else 0
        figure, heights = change.figures(strays), sizes(strays)[:, 1]
        # What is not shaped like a person may be part of one, or several.
        scales = np.minimum((_FIGURE if usual else 2 * _FIGURE) / heights, np.where(figure, 2, 0.6))
        if self._moving and not usual:
            scales[:] = 0.6 * survey_scale(*self._size)
        boxes = change.grown(np.vstack([expected, found, strays]), 0.2)
        scales = np.concatenate([np.zeros(len(expected) + len(found)), scales])
        return cover(boxes, np.maximum(scales, usual), self._size)

    def _search(self, windows: Sequence[Window], known: Boxes | None = None) -> Boxes:
        now, rows = self._moments[-1], [np.empty((0, 5)) if known is None else known]
        for window in windows:
            shrink = 1 if window.scale * now.shrink > 1 else now.shrink
            pixels = now.pixels if shrink == now.shrink else now.frame.pixels()
            part = pixels[region(window.box / shrink)]
            found = self._detector(part, window.scale * shrink, _DOUBTFUL)
            found[:, :4] = found[:, :4] * shrink + np.tile(window.box[:2], 2)
            # Whoever a window's own edge cuts is standing still, or is whole in another window.
            cut = abs(found[:, :4] - window.box) < 2 / window.scale
            rows.append(found[~(cut & (window.box != self._whole)).any(axis=1)])
        found = np.vstack(rows)
        return distinct(found[np.argsort(-found[:, 4], kind="stable")])

    def _share(self, changes: Grey | None, box: Boxes) -> float:
        """Give how much of a box differs from the empty scene; 1 if that is unknown."""
        return 1 if changes is None else float(changes[region(box * self._to_thumb)].mean())

    def _meet(self, found: Boxes, changes: Grey | None) -> None:
        """Know these people from now on, and those who have stood still."""
        now, earlier, self._known = self._moments[-1], self._known, []
        # What looks like the empty scene is a bollard, unless the detector is certain.
        shares = np.array([self._share(changes, box) for box in found[:, :4]])
        found = found[(shares > _SHOWN) | (found[:, 4] > CERTAIN)]
        for index, known in enumerate(earlier):
            person = known.detection
            person.after, again = known.follower.trail, iou(found, person.box) > 0.4
            gone = self._share(changes, person.box) < known.share / 4
            if known.still and not (gone or (found[again, 4] > person.score + 0.02).any()):
                found = found[~again]
                kept = replace(person, glimpse=None, before=None, after=None, stays=index)
                self._known.append(
                    replace(known, detection=kept, follower=known.follower.restarted())
                )
        for person in described(now, found, changes, self._bounds):
            if person.score > CERTAIN or (person.score > SURE and (person.new or 0) > 0.15):
                self._heights.append(sizes(person.box)[1])
            follower = Follower(now, person.box)
            if len(self._moments) > 1:
                person.before = follower.restarted().follow(self._moments[-2::-1]).backwards
            looked = change.Range(now.frame.thumb[region(person.box * self._to_thumb)].copy())
            share = 0 if changes is None else self._share(changes, person.box)
            self._known.append(_Known(person, follower, looked, share))

    def _glance(self, changes: Grey | None, blobs: Boxes) -> Glance:
        moments, now = self._moments, self._moments[-1]
        thumb, windows = now.frame.thumb, self._windows(blobs)
        lost = changes is None or (self._moving and changes.mean() > _LOST)
        found = self._search(windows)
        if changes is None:  # In the first frame, nothing else can vouch for who stands still.
            doubtful = found[found[:, 4] <= CERTAIN, :4]
            closer = cover(change.grown(doubtful, 0.5), _CLOSE / sizes(doubtful)[:, 1], self._size)
            found = self._search([w for w in closer if w.scale > 1.2 * windows[0].scale][:3], found)
        self._meet(found, None if lost else changes)
        people = [known.detection for known in self._known]
        boxes = np.array([person.box for person in people]).reshape(-1, 4)
        futile = blobs[~(inside(blobs[:, None], change.grown(boxes, 0.3)) > 0).any(axis=1)]
        if lost:
            self._scene = change.Scene(thumb)
            for known in self._known:
                known.share = 0
        else:
            self._restless.note(futile[:0] if self._moving else futile, now.time)
            searched = np.array([window.box for window in windows]).reshape(-1, 4)
            self._scene.learn(thumb, boxes * self._to_thumb, searched * self._to_thumb)
        self._moments = [now]
        columns = zip(*((m.frame.number, m.time, m.shift) for m in moments), strict=True)
        numbers, times, shifts = map(np.array, columns)
        return Glance(numbers, times, shifts, people, self._size)
