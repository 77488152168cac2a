"""The weights that ship with the package."""

from functools import cache
from pathlib import Path

import numpy as np

from resight.arrays import Floats
from resight.media.files import content_digest

TRAITS_FILE = Path(__file__).with_name("traits.npz")
COLOURLESS_FILE = Path(__file__).with_name("colourless.npy")
DETR_FILE = Path(__file__).with_name("detr.onnx")
PERSON_FILE = Path(__file__).with_name("person.onnx")


@cache
def trait_weights() -> dict[str, Floats]:
    """Load the trait regressors."""
    with np.load(TRAITS_FILE, allow_pickle=False) as arrays:
        return {name: arrays[name].astype(np.float32) for name in arrays}


@cache
def colourless_axes() -> Floats:
    """Load the directions in which an embedding moves when its picture loses its colours."""
    return np.asarray(np.load(COLOURLESS_FILE, allow_pickle=False), np.float32)


@cache
def version(weights: Path) -> str:
    """Name a file of weights by its content."""
    return content_digest(weights).hex()[:16]
