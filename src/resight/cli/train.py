"""The ``train`` commands, which alone load the avatars and PyTorch."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from resight.cli.options import Json
from resight.cli.output import counted, print_json, print_table, progress_bar, say
from resight.errors import ResightError
from resight.media.files import writing

app = typer.Typer(no_args_is_help=True)

Folder = Annotated[Path, Argument(metavar="DIR", help="Where to write.")]
Seed = Annotated[int, Option(metavar="N", min=0, help="The same seed gives the same avatars.")]


@app.callback()
def _train() -> None:
    """Make avatars, run the paper's regression study, and rebuild the shipped weights."""


def _require_extra() -> None:
    if not (find_spec("anny") and find_spec("torch")):
        raise ResightError('this needs the train extra: in a clone, run pip install -e ".[train]"')


@app.command()
def avatars(
    folder: Folder,
    people: Annotated[
        int | None,
        Option(metavar="N", min=1, help="N members of the public, in place of the paper's set."),
    ] = None,
    frames: Annotated[int, Option(metavar="N", min=1, help="Silhouettes of each.")] = 4,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Render avatars' silhouettes, with their true traits in traits.csv."""
    _require_extra()
    from resight.avatars.export import export

    with progress_bar("Rendering") as progress:
        count = export(folder, people, frames, seed, progress)
    if as_json:
        print_json({"silhouettes": count, "folder": folder})
    else:
        say(f"Wrote {counted(count, 'silhouette')} and traits.csv to {folder}.")


@app.command()
def study(
    folder: Folder,
    runs: Annotated[int, Option(metavar="N", min=1, help="Random choices of test avatars.")] = 10,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Run the paper's six SVR experiments, and write its tables and figures."""
    _require_extra()
    from resight.training import report
    from resight.training.study import paper_data, run_study

    with writing(folder / "study.md"), progress_bar("Regressing") as progress:
        found = run_study(paper_data(seed), runs, seed, progress)
        report.write(found, folder)
    if as_json:
        print_json({"held_out": found.held_out, "folder": folder})
        return
    print_table(*report.held_out_table(found), right=(1, 2))
    say(f"The tables are in {folder / 'study.md'}, and the figures are beside it.")


@app.command()
def traits(
    output: Annotated[
        Path | None, Option(metavar="FILE", help="By default, over the installed weights.")
    ] = None,
    people: Annotated[int, Option(metavar="N", min=40, help="Avatars to learn from.")] = 20_000,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Rebuild the trait regressors from avatars."""
    _require_extra()
    from resight.models import TRAITS_FILE
    from resight.training.examples import make_examples
    from resight.training.regressors import save, train

    output = output or TRAITS_FILE
    with writing(output):
        with progress_bar("Rendering") as progress:
            examples = make_examples(seed, people, progress)
        with progress_bar("Training") as progress:
            save(train(examples, seed, progress), output)
    if as_json:
        print_json({"weights": output})
    else:
        say(f"Wrote {output}.")


@app.command()
def proportions(
    folder: Annotated[Path, Argument(metavar="DIR", help="ANSUR II's male.csv and female.csv.")],
) -> None:
    """Print, as JSON, the summary of ANSUR II that avatars are drawn from."""
    from resight.avatars.ansur import summarise

    print(summarise(folder), end="")
