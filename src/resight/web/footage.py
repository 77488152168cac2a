"""The routes that take footage in, and correct or erase its sources."""

import os
from pathlib import Path
from typing import Annotated

import anyio
from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi import Path as Part
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from resight.errors import UsageError
from resight.gallery.arguments import check_add
from resight.records import Source
from resight.web.common import TAKES_A_FILE, Body, InPath, Opened, answer, problem
from resight.web.jobs import Job, Jobs
from resight.web.sightings import Forgotten

router = APIRouter(tags=["footage"])


async def _jobs(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


Queue = Annotated[Jobs, Depends(_jobs)]
Hash = Annotated[str, Part(pattern="^[0-9a-f]{64}$")]
Short = Annotated[str | None, Query(max_length=200)]


class Correction(Body):
    """A source's true camera, its true start, or both."""

    camera: str | None = None
    start: str | None = None


@router.post("/uploads", status_code=202, response_model=Job, openapi_extra=TAKES_A_FILE)
async def upload(
    request: Request,
    gallery: Opened,
    jobs: Queue,
    name: Annotated[str, Query(max_length=1000)],
    camera: Short = None,
    start: Short = None,
    pattern: Short = None,
    crops: bool = False,
    restore: bool = False,
) -> Response:
    """Store the body as a file of this name, and queue it to be added."""
    _, form = check_add(crops, False, camera, start, pattern)
    named = form and form.facts(Path(Path(name).name)).camera
    path = await run_in_threadpool(gallery.uploads.place, name)
    try:
        async with await anyio.open_file(path, "wb") as file:
            async for chunk in request.stream():
                await file.write(chunk)
            await file.flush()
            await run_in_threadpool(os.fsync, file.wrapped.fileno())
    except BaseException as error:
        gallery.uploads.release(path)
        if isinstance(error, OSError):
            return problem(503, f"cannot store {name}: {error.strerror}")
        if isinstance(error, ClientDisconnect):
            return problem(400, "the upload was broken off")
        raise
    options = {"camera": camera or named or "unknown", "start": start, "pattern": pattern}
    return answer(jobs.start(path, **options, crops=crops, restore=restore), 202)


@router.get("/jobs", response_model=list[Job])
def listed(jobs: Queue) -> Response:
    """List the files that this server has been given, and how each stands."""
    return answer(jobs.listed())


@router.post("/jobs/{number}/cancel", status_code=204)
def cancel(number: InPath, jobs: Queue) -> None:
    """Stop adding a file. What it has added stays."""
    jobs.cancel(number)


@router.get("/sources", response_model=list[Source])
def sources(gallery: Opened, last: Annotated[int, Query(ge=1, le=100_000)] = 100) -> Response:
    """List the sources that were added last."""
    return answer(gallery.sources(last=last))


@router.post("/sources/{sha256}/resume", status_code=202, response_model=Job)
def resume(sha256: Hash, gallery: Opened, jobs: Queue) -> Response:
    """Go on adding a recording that is unfinished."""
    source = gallery.source(sha256)
    if source.complete or not source.source:
        raise UsageError("all of that source has been added")
    return answer(jobs.start(source.source), 202)


@router.patch("/sources/{sha256}", response_model=Source)
def correct(sha256: Hash, correction: Correction, gallery: Opened) -> Response:
    """Correct a source's camera or start."""
    source = gallery.source(sha256)
    return answer(gallery.edit(source=source, rename=correction.camera, start=correction.start)[0])


@router.delete("/sources/{sha256}", response_model=Forgotten)
def forget(sha256: Hash, gallery: Opened, jobs: Queue) -> Response:
    """Erase, for good, all of a source's sightings, and its copy if it was uploaded."""
    source = gallery.source(sha256)
    jobs.stop(source.source)
    return answer(Forgotten.of(gallery.forget(source=source)))
