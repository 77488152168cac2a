"""Names for the arrays that are passed around, and the one way to resize a picture."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
"""RGB, height x width x 3."""
Grey = NDArray[np.uint8]
"""Height x width."""
Floats = NDArray[np.float32]
Indices = NDArray[np.int64]
Positions = NDArray[np.int32]
Flags = NDArray[np.bool_]
Records = NDArray[Any]
"""Of a structured type."""


def resize(picture: Picture, height: int, width: int) -> Picture:
    """Stretch an RGB picture to a size, without aliasing."""
    if picture.shape[:2] == (height, width):
        return picture
    shrinks = picture.shape[0] >= height and picture.shape[1] >= width
    how = cv2.INTER_AREA if shrinks or picture.size > 12 * height * width else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(picture, (width, height), interpolation=how))
