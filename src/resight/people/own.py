"""A user's own re-identification network, in place of the shipped embedding."""

import os
from functools import lru_cache
from pathlib import Path

import numpy as np

from resight.arrays import Floats, Picture, resize
from resight.errors import ModelError
from resight.media.files import content_digest
from resight.people.parts import MEAN, SPREAD

_USUAL = (256, 128)
_LONGEST = 4096


class OwnModel:
    """An ONNX file that turns a batch of ImageNet-normalised RGB crops into one vector each.

    Attributes:
        version: names the file by its content.
        length: that of its vectors.
    """

    def __init__(self, path: Path, version: str) -> None:
        from resight.models.runtime import Graph

        self._path, self._graph, self.version = path, Graph(path), version
        self._shape, self._type = self._graph.picture_input(_USUAL)
        self.length = len(self(np.full((*_USUAL, 3), 128, np.uint8)))

    def __call__(self, crop: Picture) -> Floats:
        """Give a crop's embedding, at unit length."""
        planes = ((resize(crop, *self._shape[2:]) - MEAN) / SPREAD).transpose(2, 0, 1)
        batch = np.ascontiguousarray(np.broadcast_to(planes, self._shape), self._type)
        vector = self._graph(batch)[0].reshape(len(batch), -1)[0].astype(np.float32)
        length = np.linalg.norm(vector)
        if not (np.isfinite(length) and 2 <= len(vector) <= _LONGEST):
            raise ModelError(
                f"the first output of {self._path} is not 2 to {_LONGEST:,} finite numbers"
            )
        return np.asarray(vector / max(length, 1e-12), np.float32)


_loaded = lru_cache(1)(OwnModel)


def own_model(path: str | os.PathLike[str] | None) -> OwnModel | None:
    """Load the model that a user names, unless it is the last one and has not changed."""
    return None if path is None else _loaded(Path(path), model_version(path))


def model_version(path: str | os.PathLike[str]) -> str:
    """Name a user's model by its content."""
    try:
        return content_digest(Path(path)).hex()
    except OSError as error:
        raise ModelError(f"cannot read the model {path}: {error.strerror}") from error
