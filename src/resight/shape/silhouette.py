"""Reducing a mask, however it was saved, to one clean figure."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from resight.arrays import Grey
from resight.errors import UsageError
from resight.records import Box

TALLEST = 256

_TWO_TONE = 0.8  # The share of a mask's pixels that lie near its darkest or its lightest value
_PIECE = 0.02  # Of the largest piece's area: anything smaller is dirt
_HOLE = 0.001  # Of that area: anything smaller is a flaw, not a gap under an arm
_RIVAL = 0.5  # Of that area: anything larger, standing beside it, is somebody else


class NoSilhouetteError(UsageError):
    """A picture does not hold one silhouette."""


@dataclass(frozen=True)
class Silhouette:
    """One figure.

    Attributes:
        cover: how much of each pixel it covers, out of 255. It is cropped to the figure, and
            shrunk to at most ``TALLEST`` rows.
        box: where it is in the mask.
    """

    cover: Grey
    box: Box


def find_silhouette(mask: Grey) -> Silhouette:
    """Find the figure in a two-tone picture, of either polarity, and drop specks and pinholes."""
    binary, left, top = _trimmed(_foreground(mask), 0, 0)
    framed = cv2.copyMakeBorder(binary, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    binary, left, top = _trimmed(cv2.medianBlur(framed, 3), left - 1, top - 1)
    outlines, tree = cv2.findContours(binary, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    areas = np.array([cv2.contourArea(outline) for outline in outlines])
    parents, largest = tree[0, :, 3], int(areas.argmax())
    x, _, across, _ = cv2.boundingRect(outlines[largest])

    pieces = []
    for i in np.flatnonzero((parents < 0) & (areas >= _PIECE * areas[largest])).tolist():
        start, _, length, _ = cv2.boundingRect(outlines[i])
        if (
            start <= x + across and start + length >= x
        ):  # As a head that a scarf parts from the body
            pieces.append(i)
        elif areas[i] > _RIVAL * areas[largest]:
            raise NoSilhouetteError("the mask has several figures: give one a picture")
    holes = np.flatnonzero(np.isin(parents, pieces) & (areas >= _HOLE * areas[largest])).tolist()
    if len(pieces) + len(holes) < len(outlines):
        kept = cv2.fillPoly(np.zeros_like(binary), [outlines[i] for i in (*pieces, *holes)], 255)
        binary, left, top = _trimmed(kept, left, top)

    height, width = binary.shape
    shrink = max(1, height / TALLEST, width / (2 * TALLEST))
    cover = resampled(binary, max(1, round(height / shrink)), max(1, round(width / shrink)))
    return Silhouette(cover, (left, top, left + width, top + height))


def resampled(cover: Grey, height: int, width: int) -> Grey:
    """Resize a silhouette, averaging four samples a pixel. OpenCV's exact mean is far slower."""
    if cover.shape == (height, width):
        return cover
    doubled = cv2.resize(cover, (2 * width, 2 * height))
    return np.asarray(cv2.resize(doubled, (width, height), interpolation=cv2.INTER_AREA))


def _trimmed(binary: NDArray[Any], left: int, top: int) -> tuple[Grey, int, int]:
    """Crop to the foreground, and keep track of where that lies in the mask."""
    x, y, width, height = cv2.boundingRect(binary)
    if not width:
        raise NoSilhouetteError("the mask is blank")
    return binary[y : y + height, x : x + width], left + x, top + y


def _foreground(mask: Grey) -> Grey:
    """Split the two tones. The background is the one that fills most of the top and the sides."""
    low, high, _, _ = cv2.minMaxLoc(mask)
    sample = mask[:: 1 + len(mask) // 64, :: 1 + mask.shape[1] // 64]
    if np.mean(abs(sample - (low + high) / 2) >= 0.35 * (high - low)) < _TWO_TONE:
        raise NoSilhouetteError("not a silhouette: it has many shades, where a mask has two")
    light = np.concatenate([mask[0], mask[:, 0], mask[:, -1]]) > (low + high) / 2
    polarity = cv2.THRESH_BINARY_INV if light.mean() > 0.5 else cv2.THRESH_BINARY
    return np.asarray(cv2.threshold(mask, (low + high) / 2, 255, polarity)[1])
