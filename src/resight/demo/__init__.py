"""A whole search, on figures that are drawn for it."""

from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from resight.demo.figures import draw_figure
from resight.gallery import Gallery
from resight.media.files import writing
from resight.records import Results

_PEOPLE = 60
_SOUGHT = 13


@dataclass(frozen=True)
class Demo:
    """The demo's search, the file that truly shows the person sought, and what it left on disk."""

    results: Results
    truth: Path
    gallery: Path
    query: Path
    picture: Path


def run_demo(folder: Path) -> Demo:
    """Fill a gallery from two cameras, and search it with a photo from a third."""

    def photograph(person: int, camera: int, path: Path) -> Path:
        with writing(path):
            Image.fromarray(draw_figure(person, camera)).save(path)
        return path

    files = [
        photograph(
            person,
            person % 2,
            folder / ("entrance", "car-park")[person % 2] / f"person-{person:02}.png",
        )
        for person in range(_PEOPLE)
    ]
    query, picture = photograph(_SOUGHT, 2, folder / "query.png"), folder / "matches.png"
    with Gallery.open(folder / "gallery") as gallery:
        gallery.add(files, crops=True, restore=True)
        results = gallery.find(query, top=5, explain=picture)
    return Demo(results, files[_SOUGHT], folder / "gallery", query, picture)
