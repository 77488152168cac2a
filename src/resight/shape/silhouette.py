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

_TWO_TONE = 0.65  # The share of a mask's pixels that lie near its darkest or its lightest value
_PIECE = 0.02  # Of the largest piece's area: anything smaller is dirt
_HOLE = 0.001  # Of that area: anything smaller is a flaw, not a gap under an arm
_GAP = 0.15  # Of its height: anything further above or below is no part of it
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
    x, y, across, down = cv2.boundingRect(outlines[largest])

    pieces = [largest]
    for i in np.flatnonzero((parents < 0) & (areas >= _PIECE * areas[largest])).tolist():
        start, first, length, depth = cv2.boundingRect(outlines[i])
        if start > x + across or start + length < x:
            if areas[i] > _RIVAL * areas[largest]:
                raise NoSilhouetteError("the mask has several figures: give one a picture")
        # A scarf or a rail parts a body. A shadow on the floor is flat.
        elif (
            i != largest
            and length < 2.5 * depth
            and max(first - y - down, y - first - depth) < _GAP * down
        ):
            pieces.append(i)
    holes = np.flatnonzero(np.isin(parents, pieces) & (areas >= _HOLE * areas[largest])).tolist()
    if len(pieces) + len(holes) < len(outlines):
        kept = cv2.fillPoly(np.zeros_like(binary), [outlines[i] for i in (*pieces, *holes)], 255)
        binary, left, top = _trimmed(kept, left, top)

    height, width = binary.shape
    shrink = max(1, height / TALLEST, width / (2 * TALLEST))
    cover = resampled(binary, max(1, round(height / shrink)), max(1, round(width / shrink)))
    return Silhouette(cover, (left, top, left + width, top + height))


def largest_piece(mask: Grey) -> Grey:
    """Keep the largest piece of a mask of 0 and 255, inside a frame of background."""
    count, labels, sizes, _ = cv2.connectedComponentsWithStats(mask)
    largest = 1 + sizes[1:, cv2.CC_STAT_AREA].argmax() if count > 1 else -1
    return np.pad(255 * (labels == largest).view(np.uint8), 4)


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
    """Part the figure from the background, whose tone fills most of the top and the sides."""
    low, high, _, _ = cv2.minMaxLoc(mask)
    ground = int(np.median(np.concatenate([mask[0], mask[:, 0], mask[:, -1]])))
    light = ground > (low + high) / 2
    every = np.s_[:: 1 + len(mask) // 64, :: 1 + mask.shape[1] // 64]
    sample, beside, below = (part[every] for part in (mask[:-1, :-1], mask[:-1, 1:], mask[1:, :-1]))

    # In a map of labelled parts, the tones between the two ends fill flat areas, not edges.
    between = (sample != ground) & (abs(sample - (low if light else high)) > 0.15 * (high - low))
    flat = np.count_nonzero(between & (sample == beside) & (sample == below))
    if flat > max(0.6 * np.count_nonzero(between), 0.03 * np.count_nonzero(sample != ground)):
        return np.asarray(255 * (mask != ground).view(np.uint8))

    if np.mean(abs(mask[every] - (low + high) / 2) >= 0.35 * (high - low)) < _TWO_TONE:
        raise NoSilhouetteError("not a silhouette: it has many shades, where a mask has two")
    polarity = cv2.THRESH_BINARY_INV if light else cv2.THRESH_BINARY
    return np.asarray(cv2.threshold(mask, (low + high) / 2, 255, polarity)[1])
