"""The routes that list, show, judge and erase sightings."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from fastapi import APIRouter, Query, Response
from pydantic import Field

from resight.errors import GalleryError
from resight.media.pictures import encode
from resight.records import Erased, Listing, Sighting, Stats, Trait, Verdict
from resight.web.common import Body, InPath, Number, Opened, answer, sends

router = APIRouter(tags=["sightings"])

Cameras = Annotated[list[str] | None, Query()]


@dataclass(frozen=True)
class Details:
    """A sighting, how many views are kept of it, its traits, and the verdicts on it."""

    sighting: Sighting
    views: int
    traits: dict[str, Trait]
    verdicts: tuple[Verdict, ...]


class Judgement(Body):
    """Whether two sightings show one person. Null withdraws the verdict on them."""

    a: Number
    b: Number
    same: bool | None


class Erasure(Body):
    """The sightings to erase for good."""

    sightings: Annotated[list[Number], Field(min_length=1, max_length=10_000)]


@dataclass(frozen=True)
class Forgotten:
    """The sightings that were erased, and the files that still show those people."""

    forgotten: tuple[int, ...]
    remaining: tuple[Path, ...]

    @classmethod
    def of(cls, erased: Erased) -> Self:
        """Take the library's result."""
        return cls(erased, erased.remaining)


@router.get("/cameras", response_model=dict[str, int])
def cameras(gallery: Opened) -> Response:
    """Count the sightings on each camera."""
    return answer(gallery.cameras())


@router.get("/stats", response_model=Stats)
def stats(gallery: Opened) -> Response:
    """Count what the gallery holds, and give the range of each trait."""
    return answer(gallery.stats())


@router.get("/sightings", response_model=Listing)
def listing(
    gallery: Opened,
    camera: Cameras = None,
    after: str | None = None,
    before: str | None = None,
    skip: Annotated[int, Query(ge=0)] = 0,
    top: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> Response:
    """List sightings in order of time, with the undated last."""
    return answer(
        gallery.list(camera=camera, after=after, before=before, skip=skip, top=top, by_time=True)
    )


@router.get("/sightings/{number}", response_model=Details)
def details(number: InPath, gallery: Opened) -> Response:
    """Describe one sighting."""
    views = len(gallery.views(number))
    return answer(
        Details(gallery.show(number), views, gallery.traits(number), gallery.verdicts(number))
    )


@router.get("/sightings/{number}/views/{view}", **sends("image/jpeg"))
def picture(number: InPath, view: int, gallery: Opened) -> Response:
    """Send one of a sighting's stored pictures. The best is 0."""
    if not 0 <= view < len(kept := gallery.views(number)):
        raise GalleryError(f"sighting {number} has no view {view}")
    return Response(encode(kept[view], lossy=True), media_type="image/jpeg")


@router.get("/sightings/{number}/scene", **sends("image/jpeg"))
def scene(number: InPath, gallery: Opened) -> Response:
    """Send the frame or photo of a sighting's best view, with the person marked."""
    return Response(encode(gallery.scene(number), lossy=True), media_type="image/jpeg")


@router.get("/sightings/{number}/clip", **sends("video/mp4", "video/webm"))
def clip(number: InPath, gallery: Opened, format: Literal["mp4", "webm"] = "mp4") -> Response:
    """Send a sighting's seconds of video, with the person marked."""
    with tempfile.TemporaryDirectory() as folder:
        gallery.show(number, clip=(path := Path(folder, f"clip.{format}")))
        return Response(path.read_bytes(), media_type=f"video/{format}")


@router.get("/export", **sends("text/csv", "application/json"))
def export(
    gallery: Opened,
    format: Literal["csv", "json"] = "csv",
    camera: Cameras = None,
    after: str | None = None,
    before: str | None = None,
) -> Response:
    """Send the sightings as a file."""
    text = gallery.export(format=format, camera=camera, after=after, before=before)
    return Response(
        text.encode(errors="backslashreplace"),
        headers={"Content-Disposition": f'attachment; filename="sightings.{format}"'},
        media_type="text/csv" if format == "csv" else "application/json",
    )


@router.post("/verdicts", status_code=204)
def judge(judgement: Judgement, gallery: Opened) -> None:
    """Record or withdraw a verdict. Later searches learn from it."""
    same = judgement.same
    gallery.confirm(judgement.a, judgement.b, different=same is False, undo=same is None)


@router.post("/forget", response_model=Forgotten)
def forget(erasure: Erasure, gallery: Opened) -> Response:
    """Erase sightings for good."""
    return answer(Forgotten.of(gallery.forget(erasure.sightings)))
