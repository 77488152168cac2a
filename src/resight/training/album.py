"""Photos of dressed avatars, kept on disk a chunk at a time so that rendering can resume."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from resight.avatars.photos import LOOKS, VIEWS, Photo, photograph
from resight.media.files import replacing
from resight.parallel import CORES
from resight.records import Progress

HELD_OUT = 15
"""The first of every so many avatars teach no network, and serve to calibrate it."""

_CHUNK = 100  # Families


def album(folder: Path, seed: int, families: int, progress: Progress | None) -> list[Photo]:
    """Give so many families' photos, rendering on all cores those that the folder lacks."""
    chunks = [range(i, min(i + _CHUNK, families)) for i in range(0, families, _CHUNK)]
    files = [folder / f"photos-{seed}-{chunk.start}-{chunk.stop}.npz" for chunk in chunks]
    missing = [
        (file, chunk) for file, chunk in zip(files, chunks, strict=True) if not file.exists()
    ]
    pool = Parallel(CORES if len(missing) > 1 else 1, return_as="generator")
    for done in pool(delayed(_render)(file, seed, chunk) for file, chunk in missing):
        if progress:
            progress(done, families)
    return [photo for file in files for photo in _read(file)]


def portraits(photos: Sequence[Photo]) -> list[Photo]:
    """Pick the first person of each of the first half of the families, to learn parts from."""
    size = LOOKS * VIEWS
    return [
        photo
        for i, photo in enumerate(photos[: len(photos) // size // 2 * size])
        if i % size < VIEWS
    ]


def _render(file: Path, seed: int, families: range) -> int:
    photos = list(photograph(seed, families))
    with replacing(file) as partial:
        np.savez_compressed(
            partial,
            jpegs=np.frombuffer(b"".join(photo.jpeg for photo in photos), np.uint8),
            ends=np.cumsum([len(photo.jpeg) for photo in photos]),
            parts=[photo.parts for photo in photos],
            facts=[(photo.yaw, photo.shown, *photo.traits) for photo in photos],
        )
    return families.stop


def _read(file: Path) -> Iterator[Photo]:
    with np.load(file, allow_pickle=False) as saved:
        jpegs = np.split(saved["jpegs"], saved["ends"][:-1])
        for jpeg, parts, facts in zip(jpegs, saved["parts"], saved["facts"], strict=True):
            yield Photo(jpeg.tobytes(), parts, facts[0], facts[2:].astype(np.float32), facts[1])
