"""What is noted of a person at each detection."""

from dataclasses import dataclass

import cv2
import numpy as np

from resight.arrays import Floats, Grey, Picture
from resight.people.boxes import Boxes, areas, centres, inside, region, sizes
from resight.people.detector import roomy
from resight.tracking.following import Moment, Trail

_SIZE, _STRIPES, _BINS = (16, 40), 5, np.array([6, 5, 5])
_ACROSS = np.exp(-np.square(np.linspace(-1.5, 1.5, _SIZE[0])))
_MARGIN = 0.1


@dataclass(frozen=True)
class Glimpse:
    """A picture of a person, with a margin.

    Attributes:
        box: where they are in it.
        number: its frame's.
        worth: higher if they are large, sharp, whole and clear of others.
    """

    pixels: Picture
    box: Boxes
    number: int
    worth: float


@dataclass(eq=False)
class Detection:
    """One person, at a moment when the detector ran or nothing had changed about them.

    Attributes:
        colours: histograms of their stripes, at unit length.
        clear: the share of them that nobody hides.
        new: the share of their box that differs from the empty scene, and is in no surer box.
            None where that scene is unknown.
        edge: their distance from the picture's edge, in their own heights.
        before: their trail since the last such moment; None at the first, or if they stood still.
        after: that until the next.
        stays: their index among the last moment's people, if they have stood still since.
    """

    box: Boxes
    score: float
    colours: Floats
    clear: float
    new: float | None
    edge: float
    glimpse: Glimpse | None
    before: Trail | None = None
    after: Trail | None = None
    stays: int | None = None


def described(moment: Moment, found: Boxes, changes: Grey | None, bounds: Boxes) -> list[Detection]:
    """Describe boxes with scores, the surest first. An unknown scene has no ``changes``."""
    frame, detections = np.array(moment.frame.size * 2), []
    marks = np.ones(moment.frame.thumb.shape[:2], np.uint8) if changes is None else changes
    to_thumb, unclaimed = np.array(marks.shape[::-1] * 2) / frame, marks.copy()
    for row in found:
        box, part = row[:4], region(row[:4] * to_thumb)
        new, unclaimed[part] = None if changes is None else float(unclaimed[part].mean()), 0
        weights = (0.08 + cv2.resize(marks[part].astype(np.float32), _SIZE)) * _ACROSS
        shown = np.ones(_SIZE[::-1])
        for nearer in found[found[:, 3] > box[3], :4]:
            shown[region((nearer - np.tile(box[:2], 2)) * np.tile(_SIZE / sizes(box), 2))] = 0
        clear = float((shown * _ACROSS).mean() / _ACROSS.mean())
        patch = moment.patch(centres(box), _SIZE, sizes(box) / _SIZE)
        crowded = float(inside(box, found).sum() - 1)
        edge = abs(box - [bounds, frame * (0, 0, 1, 1)]).min() / sizes(box)[1]
        worth = row[4] ** 8 * clear**2 / (1 + 3 * crowded) * (0.25 if edge < 0.02 else 1)
        colours = _histograms(patch, weights * (0.1 + shown))
        detections.append(
            Detection(box, row[4], colours, clear, new, edge, _glimpse(moment, box, worth))
        )
    return detections


def _histograms(patch: Picture, weights: Boxes) -> Floats:
    """Share each pixel's weight among the eight nearest bins of its stripe."""
    light, *tints = (cv2.cvtColor(patch, cv2.COLOR_RGB2Lab).reshape(_STRIPES, -1, 3) / 255).T
    levels = [light**0.7 * (_BINS[0] - 1), *(2 + np.arcsinh(45 * (t - 0.502)) for t in tints)]
    shares = [
        (1 - abs(level.clip(0, bins - 1)[..., None] - np.arange(bins))).clip(0)
        for level, bins in zip(levels, _BINS, strict=True)
    ]
    first = (shares[0] * weights.reshape(_STRIPES, -1).T[..., None]).transpose(1, 2, 0)
    others = (shares[1][..., None] * shares[2][:, :, None]).swapaxes(0, 1)
    counts = (first @ others.reshape(*others.shape[:2], -1)).reshape(_STRIPES, -1)
    return np.asarray(np.sqrt(counts / counts.sum(axis=1, keepdims=True) / _STRIPES).ravel(), "f4")


def _glimpse(moment: Moment, box: Boxes, worth: float) -> Glimpse:
    box = roomy(box) / moment.shrink
    width, height = sizes(box)
    rows, columns = region(box + _MARGIN * np.array([-width, -height, width, height]))
    pixels = moment.pixels[rows, columns].copy()
    grey = cv2.cvtColor(
        cv2.resize(pixels, (48, 128), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY
    )
    sharp = cv2.Laplacian(grey, cv2.CV_32F).std() / (grey.std() + 10)
    upright = min(1, height / width / 1.9) ** 2
    worth *= upright * (min(areas(box), 128 * 256) * (sharp + 0.05)) ** 0.25
    return Glimpse(pixels, box - [columns.start, rows.start] * 2, moment.frame.number, float(worth))
