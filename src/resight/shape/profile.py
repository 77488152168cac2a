"""A whole silhouette's widths, row by row."""

import cv2
import numpy as np

from resight.arrays import Floats, Grey

ROWS, KINDS = 128, 4
_HALF = 128  # Columns on each side of the trunk, which span half the figure's height


def row_profile(cover: Grey) -> Floats:
    """Give 2 sides x 4 x 128 rows of distances from the trunk's middle, in half-heights.

    They are: to the first gap, to the first of the body, to its last, and all of it summed. The
    first follows the trunk where the arms stand clear, and the second finds the inside of a leg.
    """
    height, width = cover.shape
    rows = cv2.resize(cover, (width, ROWS), interpolation=_filter(height, ROWS))
    weights = rows[: ROWS // 2].sum(axis=0, dtype=np.float32)
    middle = weights @ np.arange(width) / max(weights.sum(), 1)
    step = height / (2 * _HALF)
    # Transposed, so that the scans below run along whole rows of memory.
    move = np.array([[0, step, middle - (_HALF - 0.5) * step], [1, 0, 0]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    columns = cv2.warpAffine(rows, move, (ROWS, 2 * _HALF), flags=flags)
    outward = np.hstack([columns[_HALF - 1 :: -1], columns[_HALF:]])
    scans = (
        np.minimum.accumulate(outward),
        255 - np.maximum.accumulate(outward),
        np.maximum.accumulate(outward[::-1]),
        outward,
    )
    sums = np.array([scan.sum(axis=0, dtype=np.uint16) for scan in scans], np.float32)
    sums[1] = np.minimum(sums[1], sums[2])  # A side with nothing on it has no gap either.
    return np.asarray(sums.reshape(KINDS, 2, ROWS).swapaxes(0, 1) / (255 * _HALF))


def _filter(before: int, after: int) -> int:
    return cv2.INTER_AREA if before > after else cv2.INTER_LINEAR
