"""The person network: from a crop to its parts, facing, embedding and patch features."""

import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from resight.arrays import Floats, Grey, Picture, resize
from resight.models import PERSON_FILE
from resight.models.backbones import DINO
from resight.people.parts import INPUT, borrows

_BLANK = 2  # The least standard deviation of a picture that shows anything
_loading = threading.Lock()


@dataclass(frozen=True)
class Seen:
    """What the network makes of one crop.

    Attributes:
        parts: each ``Part``'s probability at each pixel, stretched to ``MAP``.
        facing: the cosine and sine of the turn from facing the camera; shorter when unsure.
        embedding: ``LENGTH`` numbers, alike for one person.
        patches: ``GRID`` x ``DEPTH`` features, each of unit length.
    """

    parts: Floats
    facing: Floats
    embedding: Floats
    patches: Floats

    @property
    def cover(self) -> Grey:
        """How surely each pixel is on the person, out of 255."""
        return np.asarray(255.5 - 255 * self.parts[0], np.uint8)


class Network:
    """The graph in a file, with the backbone's downloaded weights."""

    def __init__(self, path: Path) -> None:
        from resight.models.runtime import Graph

        self._graph = Graph(path, DINO.weights(borrows))

    def __call__(self, crop: Picture) -> Seen:
        """Look at one crop. Alone in its batch, it gets the same numbers whatever is beside it."""
        picture = resize(crop, *INPUT)
        seen = Seen(*(output[0] for output in self._graph(picture[None])))
        # It has never been shown a crop with nobody in it, and would draw a figure on a blank.
        if cv2.meanStdDev(picture)[1].max() < _BLANK:
            seen.parts[0], seen.parts[1:] = 1, 0
        return seen


def see(crop: Picture) -> Seen:
    """Run the shipped network, which is loaded on the first call."""
    with _loading:
        network = _shipped()
    return network(crop)


def outline(cover: Grey, height: int, width: int) -> Grey:
    """Give a cover as a mask of 0 and 255, at a picture's own size."""
    return np.asarray(
        cv2.threshold(cv2.resize(cover, (width, height)), 127, 255, cv2.THRESH_BINARY)[1]
    )


@cache
def _shipped() -> Network:
    return Network(PERSON_FILE)
