"""Slow, literal readings of the paper, against which the tuned code is checked."""

import math

import numpy as np
from scipy import ndimage


def lab(picture):
    rgb = picture / 255
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    matrix = np.array(
        [
            [0.412453, 0.357580, 0.180423],
            [0.212671, 0.715160, 0.072169],
            [0.019334, 0.119193, 0.950227],
        ]
    )
    xyz = linear @ matrix.T / matrix.sum(axis=1)
    x, y, z = np.moveaxis(np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116), -1, 0)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1)


def dlabsift(prepared, s):
    image = lab(prepared)
    rows, columns = s.grid
    shrunk = [_shrunk(image, scale, s) for scale in s.scales]
    energies = [_energy(image[..., channel], s) for channel in range(3)]
    descriptors = np.zeros((rows, columns, s.depth))
    for m, top in enumerate(np.linspace(0, s.height - s.patch, rows)):
        for n, left in enumerate(np.linspace(0, s.width - s.patch, columns)):
            y, x, parts = round(top), round(left), []
            for scale, small in zip(s.scales, shrunk, strict=True):
                side = round(s.patch * scale)
                v, u = (
                    min(round(y * scale), small.shape[0] - side),
                    min(round(x * scale), small.shape[1] - side),
                )
                for channel, span in enumerate([(0, 100), (-128, 128), (-128, 128)]):
                    values = small[v : v + side, u : u + side, channel].clip(*span)
                    counts = np.histogram(values, s.bins, span)[0]
                    clipped = np.minimum(counts / np.linalg.norm(counts), s.clip)
                    parts.append(clipped / np.linalg.norm(clipped))
            parts += [_sift(energy[y : y + s.patch, x : x + s.patch], s) for energy in energies]
            descriptors[m, n] = np.concatenate(parts)
    return descriptors


def _shrunk(image, scale, s):
    sigma = s.colour_blur / scale
    radius = (round(8 * sigma + 1) | 1) // 2
    blurred = ndimage.gaussian_filter(image, sigma, mode="nearest", radius=radius, axes=(0, 1))
    ys, xs = (
        [int((i + 0.5) * n / round(n * scale)) for i in range(round(n * scale))]
        for n in image.shape[:2]
    )
    return blurred[np.ix_(ys, xs)]


def _energy(plane, s):
    options = {"mode": "nearest", "radius": math.ceil(3 * s.gradient_sigma)}
    down = ndimage.gaussian_filter(plane, s.gradient_sigma, order=(1, 0), **options)
    across = ndimage.gaussian_filter(plane, s.gradient_sigma, order=(0, 1), **options)
    angles = 2 * np.pi * np.arange(s.orientations) / s.orientations
    cosine = np.cos(np.arctan2(down, across)[..., None] - angles)
    return np.maximum(cosine, 0) ** s.sharpness * np.hypot(down, across)[..., None]


def _sift(energy, s):
    size, cells = s.patch / s.cells, []
    pixels = np.arange(s.patch) + 0.5
    for i in range(s.cells):
        for j in range(s.cells):
            down = np.maximum(1 - abs(pixels - (i + 0.5) * size) / size, 0)
            across = np.maximum(1 - abs(pixels - (j + 0.5) * size) / size, 0)
            cells.append((energy * np.outer(down, across)[..., None]).sum(axis=(0, 1)))
    return np.concatenate(cells) / np.linalg.norm(cells)


def best_match(patch, m, picture, slack):
    """Eq. 12-14: the distance to the nearest patch in the rows about m, and its row and column."""
    rows, columns, _ = picture.shape
    return min(
        (math.dist(patch, picture[a, n]), (a, n))
        for a in range(rows)
        if abs(a - m) <= slack
        for n in range(columns)
    )


def neighbours(picture, references, slack):
    """Eq. 2: each patch's sorted distances to its match in every reference picture."""
    return {
        (m, n): sorted(best_match(picture[m, n], m, other, slack)[0] for other in references)
        for m, n in np.ndindex(picture.shape[:2])
    }


def distance_salience(found, s):
    """Eq. 4."""
    values = {}
    for place, distances in found.items():
        k = max(1, round(s.beta * len(distances)))
        values[place] = sum(distances[(len(distances) - k) // 2 :][:k]) / k
    return values


def density_salience(found, s):
    """Eq. 5-11."""
    everything = [d for distances in found.values() for d in distances]
    threshold = s.mu * (max(everything) - min(everything)) + min(everything)
    values = {}
    for place, distances in found.items():
        beyond = [d for d in distances if d > threshold]
        factor = (len(distances) - len(beyond)) / len(distances)
        values[place] = math.exp(-factor / (2 * s.density_sigma**2))
    return values


def similarity(a, b, salience_a, salience_b, keep, s):
    """Eq. 15 and 16."""
    total = 0
    for m, n in zip(*np.nonzero(keep), strict=True):
        distance, place = best_match(a[m, n], m, b, s.slack)
        alike = math.exp(-(distance**2) / (2 * s.sigma**2))
        mine, theirs = salience_a[m, n], salience_b[place]
        total += mine * alike * theirs / (s.epsilon + abs(mine - theirs))
    return total
