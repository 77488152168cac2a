"""The contract for pictures and boxes that callers pass as arrays."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from resight.errors import UsageError
from resight.media.pictures import MOST_PIXELS
from resight.records import Box


def check_picture(array: Any) -> NDArray[np.uint8]:
    """Return the array if it is a picture, and otherwise state the contract."""
    is_array = isinstance(array, np.ndarray)
    if not (is_array and array.dtype == np.uint8 and array.shape[2:] == (3,) and array.size):
        given = f"{array.dtype} of shape {array.shape}" if is_array else type(array).__name__
        raise UsageError(
            "a picture must be a non-empty NumPy array: RGB, height x width x 3, uint8; got "
            f"{given}"
        )
    return _within_limit(array)


def check_mask(array: Any) -> NDArray[np.uint8]:
    """Return a mask as grey levels, or state the contract."""
    is_array = isinstance(array, np.ndarray)
    if is_array and array.ndim == 3 and array.shape[2] == 3 and array.dtype == np.uint8:
        return np.asarray(cv2.cvtColor(check_picture(array), cv2.COLOR_RGB2GRAY))
    if not (is_array and array.ndim == 2 and array.size and array.dtype.kind in "buif"):
        given = f"{array.dtype} of shape {array.shape}" if is_array else type(array).__name__
        raise UsageError(
            "a mask must be a non-empty NumPy array of numbers, height x width, or an RGB picture; "
            f"got {given}"
        )
    array = _within_limit(array)
    if array.dtype in (np.uint8, np.bool_):
        return np.asarray(array.view(np.uint8))
    levels = np.nan_to_num(array.astype(np.float32))
    return np.asarray(cv2.normalize(levels, levels, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U))


def _within_limit(array: NDArray[Any]) -> NDArray[Any]:
    if array.shape[0] * array.shape[1] > MOST_PIXELS:
        raise UsageError(
            f"the picture is larger than the limit of {MOST_PIXELS // 10**6} megapixels"
        )
    return np.ascontiguousarray(array)


def box_rows(boxes: ArrayLike) -> NDArray[np.float64]:
    """Read one box or several, as boxes x 4."""
    contract = "boxes must be rows of four finite numbers: left, top, right, bottom in pixels"
    try:
        rows = np.atleast_2d(np.asarray(boxes, np.float64))
    except (TypeError, ValueError):
        raise UsageError(contract) from None
    if not rows.size:
        return np.empty((0, 4))
    if rows.shape[1:] != (4,) or not np.isfinite(rows).all():
        raise UsageError(contract)
    return rows


def clip_boxes(boxes: ArrayLike, shape: tuple[int, ...]) -> list[Box]:
    """Round boxes to whole pixels and clip them to a picture. Refuse one with no area there."""
    height, width = shape[:2]
    clipped = []
    for row in box_rows(boxes):
        left, top, right, bottom = map(int, row.round().clip(0, [width, height] * 2))
        if right <= left or bottom <= top:
            raise UsageError(
                f"the box {tuple(row.tolist())} has no area inside the {width}x{height} picture; "
                "a box is left, top, right, bottom in pixels"
            )
        clipped.append((left, top, right, bottom))
    return clipped


def cut(picture: NDArray[np.uint8], box: Box) -> NDArray[np.uint8]:
    """Return the part of a picture inside a box."""
    left, top, right, bottom = box
    return np.ascontiguousarray(picture[top:bottom, left:right])
