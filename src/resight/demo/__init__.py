"""The whole product, on two clips of avatars that ship with it."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from resight.gallery import Gallery
from resight.media.files import writing
from resight.records import Added, Progress, Results

FOOTAGE = Path(__file__).parent
DESCRIPTION = "yellow top, backpack"

_RECORDINGS = {"entrance": "entrance_20270104081500.mp4", "yard": "yard_20270104081612.mp4"}
_PATTERN = "{camera}_{start}"


@dataclass(frozen=True)
class Demo:
    """What the demo added and found, and what it left on disk."""

    added: Added
    by_photo: Results
    by_description: Results
    gallery: Path
    photo: Path
    picture: Path
    evidence: Path
    clip: Path


def run_demo(folder: Path, progress: Progress | None = None) -> Demo:
    """Add two cameras' recordings, and seek one person by a third's photo and one by words."""
    from resight.drawing.scenes import draw_searches
    from resight.media.pictures import read_picture

    names = "gallery", "visitor.jpg", "results.png", "evidence.png", "visitor.mp4"
    store, photo, picture, evidence, clip = (folder / name for name in names)
    recordings = [folder / "recordings" / name for name in _RECORDINGS.values()]
    with writing(recordings[0]):
        shutil.copyfile(FOOTAGE / photo.name, photo)
        for camera, recording in zip(_RECORDINGS, recordings, strict=True):
            shutil.copyfile(FOOTAGE / f"{camera}.mp4", recording)
    with Gallery.open(store) as gallery:
        # A second run finds again whoever has been erased since the first.
        added = gallery.add(recordings, pattern=_PATTERN, restore=True, progress=progress)
        by_photo = gallery.find(photo, top=4, explain=evidence)
        by_description = gallery.find(describe=DESCRIPTION, top=4)
        gallery.show(by_photo[0].sighting, clip=clip)
        first, second = (
            [(match, gallery.scene(match.sighting)) for match in results[:2]]
            for results in (by_photo, by_description)
        )
    shown = read_picture(photo).pixels
    draw_searches([("By photo", shown, first), ("By description", DESCRIPTION, second)], picture)
    return Demo(added, by_photo, by_description, store, photo, picture, evidence, clip)
