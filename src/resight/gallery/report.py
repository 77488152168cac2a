"""A search, written up as one HTML file that needs nothing else."""

from contextlib import suppress
from datetime import datetime
from importlib.metadata import version as package_version
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from resight.errors import ResightError
from resight.gallery import catalogue, clips, sources, verdicts, views
from resight.gallery.database import Database
from resight.gallery.query import Search
from resight.gallery.route import route, standing
from resight.media.files import replacing, writing
from resight.media.pictures import data_address
from resight.models import PERSON_FILE, TRAITS_FILE, version
from resight.models.backbones import DETR, DINO
from resight.records import Results, Sighting
from resight.times import elapsed

_MOST_SCENES = 12  # Each takes a search through its recording.


def write_report(
    database: Database, search: Search, words: str | None, results: Results, path: Path
) -> None:
    """Write the query, the timeline, the matches, the verdicts, and what all of it rests on."""
    named = [*search.like, *search.verdicts, *(match.sighting.id for match in results)]
    with database.transaction() as db:
        sightings, kept = catalogue.by_id(db, named), views.load_all(db, named)
        stored, files = verdicts.about(db, named), sources.behind(db, named)
    like = [sightings[number] for number in search.like if number in sightings]
    scenes: dict[int, str] = {}
    for match in [match for match in results if standing(match)][:_MOST_SCENES]:
        with suppress(ResightError):  # The file may be gone; its views are not.
            pixels = clips.scene(database, match.sighting)
            if not _fills(match.sighting, pixels.shape):
                scenes[match.sighting.id] = data_address(pixels, 720)
    pages = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(clock=_clock, elapsed=elapsed, address=data_address)
    text = pages.get_template("report.html").render(
        search=search,
        words=words,
        results=results,
        like=like,
        route=route(results, like),
        sightings=sightings,
        views={number: [view.person() for view in some] for number, some in kept.items()},
        scenes=scenes,
        verdicts=stored,
        sources=files,
        after=catalogue.local(search.keep.after),
        before=catalogue.local(search.keep.before),
        now=datetime.now().astimezone(),
        versions={
            "resight": package_version("resight"),
            "Method": results.method,
            "Person network": version(PERSON_FILE),
            "Trait regressors": version(TRAITS_FILE),
            **{model.repository: model.revision for model in (DINO, DETR)},
        },
    )
    with writing(path), replacing(path) as partial:
        partial.write_text(text, "utf-8", "backslashreplace")


def _fills(sighting: Sighting, shape: tuple[int, ...]) -> bool:
    left, top, right, bottom = sighting.box
    return sighting.start is None and not (left or top) and right >= shape[1] and bottom >= shape[0]


def _clock(time: datetime | None, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    return time.strftime(form) if time else "undated"
