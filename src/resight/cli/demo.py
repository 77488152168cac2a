"""The ``demo`` command."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from resight.cli.options import Json
from resight.cli.output import (
    print_json,
    print_results,
    print_sources,
    progress_bar,
    results_keys,
    say,
)


def demo(
    folder: Annotated[Path, Option(metavar="DIR", help="Where to put its files.")] = Path(
        "resight-demo"
    ),
    as_json: Json = False,
) -> None:
    """Add two clips of avatars to a gallery of their own, and search it by photo and by words."""
    from resight.demo import DESCRIPTION, run_demo

    with progress_bar("Adding two clips", counting=False) as progress:
        shown = run_demo(folder, progress)
    if as_json:
        searches = {
            name: results_keys(vars(shown)[name]) for name in ("by_photo", "by_description")
        }
        print_json(vars(shown) | searches)
        return
    say("Added two cameras' recordings.", "bold")
    print_sources(shown.added.sources)
    for sought, results in (
        (f"the person in {shown.photo}", shown.by_photo),
        (f'"{DESCRIPTION}"', shown.by_description),
    ):
        print()
        say(f"Searched for {sought}.", "bold")
        print_results(results)
    print()
    say(f"Open {shown.picture} to see who was found, {shown.evidence} for why, and {shown.clip}.")
    say(
        f"Try next: resight find --like {shown.by_photo[0].sighting.id} --gallery "
        f"{shlex.quote(str(shown.gallery))}"
    )
