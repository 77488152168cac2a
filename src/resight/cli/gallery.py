"""The commands that work on a gallery."""

import os
import sys
from collections.abc import Callable
from dataclasses import astuple
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Context, Option

from resight.cli import output
from resight.cli.options import (
    MASK_NAMES,
    After,
    Before,
    Cameras,
    Constants,
    Detector,
    GalleryFolder,
    Json,
    Model,
    Persons,
    Regressor,
    Shortlist,
    open_gallery,
    read_constants,
)
from resight.cli.output import complain, counted, print_json, print_table, progress_bar, say
from resight.errors import SeveralPeopleError
from resight.gallery.catalogue import undated_note
from resight.records import Results, sighting_keys
from resight.salience.methods import DEFAULT_METHOD, METHOD_NAMES


def find(
    context: Context,
    photos: Annotated[
        list[Path] | None, Argument(metavar="[PHOTO...]", help="Crops or scenes of one person.")
    ] = None,
    like: Annotated[
        list[str] | None, Option(metavar="SIGHTING", help="Search with a stored sighting.")
    ] = None,
    describe: Annotated[
        str | None, Option(metavar="WORDS", help='As in "stocky, red top, no backpack".')
    ] = None,
    box: Annotated[
        list[str] | None,
        Option(metavar="L,T,R,B", help="The person's left, top, right and bottom; one a photo."),
    ] = None,
    person: Annotated[
        list[int] | None, Option(metavar="N", help="Whom to take in a scene, from 1 at the left.")
    ] = None,
    crops: Annotated[bool, Option("--crops", help="Take each photo whole.")] = False,
    detector: Detector = None,
    top: Annotated[int, Option(metavar="K", help="How many matches to show.")] = 10,
    camera: Cameras = None,
    after: After = None,
    before: Before = None,
    explain: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the first matches and their evidence.")
    ] = None,
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Write up the search as one HTML file.")
    ] = None,
    method: Annotated[str, Option(metavar="NAME", help=f"One of {METHOD_NAMES}.")] = DEFAULT_METHOD,
    mask: Annotated[
        str, Option(metavar=MASK_NAMES, help="What the papers' methods drop.")
    ] = "body",
    regressor: Regressor = "network",
    model: Model = None,
    shortlist: Shortlist = None,
    constants: Constants = None,
    gallery: GalleryFolder = None,
    as_json: Json = False,
) -> None:
    """Rank the gallery's sightings by their likeness to a photo, a description, or both."""
    with open_gallery(context, gallery) as opened:
        search = partial(
            opened.find,
            photos or [],
            like=like,
            describe=describe,
            regressor=regressor,
            boxes=[text.split(",") for text in box] if box else None,
            crops=crops,
            detector=detector,
            method=method,
            mask=mask,
            top=top,
            camera=camera,
            after=after,
            before=before,
            model=model,
            shortlist=shortlist,
            settings=read_constants(constants),
            explain=explain,
            report=report,
        )
        results = _asking(search, person or [], as_json)
    for note in results.notes:
        complain(note)
    if as_json:
        print_json(output.results_keys(results))
    else:
        output.print_results(results)


def _asking(search: Callable[..., Results], picks: list[int], as_json: bool) -> Results:
    """Search, asking whom to take in each scene if there is somebody to ask."""
    while True:
        try:
            with progress_bar("Matching") as progress:
                return search(person=picks, progress=progress)
        except SeveralPeopleError as error:
            if as_json:
                print_json({"photo": error.photo, "people": error.boxes})
            if as_json or not sys.stdin.isatty() or max(picks, default=0) > len(error.boxes):
                raise
            complain(str(error))
            while not 1 <= (pick := typer.prompt("Person", type=int, err=True)) <= len(error.boxes):
                complain(f"Give a number from 1 to {len(error.boxes)}.")
            picks = [*picks, pick]


def confirm(
    context: Context,
    a: Annotated[str, Argument(metavar="A", help="A sighting's number.")],
    b: Annotated[str, Argument(metavar="B", help="Another's.")],
    different: Annotated[bool, Option("--different", help="They are two people.")] = False,
    undo: Annotated[bool, Option("--undo", help="Withdraw the verdict on them.")] = False,
    gallery: GalleryFolder = None,
    as_json: Json = False,
) -> None:
    """Record that two sightings show the same person. Later searches learn from it."""
    with open_gallery(context, gallery) as opened:
        opened.confirm(a, b, different=different, undo=undo)
    if as_json:
        print_json({"sightings": [int(a), int(b)], "same": None if undo else not different})
    else:
        verdict = "are different people" if different else "are the same person"
        say(f"Sightings {a} and {b} {'have no verdict' if undo else verdict}.")


def list_sightings(
    context: Context,
    top: Annotated[int | None, Option(metavar="K", help="Show only the first K.")] = None,
    camera: Cameras = None,
    after: After = None,
    before: Before = None,
    person: Persons = None,
    gallery: GalleryFolder = None,
    as_json: Json = False,
) -> None:
    """List the gallery's sightings."""
    with open_gallery(context, gallery) as opened:
        listing = opened.list(top=top, camera=camera, after=after, before=before, person=person)
    if listing.undated:
        complain(undated_note(listing.undated))
    if as_json:
        print_json({**vars(listing), "sightings": [sighting_keys(s) for s in listing]})
        return
    if listing:
        rows = ((s.id, s.camera, output.clock(s), output.whereabouts(s)) for s in listing)
        print_table(("sighting", "camera", "time", "source"), rows, right=[0])
    say(f"{len(listing):,} of {counted(listing.total, 'sighting')}.", "dim")


def show(
    context: Context,
    sighting: Annotated[str, Argument(metavar="SIGHTING", help="Its number.")],
    picture: Annotated[
        Path | None, Option(metavar="FILE", help="Draw it with its salience, or its outline.")
    ] = None,
    clip: Annotated[
        Path | None,
        Option(metavar="FILE", help="Save its seconds of video, with the person marked."),
    ] = None,
    gallery: GalleryFolder = None,
    as_json: Json = False,
) -> None:
    """Show one sighting."""
    with open_gallery(context, gallery) as opened:
        found = opened.show(sighting, picture=picture, clip=clip)
        traits = opened.traits(found)
    if as_json:
        print_json({**sighting_keys(found), "traits": traits})
        return
    missing = " (no longer there)" if found.source and not os.path.exists(found.source) else ""
    rows = {
        "camera": found.camera,
        "time": output.clock(found),
        "source": output.whereabouts(found) + missing,
        "box": ",".join(map(str, found.box)),
        **{
            name: f"not measurable: {trait.reason}" if trait.reason else output.trait_cell(trait)
            for name, trait in traits.items()
        },
    }
    print_table(("sighting", str(found.id)), rows.items())


def stats(
    context: Context,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the traits' distributions.")
    ] = None,
    regressor: Regressor = "network",
    gallery: GalleryFolder = None,
    as_json: Json = False,
) -> None:
    """Count what the gallery holds, and give the range of each trait."""
    with open_gallery(context, gallery) as opened:
        found = opened.stats(plot=plot, regressor=regressor)
    if as_json:
        print_json(found)
        return
    say(
        f"{counted(found.sightings, 'sighting')} from {counted(found.sources, 'source')}, in "
        f"{found.bytes / 1e6:,.1f} MB."
    )
    if found.first and found.last:
        say(
            f"From {found.first:%Y-%m-%d %H:%M:%S} to {found.last:%Y-%m-%d %H:%M:%S}; "
            f"{found.undated:,} undated."
        )
    if found.cameras:
        print_table(("camera", "sightings"), found.cameras.items(), right=[1])
    if found.traits:
        ranges = (
            (name, count, *(f"{value:#.3g}" for value in values))
            for name, (count, *values) in zip(
                found.traits, map(astuple, found.traits.values()), strict=True
            )
        )
        header = "trait", "measured", "minimum", "25%", "median", "75%", "maximum"
        print_table(header, ranges, right=range(1, 7))
