"""The routes that search, and those that help to put a query together."""

import base64
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from resight.description.clothing import BAGS, COLOURS
from resight.description.parser import read_description
from resight.description.terms import Term
from resight.errors import UsageError
from resight.gallery import Gallery
from resight.gallery.arguments import MOST_PHOTOS
from resight.gallery.query import people_in
from resight.gallery.route import Route, route
from resight.gallery.views import View
from resight.media.pictures import data_address, encode, read_picture
from resight.people.detector import load_detector
from resight.records import Box, Results
from resight.shape.traits import TRAITS
from resight.web.common import TAKES_A_FILE, Body, Number, Opened, answer, sends

router = APIRouter(tags=["searching"])

Numbers = Annotated[list[Number], Field(max_length=1000, default_factory=list)]


class Query(Body):
    """The arguments of the library's ``find``. A photo is a picture file in base64."""

    photos: Annotated[list[str], Field(max_length=MOST_PHOTOS, default_factory=list)]
    crops: bool = False
    boxes: Annotated[
        list[tuple[float, float, float, float]] | None, Field(max_length=MOST_PHOTOS)
    ] = None
    person: Numbers
    like: Numbers
    describe: str | None = None
    same: Numbers
    different: Numbers
    camera: Annotated[list[str], Field(max_length=1000, default_factory=list)]
    after: str | None = None
    before: str | None = None
    top: Annotated[int, Field(ge=1, le=500)] = 10


class Words(Body):
    """A description."""

    describe: str


@dataclass(frozen=True)
class Found(Results):
    """A search's results, and the timeline that they make."""

    route: Route | None = None


@dataclass(frozen=True)
class Figure:
    """Somebody in a photo, and their crop as a query photo."""

    box: Box
    photo: str


@dataclass(frozen=True)
class Scene:
    """An upright photo's size, a ``data:`` address that shows it, and its people from the left."""

    width: int
    height: int
    preview: str
    people: list[Figure]
    whole: Figure


@dataclass(frozen=True)
class Reading:
    """The terms that a description is read as, and what could not be used."""

    reading: list[str]
    notes: tuple[str, ...]


@router.post("/search", response_model=Found)
def search(query: Query, gallery: Opened) -> Response:
    """Rank the sightings by their likeness to photos or sightings, a description, or both."""
    results = _find(gallery, query)
    return answer(
        Found(**vars(results), route=route(results, [gallery.show(i) for i in query.like]))
    )


@router.post("/report", **sends("text/html"))
def report(query: Query, gallery: Opened) -> Response:
    """Search, and write that up as one HTML file."""
    with tempfile.TemporaryDirectory() as folder:
        _find(gallery, query, path := Path(folder, "report.html"))
        saved = {"Content-Disposition": 'attachment; filename="resight-report.html"'}
        return Response(path.read_bytes(), headers=saved, media_type="text/html")


@router.post("/people", response_model=Scene, openapi_extra=TAKES_A_FILE)
async def people(request: Request, name: str = "the photo") -> Response:
    """Find the people in a picture, which is not kept."""
    return answer(await run_in_threadpool(_scene, await request.body(), name))


@router.post("/reading", response_model=Reading)
def reading(words: Words) -> Response:
    """Say how a description would be read."""
    description = read_description(words.describe)
    return answer(Reading(list(map(str, description.terms)), description.notes))


@router.get("/words")
def vocabulary() -> dict[str, list[str]]:
    """Give one way to say each thing that a description can ask for."""
    colours = [colour for colour in COLOURS if " " not in colour]
    return {
        "Top": [f"{colour} top" for colour in colours],
        "Trousers or skirt": [f"{colour} trousers" for colour in colours],
        "Bags": [f"{denial}{bag}" for bag in BAGS for denial in ("", "no ")],
        "Build": [str(Term(trait, size)) for trait in TRAITS for size in ("small", "large")],
    }


def _find(gallery: Gallery, query: Query, report: Path | None = None) -> Results:
    try:
        photos = [base64.b64decode(text, validate=True) for text in query.photos]
    except ValueError:
        raise UsageError("a photo must be a picture file in base64") from None
    return gallery.find(photos, **query.model_dump(exclude={"photos"}), report=report)


def _scene(content: bytes, name: str) -> Scene:
    pixels = read_picture(Path(name), content=content).pixels
    height, width, _ = pixels.shape

    def figure(box: Box) -> Figure:
        return Figure(box, base64.b64encode(encode(View.of(pixels, box).person())).decode())

    found = list(map(figure, people_in(pixels, load_detector)))
    return Scene(width, height, data_address(pixels), found, figure((0, 0, width, height)))
