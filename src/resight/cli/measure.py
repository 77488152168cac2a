"""The ``measure`` command."""

from typing import Annotated

import typer
from typer import Argument, Option

from resight.cli.options import Json, Masks, Regressor
from resight.cli.output import complain, print_json, print_table, progress_bar, say, trait_cell
from resight.shape.traits import TRAITS


def measure(
    paths: Annotated[
        list[str], Argument(metavar="PATH...", help="Picture files, and folders of them.")
    ],
    masks: Masks = False,
    regressor: Regressor = "network",
    save_masks: Annotated[
        str | None, Option(metavar="DIR", help="Write each crop's silhouette there, as STEM.png.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Measure people's traits from crops or silhouettes, with no gallery."""
    from resight import measuring

    with progress_bar("Measuring") as progress:
        measured = measuring.measure(
            paths, masks=masks, regressor=regressor, save_masks=save_masks, progress=progress
        )
    for skipped in measured.skipped:
        complain(f"Skipped {skipped.source}: {skipped.cause}")
    if as_json:
        print_json(measured)
    elif measured:
        rows = []
        for person in measured:
            reasons = dict.fromkeys(t.reason for t in person.traits.values() if t.reason)
            rows.append(
                (*map(trait_cell, person.traits.values()), person.source, ", ".join(reasons))
            )
        print_table((*TRAITS, "source", "not measurable"), rows, right=range(len(TRAITS)))
        say("Shares of the height, but body is kg / height³. ± is one standard deviation.", "dim")
    if measured.skipped:
        raise typer.Exit(1)
