"""Names for the arrays that are passed around."""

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
