"""The dLabSift patch descriptor: Lab colour histograms and dense SIFT (section 3.1)."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy as np

from resight.arrays import Floats, Indices, Picture
from resight.salience.grid import corners, prepare
from resight.salience.settings import Settings
from resight.salience.simd import (
    at,
    kernel,
    load,
    maximum,
    minimum,
    multiply_add,
    splat,
    store,
    times,
    total,
)

FLAT = 1e-6
"""Added to a SIFT vector's squared length, so that rounding noise in a flat patch stays zero."""

_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS > 0.04045, ((_LEVELS + 0.055) / 1.055) ** 2.4, _LEVELS / 12.92).astype(
    np.float32
)
_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)
_RED, _, _BLUE = (_XYZ / _XYZ.sum(axis=1, keepdims=True)).T.astype(np.float32)[..., None, None]


def to_lab(picture: Picture) -> Floats:
    """Convert sRGB to CIE Lab, as 3 x height x width.

    Grey gives a = b = 0 exactly. Zero is the edge between two histogram bins, so the noise in
    OpenCV's interpolated conversion would scatter a grey patch over both.
    """
    red, green, blue = _LINEAR.take(picture.transpose(2, 0, 1))
    xyz = green + _RED * (red - green) + _BLUE * (blue - green)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def dlabsift(picture: Picture, settings: Settings) -> Floats:
    """Describe every patch of an RGB picture, as rows x columns x ``settings.depth``.

    The colour histograms come first, by scale and then by Lab channel; SIFT follows, by channel,
    cell row, cell column and orientation. Each histogram and each channel's SIFT has length 1.
    """
    out = np.empty((*settings.grid, settings.depth), np.float32)
    lab = cv2.merge(list(to_lab(prepare(picture, settings))))
    for index, scale in enumerate(settings.scales):
        blurred = lab
        if settings.colour_blur:
            blurred = cv2.GaussianBlur(
                lab, (0, 0), settings.colour_blur / scale, borderType=cv2.BORDER_REPLICATE
            )
        ys, xs, tops, lefts, side = _subsampling(settings, scale)
        _histogram_kernel(settings.bins)(
            blurred,
            ys,
            xs,
            tops,
            lefts,
            side,
            np.float32(settings.clip),
            np.zeros((len(lefts), len(ys) + 1, 3, settings.bins), np.float32),
            np.empty(len(xs), np.int64),
            out,
            3 * settings.bins * index,
        )
    smooth, derive, cosines, sines = _sift_filters(settings)
    across = cv2.sepFilter2D(lab, -1, derive, smooth, borderType=cv2.BORDER_REPLICATE)
    down = cv2.sepFilter2D(lab, -1, smooth, derive, borderType=cv2.BORDER_REPLICATE)
    # cv2.magnitude rounds differently as the arrays' alignment changes from run to run.
    magnitude = np.sqrt(across * across + down * down)
    _sift_kernel(settings.orientations, settings.sharpness)(
        across,
        down,
        magnitude,
        cosines,
        sines,
        *_pooling(settings),
        *corners(settings),
        np.empty((settings.height, settings.width, settings.orientations), np.float32),
        np.empty((settings.cells, settings.width, settings.orientations), np.float32),
        out,
        3 * settings.bins * len(settings.scales),
    )
    return out


def soften(descriptors: Floats, settings: Settings) -> Floats:
    """Blur each colour histogram along its bins, so that a nearby colour is a near miss."""
    if not settings.softness:
        return descriptors
    bins, end = np.arange(settings.bins), 3 * settings.bins * len(settings.scales)
    blur = np.exp(-0.5 * ((bins[:, None] - bins) / settings.softness) ** 2).clip(1e-9)
    histograms = descriptors[..., :end].reshape(-1, settings.bins) @ blur.astype(np.float32)
    histograms /= np.sqrt(np.vecdot(histograms, histograms))[:, None] + np.float32(1e-12)
    colours = histograms.reshape(*descriptors.shape[:-1], end)
    return np.concatenate([colours, descriptors[..., end:]], axis=-1)


def colour_directions(settings: Settings) -> Floats:
    """Give a descriptor for each bin of a and of b that an sRGB colour can fall in."""
    cube = np.indices((2, 2, 2), np.uint8).reshape(3, 1, 8).transpose(1, 2, 0) * np.uint8(255)
    bins = ((to_lab(cube)[:, 0] + 128) * settings.bins / 256).astype(int)
    slots = [c * settings.bins + b for c in (1, 2) for b in range(bins[c].min(), bins[c].max() + 1)]
    directions = np.zeros((len(slots), settings.depth), np.float32)
    for scale in range(len(settings.scales)):
        directions[range(len(slots)), np.add(slots, 3 * settings.bins * scale)] = 1
    return directions


@cache
def _subsampling(
    settings: Settings, scale: float
) -> tuple[Indices, Indices, Indices, Indices, int]:
    """Return the pixels that a scale keeps, and the patches' corners and side among them."""
    side = round(settings.patch * scale)
    kept, starts = [], []
    for length, first in zip((settings.height, settings.width), corners(settings), strict=True):
        count = round(length * scale)
        kept.append(((np.arange(count) + 0.5) * length / count).astype(np.int64))
        starts.append(np.minimum((first * scale).round().astype(np.int64), count - side))
    return kept[0], kept[1], starts[0], starts[1], side


@cache
def _sift_filters(settings: Settings) -> tuple[Floats, ...]:
    """Return the Gaussian, its derivative, and the orientations' cosines and sines."""
    reach = np.ceil(3 * settings.gradient_sigma)
    offsets = np.arange(-reach, reach + 1)
    smooth = np.exp(-0.5 * (offsets / settings.gradient_sigma) ** 2)
    derive = offsets * smooth
    angles = 2 * np.pi * np.arange(settings.orientations) / settings.orientations
    filters = smooth / smooth.sum(), derive / (offsets @ derive), np.cos(angles), np.sin(angles)
    return tuple(f.astype(np.float32) for f in filters)


@cache
def _pooling(settings: Settings) -> tuple[Floats, Indices]:
    """Return each cell's bilinear weight by pixel, and the range of pixels that it reaches."""
    cell = settings.patch / settings.cells
    centres = (np.arange(settings.cells) + 0.5) * cell - 0.5
    weights = np.maximum(1 - abs(np.arange(settings.patch) - centres[:, None]) / cell, 0)
    first = (weights > 0).argmax(axis=1)
    return weights.astype(np.float32), np.stack([first, first + (weights > 0).sum(axis=1)], axis=1)


@cache
def _histogram_kernel(bins: int) -> Callable[..., None]:
    @kernel
    def histograms(
        lab: Floats,
        ys: Indices,
        xs: Indices,
        tops: Indices,
        lefts: Indices,
        side: int,
        clip: np.float32,
        running: Floats,
        which: Indices,
        out: Floats,
        offset: int,
    ) -> None:
        """Count each column of patches cumulatively down the picture; a patch is a difference."""
        columns, lines, _, _ = running.shape
        for channel in range(3):
            low, span = (0.0, 100.0) if channel == 0 else (-128.0, 256.0)
            for line in range(lines - 1):
                for x in range(len(xs)):
                    value = at(lab, (ys[line] * lab.shape[1] + xs[x]) * 3 + channel)
                    which[x] = min(max(int((value - low) * (bins / span)), 0), bins - 1)
                for column in range(columns):
                    for x in range(lefts[column], lefts[column] + side):
                        running[column, line + 1, channel, np.uint64(at(which, x))] += np.float32(1)
            for column in range(columns):
                base = (column * lines * 3 + channel) * bins
                sums = splat(np.float32(0), bins)
                for line in range(lines):
                    sums = multiply_add(sums, load(running, base + line * 3 * bins, bins), 1)
                    store(running, base + line * 3 * bins, sums)
                for row in range(len(tops)):
                    above = load(running, base + tops[row] * 3 * bins, bins)
                    counts = multiply_add(
                        load(running, base + (tops[row] + side) * 3 * bins, bins), above, -1
                    )
                    counts = minimum(counts, clip * np.sqrt(total(times(counts, counts))))
                    counts = times(counts, np.float32(1) / np.sqrt(total(times(counts, counts))))
                    store(
                        out,
                        (row * columns + column) * out.shape[2] + offset + channel * bins,
                        counts,
                    )

    return histograms


@cache
def _sift_kernel(orientations: int, sharpness: int) -> Callable[..., None]:
    @kernel
    def sift(
        across: Floats,
        down: Floats,
        magnitude: Floats,
        cosines: Floats,
        sines: Floats,
        pooling: Floats,
        reach: Indices,
        tops: Indices,
        lefts: Indices,
        energy: Floats,
        strips: Floats,
        out: Floats,
        offset: int,
    ) -> None:
        """Spread gradients over the orientations, pool them down and then across, and normalise."""
        height, width, _ = energy.shape
        cells, side = pooling.shape
        zero = splat(np.float32(0), orientations)
        line, length = width * orientations, cells * cells * orientations
        for channel in range(3):
            for pixel in range(height * width):
                size = at(magnitude, 3 * pixel + channel)
                cosine = times(load(cosines, 0, orientations), at(across, 3 * pixel + channel))
                cosine = multiply_add(
                    cosine, load(sines, 0, orientations), at(down, 3 * pixel + channel)
                )
                response = maximum(cosine, 0)
                cosine = times(response, np.float32(1) / (size + np.float32(1e-12)))
                for _ in range(sharpness - 1):
                    response = times(response, cosine)
                store(energy, pixel * orientations, response)
            for row in range(len(tops)):
                top = tops[row]
                for cell in range(cells):
                    for x in range(0, line, orientations):
                        sums = zero
                        for y in range(at(reach, 2 * cell), at(reach, 2 * cell + 1)):
                            pixel_energy = load(energy, (top + y) * line + x, orientations)
                            sums = multiply_add(sums, pixel_energy, at(pooling, cell * side + y))
                        store(strips, cell * line + x, sums)
                for column in range(len(lefts)):
                    left = lefts[column]
                    start = (row * len(lefts) + column) * out.shape[2] + offset + channel * length
                    squares = zero
                    for cell in range(cells):
                        for other in range(cells):
                            sums = zero
                            for x in range(at(reach, 2 * other), at(reach, 2 * other + 1)):
                                strip = load(
                                    strips, cell * line + (left + x) * orientations, orientations
                                )
                                sums = multiply_add(sums, strip, at(pooling, other * side + x))
                            squares = multiply_add(squares, sums, sums)
                            store(out, start + (cell * cells + other) * orientations, sums)
                    shrink = np.float32(1) / np.sqrt(total(squares) + np.float32(FLAT))
                    for i in range(start, start + length, orientations):
                        store(out, i, times(load(out, i, orientations), shrink))

    return sift
