"""Dense correspondence between patches: adjacency-constrained search (Eq. 2-3 and 12-15)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from resight.arrays import Flags, Floats, Indices, Positions
from resight.salience.simd import LANES, at, keep_greater, kernel, load, multiply_add, splat, store

Words = NDArray[Any]
"""Either float32, or int32 that may stand for pairs of int16."""

_PANEL_BYTES = 400_000  # The probe patches in use stay in a core's own cache.


@dataclass(frozen=True)
class Patches:
    """The patch descriptors of several pictures.

    Attributes:
        values: pictures x rows x columns x depth. Either float32, or int16 of an even depth.
        energy: pictures x rows x columns: each patch's squared length, in ``values``' units.
        unit: the length in descriptor space of one step of ``values``.
    """

    values: NDArray[Any]
    energy: NDArray[Any]
    unit: float = 1.0

    @classmethod
    def exact(cls, descriptors: Floats) -> Self:
        """Wrap descriptors as they are."""
        values = np.ascontiguousarray(descriptors, dtype=np.float32)
        return cls(values, np.einsum("...d,...d->...", values, values))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Put several sets of pictures one after another."""
        values, energy = [p.values for p in parts], [p.energy for p in parts]
        return cls(np.concatenate(values), np.concatenate(energy), parts[0].unit)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, pictures: slice | Indices) -> Self:
        return type(self)(self.values[pictures], self.energy[pictures], self.unit)


@dataclass(frozen=True)
class Correspondence:
    """Each probe patch's best match in each other picture, as others x patches x probes.

    Attributes:
        squared_distance: the squared Euclidean distance to the match.
        position: the match's place in its picture, ``row * columns + column``.
    """

    squared_distance: Floats
    position: Positions


def adjacency_search(
    probes: Patches, others: Patches, slack: int, keep: Flags | None = None
) -> Correspondence:
    """Find each probe patch's nearest patch in every other picture (Eq. 2-3 and 12-14).

    Args:
        probes: the pictures whose patches look for matches.
        others: the pictures that are searched.
        slack: l. A patch in row m is compared with every column of rows m - l to m + l.
        keep: rows x columns; the probe positions to match, in row-major order. All by default.
    """
    count, rows, columns, _ = probes.values.shape
    if others.values.shape[1:] != probes.values.shape[1:] or others.unit != probes.unit:
        raise ValueError("both sets of patches must share one grid and one projection")
    keep = np.ones((rows, columns), bool) if keep is None else keep
    if keep.shape != (rows, columns) or slack < 0:
        raise ValueError("keep must be rows x columns, and slack at least 0")
    word = np.float32 if probes.values.dtype == np.float32 else np.int32
    probe_words, other_words = (np.ascontiguousarray(p.values).view(word) for p in (probes, others))
    depth = probe_words.shape[-1]
    shape = (len(others), int(keep.sum()), count)
    found = Correspondence(np.empty(shape, np.float32), np.empty(shape, np.int32))
    _search(
        probe_words,
        probes.energy,
        other_words,
        (others.energy * -0.5).astype(word),
        np.ascontiguousarray(keep),
        slack,
        np.float32(probes.unit**2),
        _aligned((max(1, _PANEL_BYTES // (4 * depth * LANES)), depth, LANES), word),
        np.empty(count * columns, np.int64),
        np.empty(count * columns, word),
        _aligned((LANES,), word),
        _aligned((LANES,), np.int32),
        found.squared_distance.reshape(len(others), shape[1] * count),
        found.position.reshape(len(others), shape[1] * count),
    )
    return found


def patch_similarity(squared_distance: Floats, sigma: float) -> Floats:
    """Turn squared distances into similarities with a Gaussian (Eq. 15)."""
    exponent = squared_distance * np.float32(-0.5 / sigma**2)
    np.exp(exponent, out=exponent)
    return exponent


def _aligned(shape: tuple[int, ...], dtype: type) -> NDArray[Any]:
    """Make zeros that start on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape))
    spare: NDArray[Any] = np.zeros(size + 16, dtype)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + size].reshape(shape)


@kernel
def _search(
    probes: Words,
    probe_energy: Words,
    others: Words,
    other_bias: Words,
    keep: Flags,
    slack: int,
    scale: np.float32,
    panels: Words,
    starts: Indices,
    energy: Words,
    best_lanes: Words,
    where_lanes: Positions,
    squared: Floats,
    position: Positions,
) -> None:
    """Multiply and reduce in one pass: the nearest y to x has the largest x.y - y.y / 2.

    Each lane holds one probe patch. Five patches of another picture are multiplied with all
    lanes at a time, and only the running best leaves the registers.
    """
    count, rows, columns, depth = probes.shape
    done = 0
    for row in range(rows):
        used = 0
        for column in range(columns):
            if keep[row, column]:
                for probe in range(count):
                    starts[used] = ((probe * rows + row) * columns + column) * depth
                    energy[used] = probe_energy[probe, row, column]
                    used += 1
        first = max(row - slack, 0) * columns
        last = min(row + slack + 1, rows) * columns - 1
        for begin in range(0, used, len(panels) * LANES):
            end = min(begin + len(panels) * LANES, used)
            for lane in range(end - begin):
                start = starts[begin + lane]
                for d in range(depth):
                    panels[lane // LANES, d, lane % LANES] = at(probes, start + d)
            for other in range(len(others)):
                base = other * rows * columns
                for low in range(begin, end, LANES):
                    panel = (low - begin) * depth
                    best = splat(panels.dtype.type(-2e9), LANES)
                    where = splat(np.int32(first), LANES)
                    for p0 in range(first, last + 1, 5):
                        p1, p2 = min(p0 + 1, last), min(p0 + 2, last)
                        p3, p4 = min(p0 + 3, last), min(p0 + 4, last)
                        s0 = splat(at(other_bias, base + p0), LANES)
                        s1 = splat(at(other_bias, base + p1), LANES)
                        s2 = splat(at(other_bias, base + p2), LANES)
                        s3 = splat(at(other_bias, base + p3), LANES)
                        s4 = splat(at(other_bias, base + p4), LANES)
                        for d in range(depth):
                            x = load(panels, panel + d * LANES, LANES)
                            s0 = multiply_add(s0, x, at(others, (base + p0) * depth + d))
                            s1 = multiply_add(s1, x, at(others, (base + p1) * depth + d))
                            s2 = multiply_add(s2, x, at(others, (base + p2) * depth + d))
                            s3 = multiply_add(s3, x, at(others, (base + p3) * depth + d))
                            s4 = multiply_add(s4, x, at(others, (base + p4) * depth + d))
                        best, where = keep_greater(best, where, s0, p0)
                        best, where = keep_greater(best, where, s1, p1)
                        best, where = keep_greater(best, where, s2, p2)
                        best, where = keep_greater(best, where, s3, p3)
                        best, where = keep_greater(best, where, s4, p4)
                    store(best_lanes, 0, best)
                    store(where_lanes, 0, where)
                    for lane in range(min(LANES, end - low)):
                        slot, half = np.uint64(done + low + lane), best_lanes[lane]
                        gap = np.float32(at(energy, low + lane) - half - half)
                        squared[other, slot] = max(gap * scale, np.float32(0))
                        position[other, slot] = where_lanes[lane]
        done += used
