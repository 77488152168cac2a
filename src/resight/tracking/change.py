"""Where a camera's picture differs from its empty scene, and which differences to let pass."""

from dataclasses import dataclass

import cv2
import numpy as np

from resight.arrays import Flags, Floats, Grey, Picture
from resight.people.boxes import Boxes, around, centres, inside, iou, region, sizes

_CONTRAST = 14  # Levels beyond any that the scene has nearby
_COLOUR = np.array([[1, 1.5, 1.5]]) * 0.9  # The weights of luma and chroma in that
_SPECK = 6  # Pixels of a thumbnail
_DRIFT = 0.05  # How far the scene follows the picture at each glance
_PAUSE = 5  # Glances at nothing, which it follows all at once
_NEAR, _JOIN = np.ones((3, 3), np.uint8), np.ones((7, 3), np.uint8)
_MOST_BLOBS = 40


class Scene:
    """The picture as it was when last seen with nobody in it. All sizes are a thumbnail's."""

    def __init__(self, thumb: Picture) -> None:
        self._adopt(thumb.astype(np.float32))

    def changes(self, thumb: Picture) -> Grey:
        """Mark with 1 what is new."""
        return self._range.excess(thumb)

    def align(self, thumb: Picture) -> None:
        """Move the scene to where a camera that has turned now has it."""
        move, size = np.c_[np.eye(2), camera_shift(self._range.picture, thumb)], thumb.shape[1::-1]
        self._adopt(
            np.asarray(cv2.warpAffine(self._scene, move, size, borderMode=cv2.BORDER_REPLICATE))
        )

    def learn(self, thumb: Picture, people: Boxes, searched: Boxes) -> None:
        """Take what was searched for the scene, follow the light elsewhere, and spare people."""
        self._waited += 1
        if self._waited < _PAUSE and not len(searched):
            return
        spared = [(part, self._scene[part].copy()) for part in map(region, grown(people, 0.1))]
        cv2.accumulateWeighted(thumb, self._scene, _DRIFT * self._waited)
        for part in map(region, searched):
            self._scene[part] = thumb[part]
        for part, before in spared:
            self._scene[part] = before
        self._adopt(self._scene)

    def _adopt(self, scene: Floats) -> None:
        self._scene, self._waited = scene, 0
        self._range = Range(np.asarray(cv2.convertScaleAbs(scene)))


class Range:
    """A picture, and the levels around each pixel. Noise and a slight shake stay within those."""

    def __init__(self, picture: Picture) -> None:
        self.picture = picture
        self._low, self._high = cv2.erode(picture, _NEAR), cv2.dilate(picture, _NEAR)

    def excess(self, later: Picture) -> Grey:
        """Mark with 1 the pixels of a later picture that lie well outside."""
        beyond = cv2.max(cv2.subtract(later, self._high), cv2.subtract(self._low, later))
        excess = cv2.transform(beyond, _COLOUR)
        noise = np.minimum(excess[::7], 8).mean()  # In the dark, it can pass the usual contrast.
        return np.asarray(cv2.threshold(excess, _CONTRAST + 5 * noise, 1, cv2.THRESH_BINARY)[1])


def blobs(changes: Grey) -> Boxes:
    """Box each patch of change. Very many become one."""
    if cv2.countNonZero(changes) < _SPECK:
        return np.empty((0, 4))
    joined = cv2.morphologyEx(changes, cv2.MORPH_CLOSE, _JOIN)
    outlines, _ = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = [
        (x, y, x + width, y + height)
        for x, y, width, height in map(cv2.boundingRect, outlines)
        if height > 3 and cv2.countNonZero(changes[y : y + height, x : x + width]) >= _SPECK
    ]
    found = np.array(boxes, float).reshape(-1, 4)
    return found if len(found) <= _MOST_BLOBS else enclosing(found)[None]


def figures(found: Boxes) -> Flags:
    """Mark the blobs that are shaped like a person, and are tall enough in a frame to be one."""
    widths, heights = sizes(found).T
    return np.asarray((heights > 1.5 * widths) & (heights > 20))


def camera_shift(before: Picture, after: Picture) -> Boxes:
    """Give how far the whole picture has moved, or zeros if that does not explain its changes."""
    if min(before.shape[:2]) < 16:
        return np.zeros(2)
    first, second = (thumb[..., 0].astype(np.float32) for thumb in (before, after))
    size = first.shape[::-1]
    window = cv2.createHanningWindow(size, cv2.CV_32F)
    shift = np.array(cv2.phaseCorrelate(first.copy(), second.copy(), window)[0])
    if not (np.isfinite(shift).all() and abs(shift).max() > 0.3):
        return np.zeros(2)
    moved = cv2.warpAffine(first, np.c_[np.eye(2), shift], size, borderMode=cv2.BORDER_REPLICATE)
    with_it, without = (np.minimum(abs(second - side), 20).mean() for side in (moved, first))
    return shift if with_it < 0.8 * without else np.zeros(2)


def within_bars(thumb: Picture) -> Boxes:
    """Give the box of the picture proper, where plain bars lie beside or around it."""
    whole = np.array([0, 0, *thumb.shape[1::-1]], float)
    bar = np.median(np.concatenate([thumb[[0, -1], :2], thumb[[0, -1], -2:]]), axis=(0, 1))
    shown = (abs(thumb - bar) > 5).any(axis=2)
    columns, rows = (
        np.flatnonzero(s > s.max() / 2) for s in (shown.sum(axis=0), shown.sum(axis=1))
    )
    if not len(rows):
        return whole
    box = np.array([columns[0], rows[0], columns[-1] + 1, rows[-1] + 1], float)
    within = shown[region(box)]
    return (
        box
        if within.mean() > 0.7 and within.sum() > 0.95 * shown.sum() > 0.05 * shown.size
        else whole
    )


def grown(boxes: Boxes, share: float) -> Boxes:
    """Add a share of each box's height on every side."""
    return around(centres(boxes), sizes(boxes) + 2 * share * sizes(boxes)[..., 1:])


def enclosing(boxes: Boxes) -> Boxes:
    """Give the smallest box that holds all of these."""
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:4].max(axis=0)])


@dataclass
class _Spot:
    box: Boxes
    searches: int
    searched: float


class Restless:
    """Places that keep changing with nobody there, such as a clock, a flag or a tree.

    Whatever stays within one is searched less often, unless it is shaped like a person.
    """

    def __init__(self, height: int) -> None:
        self._height = height
        self._spots: list[_Spot] = []

    def unexplained(self, found: Boxes, now: float) -> Boxes:
        """Give the blobs that are worth a search now."""
        for spot in self._spots:
            if len(found) and now < spot.searched + self._rest(spot):
                spared = figures(found) & (not self._is_text(spot.box))
                found = found[spared | (inside(found, self._reach(spot)) < 0.9)]
        return found

    def note(self, futile: Boxes, now: float) -> None:
        """Remember blobs in which the detector found nobody."""
        self._spots = [s for s in self._spots if now < s.searched + 3 * self._rest(s) + 10]
        for blob in futile:
            text = self._is_text(blob)
            for spot in self._spots:
                if text == self._is_text(spot.box) and iou(spot.box, blob) > (0 if text else 0.25):
                    spot.searches += spot.searched < now
                    spot.box, spot.searched = enclosing(np.stack([spot.box, blob])), now
                    break
            else:
                self._spots.append(_Spot(blob, 1, now))

    def _reach(self, spot: _Spot) -> Boxes:
        """Give what a spot accounts for. The slower digits of a clock stand beside its seconds."""
        if self._is_text(spot.box):
            return np.asarray(spot.box + np.array([-16, -0.35, 16, 0.35]) * sizes(spot.box)[1])
        return grown(spot.box, 0.1)

    def _rest(self, spot: _Spot) -> float:
        """Give the seconds for which a spot is left alone after a search."""
        if spot.searches < 2:
            return 0
        return (
            120 * min(spot.searches, 6) ** 2 if self._is_text(spot.box) else min(spot.searches, 3)
        )

    def _is_text(self, box: Boxes) -> bool:
        top, bottom = box[[1, 3]] / self._height
        return bool(bottom - top < 0.07 and (bottom < 0.15 or top > 0.85))
