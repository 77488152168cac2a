"""The commands that take footage in, correct it, and write it out."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Context, Option

from resight.cli.options import (
    After,
    Before,
    Cameras,
    Detector,
    GalleryFolder,
    Json,
    Masks,
    Sources,
    open_gallery,
)
from resight.cli.output import complain, counted, print_json, print_sources, progress_bar, say
from resight.gallery.arguments import check_add
from resight.gallery.catalogue import undated_note

_MOST_CROPS = 20  # Past these, only files of other kinds are listed.


def add(
    context: Context,
    paths: Annotated[
        list[str], Argument(metavar="PATH...", help="Videos, pictures, and folders of them.")
    ],
    crops: Annotated[
        bool, Option("--crops", help="Each picture is one person, already cut out.")
    ] = False,
    masks: Masks = False,
    camera: Annotated[
        str | None, Option(metavar="NAME", help="By default, each file's folder's name.")
    ] = None,
    start: Annotated[
        str | None, Option(metavar="TIME", help="The clock time at which each file starts.")
    ] = None,
    pattern: Annotated[
        str | None,
        Option(metavar="TEXT", help="How file names give both, as in '{camera}_%Y%m%d%H%M%S'."),
    ] = None,
    manifest: Annotated[
        Path | None, Option(metavar="CSV", help="A table with the columns file, camera and start.")
    ] = None,
    detector: Detector = None,
    restore: Annotated[bool, Option("--restore", help="Also add what forget has erased.")] = False,
    ray: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Work on the Ray cluster at HOST:PORT, or a 'local' one."),
    ] = None,
    gallery: GalleryFolder = None,
    as_json: Json = False,
) -> None:
    """Find the people in videos and pictures, and add them to the gallery."""
    check_add(crops, masks, camera, start, pattern)
    with (
        open_gallery(context, gallery, create=True) as opened,
        progress_bar("Adding", counting=False) as progress,
    ):
        added = opened.add(
            paths,
            crops=crops,
            masks=masks,
            camera=camera,
            start=start,
            pattern=pattern,
            manifest=manifest,
            detector=detector,
            restore=restore,
            ray=ray,
            progress=progress,
        )
    for skipped in added.skipped:
        complain(f"Skipped {skipped.source}: {skipped.cause}")
    for note in added.notes:
        complain(note)
    if as_json:
        print_json(added)
    else:
        few = len(added.sources) <= _MOST_CROPS or pattern or manifest or not (crops or masks)
        if shown := [one for one in added.sources if few or one.duration is not None]:
            print_sources(shown)
        others = {
            "already in the gallery": added.known,
            "left out as forgotten (--restore adds them)": added.forgotten,
            "skipped": len(added.skipped),
        }
        rest = "".join(f"; {count:,} {what}" for what, count in others.items() if count)
        say(f"Added {counted(len(added.sightings), 'sighting')}{rest}.")
    if added.skipped:
        raise typer.Exit(1)


def edit(
    context: Context,
    source: Sources = None,
    camera: Cameras = None,
    rename: Annotated[str | None, Option(metavar="NAME", help="Their true camera.")] = None,
    start: Annotated[str | None, Option(metavar="TIME", help="One file's true start.")] = None,
    shift: Annotated[
        str | None, Option(metavar="DURATION", help="Move their times: -7m if the clock is fast.")
    ] = None,
    gallery: GalleryFolder = None,
    as_json: Json = False,
) -> None:
    """Correct the camera or the clock time of what has been added."""
    with open_gallery(context, gallery) as opened:
        edited = opened.edit(source=source, camera=camera, rename=rename, start=start, shift=shift)
    if shift and (undated := sum(one.time is None for one in edited)):
        complain(f"{counted(undated, 'source')} had no start to shift.")
    if as_json:
        print_json({"sources": edited})
    else:
        print_sources(edited)


def sources(context: Context, gallery: GalleryFolder = None, as_json: Json = False) -> None:
    """List the files that have been added, with their cameras and starts."""
    with open_gallery(context, gallery) as opened:
        listed = opened.sources()
    if as_json:
        print_json({"sources": listed})
    else:
        print_sources(listed)


def export(
    context: Context,
    form: Annotated[
        str, Option("--format", metavar="csv|json|mot", help="mot is one video's tracks.")
    ] = "csv",
    output: Annotated[
        Path | None, Option(metavar="FILE", help="By default, standard output.")
    ] = None,
    source: Sources = None,
    camera: Cameras = None,
    after: After = None,
    before: Before = None,
    gallery: GalleryFolder = None,
    as_json: Annotated[bool, Option("--json", help="The same as --format json.")] = False,
) -> None:
    """Write the sightings as CSV or JSON, or a video's tracks in MOTChallenge format."""
    with open_gallery(context, gallery) as opened:
        text = opened.export(
            format="json" if as_json else form,
            output=output,
            source=source,
            camera=camera,
            after=after,
            before=before,
        )
        if undated := opened.list(top=1, camera=camera, after=after, before=before).undated:
            complain(undated_note(undated))
    if not output:
        sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
