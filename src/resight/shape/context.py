"""The upper torso's outline, its shape context, and matching by it (the paper's section 3)."""

import cv2
import numpy as np

from resight.arrays import Floats, Grey

POINTS, ANGLES, RADII = 40, 12, 5
CHEST = 0.3
"""Where the upper torso is cut, as a share of the person's height below the crown."""

_ROWS = 160  # The outline is traced at this size
_INNER = 1 / 8  # The first ring's outer radius, in mean distances. They double, up to 2.
_OTHERS = (1 - np.eye(POINTS, dtype=np.float32))[:, None] / (POINTS - 1)


def upper_torso(cover: Grey, shown: float = 1) -> Floats:
    """Walk from one end of the chest cut, over the head, to the other, in 40 equal steps.

    The walk is averaged with its mirror image. That cancels the swing of the shoulders, and makes
    a person's back match their front.

    Args:
        cover: a silhouette, cropped to the figure.
        shown: how much of the person's height it shows, from the crown down.

    Returns:
        points x 2: right and down from their centre, in heights of the upper torso.
    """
    scale = _ROWS / (len(cover) * min(CHEST / shown, 1))
    width = min(int(cover.shape[1] * scale) + 1, 4 * _ROWS)
    # Pixel edges, not centres, are kept in place.
    shift = (width - cover.shape[1] * scale) / 2
    move = np.array([[scale, 0, shift + (scale - 1) / 2], [0, scale, (scale - 1) / 2]])
    torso = cv2.warpAffine(cover, move, (width, _ROWS), borderMode=cv2.BORDER_REPLICATE)
    binary = (torso >= max(torso.max() / 2, 1)).view(np.uint8)
    outlines, _ = cv2.findContours(binary, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    loop = max(outlines, key=len, default=np.zeros((1, 1, 2)))[:, 0].astype(np.float32)

    # OpenCV walks from the topmost point, down the left side and up the right.
    cut = np.flatnonzero(loop[:, 1] == loop[:, 1].max())
    path = np.vstack([loop[cut[-1] :], loop[: cut[0] + 1]])[::-1]
    # A staircase of pixels is longer than the slope that it stands for.
    smooth = cv2.blur(np.ascontiguousarray(path), (1, 5), borderType=cv2.BORDER_REPLICATE)
    walked = np.append(0, np.hypot(*np.diff(smooth, axis=0).T).cumsum())
    stops = np.linspace(0, walked[-1], POINTS)
    points = np.stack([np.interp(stops, walked, axis) for axis in smooth.T], axis=1)
    points -= points.mean(axis=0)
    return np.asarray((points + points[::-1] * (-1, 1)) / (2 * _ROWS), np.float32)


def shape_context(outlines: Floats) -> Floats:
    """Give outlines x 40 x 60: the share of the other points in each point's log-polar bins.

    A point is shared between the nearest rings and sectors. With only 39 of them to count, hard
    edges would make the histograms jump from one frame to the next.
    """
    x, y = (axis[:, None] - axis[:, :, None] for axis in outlines.transpose(2, 0, 1))
    distances = np.sqrt(x * x + y * y).clip(1e-9)
    mean = distances.sum(axis=(1, 2), keepdims=True) / (POINTS * (POINTS - 1))
    ring = (np.log2(distances / (_INNER * mean)) + 0.5).clip(0, RADII - 1)
    sector = np.arctan2(y, x) * np.float32(ANGLES / 2 / np.pi)
    # Each is outlines x points x bins x other points.
    rings = (1 - abs(ring[:, :, None] - _steps(RADII))).clip(0) * _OTHERS
    turn = abs(sector[:, :, None] - (_steps(ANGLES) - ANGLES // 2))
    sectors = (abs(turn - ANGLES // 2) - (ANGLES // 2 - 1)).clip(0)
    return np.asarray(rings @ sectors.swapaxes(2, 3)).reshape(-1, POINTS, RADII * ANGLES)


def _steps(count: int) -> Floats:
    return np.arange(count, dtype=np.float32)[:, None]


def matching_costs(query: Floats, other: Floats) -> Floats:
    """Pair two shape contexts' points by the Hungarian method, on their chi-squared distances.

    Returns:
        The cost of each of the query's points, from 0 to 1.
    """
    from scipy.optimize import linear_sum_assignment

    # (a - b)^2 / (a + b) = a + b - 4 / (1/a + 1/b), and an empty bin's 1/a is infinite.
    with np.errstate(divide="ignore"):
        shared = (1 / ((1 / query)[:, None] + 1 / other)).sum(axis=2)
    costs = (query.sum(axis=1)[:, None] + other.sum(axis=1)) / 2 - 2 * shared
    return np.asarray(costs[linear_sum_assignment(costs)].clip(0))
