"""Running DETR (Carion et al., 2020): a shipped graph, with the published weights."""

import numpy as np

from resight.arrays import Floats, Picture
from resight.models import DETR_FILE
from resight.models.backbones import DETR
from resight.models.runtime import Graph
from resight.parallel import CORES
from resight.people.parts import MEAN, SPREAD

WIDTH = 256
"""The numbers in a token."""

_STRIDE = 32  # The pixels to a token, each way
_MEAN, _SPREAD = np.array([MEAN, SPREAD], np.float32)
_GRAIN = 3.5  # Levels
_PERSON = 1  # Among COCO's classes


class Detr:
    """Gives a picture's 100 guesses: rows of centre, width and height in pixels, and a score."""

    def __init__(self) -> None:
        weights = DETR.weights(lambda name: not name.endswith("num_batches_tracked"))
        self._graph = Graph(DETR_FILE, weights, CORES)

    def __call__(self, picture: Picture) -> Floats:
        """Look at a picture, at its own size."""
        height, width, _ = picture.shape
        # Flat grey looks like the padding that DETR was trained with, and throws its boxes off.
        grain = np.random.default_rng(0).standard_normal((height, width, 1), np.float32) * _GRAIN
        planes = ((picture + grain - _MEAN) / _SPREAD).transpose(2, 0, 1)
        places = _places(-(-height // _STRIDE), -(-width // _STRIDE))
        boxes, classes = self._graph(np.ascontiguousarray(planes)[None], places)
        return np.column_stack([boxes * np.array([width, height] * 2, "f4"), classes[:, _PERSON]])


def _places(rows: int, columns: int) -> Floats:
    """Give each token's row and column as sines and cosines."""
    grid = np.mgrid[1 : rows + 1, 1 : columns + 1].reshape(2, -1).T / (rows, columns)
    angles = 2 * np.pi * grid[..., None] / 10_000 ** np.linspace(0, 1, WIDTH // 4, endpoint=False)
    return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(-1, WIDTH).astype("f4")
