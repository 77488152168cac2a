"""Writing avatars' silhouettes or photos to a folder."""

import csv
from collections import Counter
from itertools import islice
from pathlib import Path

from PIL import Image

from resight.avatars.photos import LOOKS, VIEWS, photograph
from resight.avatars.shots import PAPER_AVATARS, paper_set, public_shots
from resight.errors import UsageError
from resight.media.files import writing
from resight.records import Progress
from resight.shape.traits import TRAITS


def export(
    folder: Path, people: int | None, frames: int, seed: int, progress: Progress | None
) -> int:
    """Write the paper's set, or so many of the public, as ``AVATAR/FRAME/mask.png``.

    That is a layout that ``evaluate`` reads, and in which ``add`` takes each frame for a camera.
    """
    shots = (
        (shot for avatar in range(people) for shot in public_shots(seed, avatar, frames))
        if people
        else paper_set(seed, frames)
    )
    seen: Counter[int] = Counter()
    with writing(folder / "traits.csv"):
        _require_empty(folder)
        with (folder / "traits.csv").open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(["file", "avatar", "yaw", "elevation", *TRAITS])
            for shot in shots:
                seen[shot.avatar] += 1
                name = f"{shot.avatar:05}/frame-{seen[shot.avatar]}/mask.png"
                (folder / name).parent.mkdir(parents=True)
                Image.fromarray(shot.mask > 0).save(folder / name)
                numbers = shot.camera.yaw % 360, shot.camera.elevation, *shot.traits
                table.writerow([name, shot.avatar, *(f"{number:.5g}" for number in numbers)])
                if progress:
                    progress(seen.total(), (people or PAPER_AVATARS) * frames)
    return seen.total()


def export_photos(folder: Path, people: int, seed: int, progress: Progress | None) -> int:
    """Write dressed avatars as ``photos/AVATAR/FRAME/photo.jpg``, and their parts in ``parts/``."""
    photos = islice(photograph(seed, range(-(-people // LOOKS))), people * VIEWS)
    with writing(folder / "photos"):
        _require_empty(folder)
        for done, photo in enumerate(photos):
            name = f"{done // VIEWS:05}/frame-{done % VIEWS + 1}"
            for kind in ("photos", "parts"):
                (folder / kind / name).mkdir(parents=True)
            (folder / "photos" / name / "photo.jpg").write_bytes(photo.jpeg)
            Image.fromarray(photo.parts).save(folder / "parts" / name / "parts.png")
            if progress:
                progress(done + 1, people * VIEWS)
    return people * VIEWS


def _require_empty(folder: Path) -> None:
    if any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty: choose a new folder")
