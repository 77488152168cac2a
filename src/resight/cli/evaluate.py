"""The ``evaluate`` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from resight.cli.options import MASK_NAMES, Constants, Json, Model, Shortlist, read_constants
from resight.cli.output import complain, counted, print_json, print_table, progress_bar, say
from resight.salience.methods import DEFAULT_METHOD, METHOD_NAMES


def evaluate(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="VIPeR, CUHK01, Market-1501, or PERSON/CAMERA/ folders.")
    ],
    method: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"Of {METHOD_NAMES}; may be repeated.")
    ] = None,
    mask: Annotated[
        str | None, Option(metavar=MASK_NAMES, help="By default, each method as written.")
    ] = None,
    trials: Annotated[
        int | None, Option(metavar="N", help="By default 10, or 1 for a fixed split.")
    ] = None,
    splits: Annotated[
        Path | None, Option(metavar="FILE", help="JSON trials, in place of random halves.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Seeds the halves and the references.")] = 0,
    probe: Annotated[str | None, Option(metavar="CAMERA", help="The camera to query from.")] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw the CMC curves.")] = None,
    scores: Annotated[
        Path | None, Option(metavar="FILE", help="Save every score, as NumPy's .npz.")
    ] = None,
    confirmed: Annotated[
        int, Option(metavar="N", help="Learn from N true pairs of the training half.")
    ] = 0,
    model: Model = None,
    shortlist: Shortlist = None,
    constants: Constants = None,
    as_json: Json = False,
) -> None:
    """Measure CMC and mAP on a labelled data set."""
    from resight import evaluation

    with progress_bar("Evaluating") as progress:
        found = evaluation.evaluate(
            folder,
            method=method or DEFAULT_METHOD,
            mask=mask,
            trials=trials,
            splits=splits,
            seed=seed,
            probe=probe,
            confirmed=confirmed,
            model=model,
            shortlist=shortlist,
            settings=read_constants(constants),
            plot=plot,
            scores=scores,
            progress=progress,
        )
    for note in found.notes:
        complain(note)
    if as_json:
        print_json(found)
        return
    say(f"{found.layout}, {found.protocol}")
    say(
        f"{counted(found.trials, 'trial')} of {found.queries / found.trials:,.0f} queries among "
        f"{found.gallery:,.0f} pictures"
    )
    rows = []
    for result in found.methods:
        figures = [
            f"{getattr(result, name):.1f}" + (f" ±{spread:.1f}" if found.trials > 1 else "")
            for name, spread in vars(result.spread).items()
        ]
        rows.append((result.method, result.mask, *figures, f"{result.salience_seconds:.2f} s"))
    header = ("method", "mask", "rank 1", "rank 5", "rank 10", "rank 20", "mAP", "salience")
    print_table(header, rows, right=range(2, 8))
    say("Percent, with the standard deviation between trials; the time is for one trial.", "dim")
    for result in found.methods:
        if result.calibration_error is not None:
            say(f"The first match's calibration error is {result.calibration_error:.2f}.")
