"""Finding people in a picture, with DETR or a user's own detector."""

import math
import os
import threading
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np

from resight.arrays import Floats, Picture, resize
from resight.errors import ModelError
from resight.people.boxes import Boxes, around, centres, iou, sizes
from resight.people.own import model_version

LEAST, MOST = 512 * 384, 1280 * 720
"""The pixels that a detector is shown at once. On fewer, DETR misplaces its boxes."""
LEAST_SIDE = 384
"""The pixels that it should have each way."""
SURE, CERTAIN = 0.9, 0.99
"""The scores from which a box counts as a person: at all, and with no other sign."""

_STRIDE = 32
_SAME = 0.5  # The IoU from which two boxes are one person
_YOLO_SIDE, _YOLO_GREY = 640, 114
_YOLO_SCORES = (0, 0.25, 0.45, 0.8, 1), (0, 0.7, SURE, CERTAIN, 1)  # As DETR would give them

_loading = threading.Lock()


class Detector:
    """Turns a network's guesses into one box a person.

    Args:
        guess: gives a picture's rows of centre, width, height and score.
    """

    def __init__(self, guess: Callable[[Picture], Floats]) -> None:
        self._guess, self._turn = guess, threading.Lock()  # A call takes every core.

    def __call__(self, picture: Picture, scale: float, least: float = SURE) -> Boxes:
        """Give rows of a box and its score, the surest first, from about this scale."""
        height, width, _ = picture.shape
        shown = [max(1, round(length * scale / _STRIDE)) * _STRIDE for length in (height, width)]
        with self._turn:
            guesses = self._guess(resize(picture, *shown)).astype(np.float64)
        guesses = guesses[np.isfinite(guesses).all(axis=1) & (guesses[:, 4] >= least)]
        guesses = guesses[np.argsort(-guesses[:, 4], kind="stable")[:1000]]
        boxes = around(guesses[:, :2], guesses[:, 2:4]) * (
            [width / shown[1], height / shown[0]] * 2
        )
        found = np.column_stack([boxes.clip(0, [width, height] * 2), guesses[:, 4]])
        return distinct(found[sizes(found).min(axis=1) >= 2])

    def in_photo(self, picture: Picture) -> Boxes:
        """Give the people in a whole picture, from left to right."""
        found = self(picture, survey_scale(*picture.shape[:2]))
        found[:, :4] = roomy(found[:, :4]).clip(0, picture.shape[1::-1] * 2)
        return found[np.argsort(found[:, 0] + found[:, 2], kind="stable")]


def roomy(boxes: Boxes) -> Boxes:
    """Grow boxes for cutting people out. A detector's often shave the crown."""
    return np.asarray(boxes + np.tile(sizes(boxes), 2) * (-0.03, -0.05, 0.03, 0.02))


def distinct(found: Boxes) -> Boxes:
    """Drop each box that an earlier one mostly covers."""
    overlaps, kept = iou(found[:, None], found) > _SAME, list[int]()
    for i, row in enumerate(overlaps):
        kept += [] if row[kept].any() else [i]
    return found[kept]


def least_scale(height: float, width: float) -> float:
    """Give the scale at which a picture is large enough for a detector, if its shape allows."""
    enough = max(math.sqrt(LEAST / (height * width)), 0.75 * LEAST_SIDE / min(height, width))
    return min(enough, most_scale(height, width))


def most_scale(height: float, width: float) -> float:
    """Give the largest scale at which a detector is shown a picture."""
    return min(math.sqrt(MOST / (height * width)), 2560 / max(height, width))


def survey_scale(height: float, width: float) -> float:
    """Give the scale for a picture whose people may be of any size."""
    return min(max(1, least_scale(height, width)), most_scale(height, width))


def load_detector(path: str | os.PathLike[str] | None = None) -> Detector:
    """Load DETR, or the file that a user names, unless it is loaded already."""
    with _loading:
        return _detr() if path is None else _own(Path(path), model_version(path))


@cache
def _detr() -> Detector:
    from resight.people.detr import Detr

    return Detector(Detr())


@lru_cache(1)
def _own(path: Path, _version: str) -> Detector:
    return Detector(_Yolo(path))


class _Yolo:
    """An ONNX file that takes RGB from 0 to 1, and whose first class is a person."""

    def __init__(self, path: Path) -> None:
        from resight.models.runtime import Graph
        from resight.parallel import CORES

        self._path, self._graph = path, Graph(path, cores=CORES)
        self._shape, self._type = self._graph.picture_input((_YOLO_SIDE, _YOLO_SIDE))
        self(
            np.zeros((_STRIDE, _STRIDE, 3), np.uint8)
        )  # A wrong layout is refused before any work.

    def __call__(self, picture: Picture) -> Floats:
        height, width = self._shape[2:]
        scale = min(height / picture.shape[0], width / picture.shape[1])
        fitted = resize(picture, *(max(1, int(length * scale)) for length in picture.shape[:2]))
        below, beside = height - fitted.shape[0], width - fitted.shape[1]
        padded = cv2.copyMakeBorder(fitted, 0, below, 0, beside, 0, value=(_YOLO_GREY,) * 3)
        batch = np.broadcast_to(padded.transpose(2, 0, 1) / np.float32(255), self._shape)
        rows = self._rows(self._graph(np.ascontiguousarray(batch, self._type))[0].astype("f4"))
        return np.column_stack([rows[:, :4] / scale, np.interp(rows[:, 4], *_YOLO_SCORES)])

    def _rows(self, output: Floats) -> Floats:
        """Read the three layouts that YOLO is exported in. There are more boxes than classes."""
        match output.shape:
            case [_, fields, count] if 5 <= fields < count:  # YOLOv8 and later
                rows = output[0].T
                return np.asarray(rows[rows[:, 4:].argmax(axis=1) == 0, :5])
            case [_, count, 6] if count <= 1000:  # End to end: corners, score and class
                rows = output[0][output[0, :, 5] == 0]
                return np.column_stack([centres(rows), sizes(rows), rows[:, 4]])
            case [_, count, fields] if 6 <= fields < count:  # YOLOv5 and 7, with objectness
                rows = output[0][output[0, :, 5:].argmax(axis=1) == 0]
                return np.column_stack([rows[:, :4], rows[:, 4] * rows[:, 5]])
        raise ModelError(
            f"{self._path} puts out {list(output.shape)}, which is no YOLO layout, such as "
            "1 x (4 + classes) x boxes"
        )
