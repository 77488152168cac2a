"""The ``demo`` command."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from resight.cli.options import Json
from resight.cli.output import print_json, print_results, progress_bar, results_keys, say


def demo(
    folder: Annotated[Path, Option(metavar="DIR", help="Where to put its files.")] = Path(
        "resight-demo"
    ),
    as_json: Json = False,
) -> None:
    """Draw some figures, add them to a gallery of their own, and find one of them."""
    from resight.demo import run_demo

    with progress_bar("Drawing, adding and searching"):
        shown = run_demo(folder)
    if as_json:
        print_json(
            {
                **results_keys(shown.results),
                "truth": shown.truth.resolve(),
                "picture": shown.picture,
            }
        )
        return
    say(f"Searching drawn figures on two cameras for {shown.query}, which a third camera took.")
    print_results(shown.results)
    say(f"The same figure is in {shown.truth}. Open {shown.picture} to see why each one matches.")
    say(
        f"Try next: resight find --like {shown.results[0].sighting.id} --gallery "
        f"{shlex.quote(str(shown.gallery))}"
    )
