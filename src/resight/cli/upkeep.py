"""The commands that erase from a gallery, account for its use, and check it."""

import json
import sys
from functools import partial
from typing import Annotated

import typer
from typer import Argument, Context, Option

from resight.cli.options import Cameras, GalleryFolder, Json, Persons, Sources, open_gallery
from resight.cli.output import complain, counted, print_json, print_table, progress_bar, say
from resight.errors import UsageError

_MOST_FILES = 20


def forget(
    context: Context,
    sightings: Annotated[
        list[str] | None, Argument(metavar="[SIGHTING...]", help="Their numbers.")
    ] = None,
    person: Persons = None,
    source: Sources = None,
    camera: Cameras = None,
    older_than: Annotated[
        str | None, Option(metavar="AGE", help="Those older than this, as in 30d.")
    ] = None,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    gallery: GalleryFolder = None,
    as_json: Json = False,
) -> None:
    """Erase, for good, the sightings that meet every condition. Your files are not touched."""
    with open_gallery(context, gallery) as opened:
        erase = partial(opened.forget, source=source, camera=camera, older_than=older_than)
        named = partial(erase, *sightings or (), person=person)
        chosen = () if yes else named(dry_run=True)
        if chosen:
            if not sys.stdin.isatty():
                raise UsageError(
                    f"this would erase {counted(len(chosen), 'sighting')} for good: add --yes "
                    "to go ahead"
                )
            typer.confirm(
                f"Erase {counted(len(chosen), 'sighting')} for good?", abort=True, err=True
            )
        erased = erase(chosen) if chosen else named()
    if as_json:
        print_json({"forgotten": erased, "remaining": erased.remaining})
        return
    say(f"Erased {counted(len(erased), 'sighting')}.")
    if files := erased.remaining:
        say(f"They can still be seen in {counted(len(files), 'file')}:")
        for path in files[:_MOST_FILES]:
            say(f"  {path}")
        if more := files[_MOST_FILES:]:
            say(f"  and {len(more):,} more")


def log(
    context: Context,
    top: Annotated[int | None, Option(metavar="K", help="Show only the newest K.")] = None,
    gallery: GalleryFolder = None,
    as_json: Json = False,
) -> None:
    """List the gallery's searches, verdicts, edits and erasures."""
    with open_gallery(context, gallery) as opened:
        entries = opened.log(top=top)
    if as_json:
        print_json({"entries": entries})
        return
    rows = (
        (
            f"{entry.time:%Y-%m-%d %H:%M:%S}",
            entry.action,
            "; ".join(
                f"{key} {json.dumps(value, ensure_ascii=False)}"
                for key, value in entry.detail.items()
                if value or value is False
            ),
        )
        for entry in entries
    )
    print_table(("time", "action", "detail"), rows)


def check(context: Context, gallery: GalleryFolder = None, as_json: Json = False) -> None:
    """Look for damage in the gallery, and rebuild whatever is derived."""
    with open_gallery(context, gallery) as opened, progress_bar("Checking") as progress:
        checked = opened.check(progress=progress)
    if as_json:
        print_json(checked)
    else:
        for line in checked.repaired:
            say(line)
        for line in checked.damaged:
            complain(line, "red")
        if checked.ok:
            say(f"The gallery is whole, with {counted(checked.sightings, 'sighting')}.")
    if not checked.ok:
        raise typer.Exit(1)
