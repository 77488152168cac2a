"""The weights that ship with the package, as plain arrays."""

from functools import cache
from pathlib import Path

import numpy as np

from resight.arrays import Floats
from resight.media.files import content_digest

TRAITS_FILE = Path(__file__).with_name("traits.npz")


@cache
def trait_weights() -> dict[str, Floats]:
    """Load the trait regressors."""
    with np.load(TRAITS_FILE, allow_pickle=False) as arrays:
        return {name: arrays[name].astype(np.float32) for name in arrays}


@cache
def trait_version() -> str:
    """Name the weights by their content."""
    return content_digest(TRAITS_FILE).hex()[:16]
