"""A whole silhouette's widths, row by row."""

import cv2
import numpy as np

from resight.arrays import Floats, Grey
from resight.shape.silhouette import resampled

ROWS, KINDS = 128, 4
_HALF = 128  # Columns on each side of the trunk, which span half the figure's height


def row_profile(cover: Grey) -> Floats:
    """Give 2 sides x 4 x 128 rows of distances from the trunk's middle, in half-heights.

    They are: to the first gap, to the first of the body, to its last, and all of it summed. The
    first follows the trunk where the arms stand clear, and the second finds the inside of a leg.
    """
    height, width = cover.shape
    rows = resampled(cover, ROWS, width)
    weights = rows[: ROWS // 2].sum(axis=0, dtype=np.float32)
    middle = weights @ np.arange(width) / max(weights.sum(), 1)
    step = height / (2 * _HALF)
    # Transposed, so that the scans below run along whole rows of memory.
    move = np.array([[0, step, middle - (_HALF - 0.5) * step], [1, 0, 0]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    columns = cv2.warpAffine(rows, move, (ROWS, 2 * _HALF), flags=flags)
    outward = np.hstack([columns[_HALF - 1 :: -1], columns[_HALF:]])
    # Running maxima, in seven doubling steps: NumPy's own accumulate takes a byte at a time.
    scans = np.stack([255 - outward, outward, outward[::-1]], axis=1)
    for reach in (1, 2, 4, 8, 16, 32, 64):
        scans[reach:] = np.maximum(scans[reach:], scans[:-reach])
    sums = np.vstack(
        [scans.sum(axis=0, dtype=np.uint16), outward.sum(axis=0, dtype=np.uint16)]
    ).astype(np.float32)
    sums[:2] = 255 * _HALF - sums[:2]
    sums[1] = np.minimum(sums[1], sums[2])  # A side with nothing on it has no gap either.
    return np.asarray(sums.reshape(KINDS, 2, ROWS).swapaxes(0, 1) / (255 * _HALF))
