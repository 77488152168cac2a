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

Families = Annotated[int, Option(metavar="N", min=60, help="Families of dressed look-alikes.")]
Work = Annotated[Path, Option(metavar="DIR", help="Keeps finished work, so that a run can resume.")]


@app.callback()
def _train() -> None:
    """Make avatars, run the paper's regression study, and rebuild the shipped weights."""


def _require_extra() -> None:
    if not (all(map(find_spec, ("anny", "onnx", "torch")))):
        raise ResightError('this needs the train extra: in a clone, run pip install -e ".[train]"')


@app.command()
def avatars(
    folder: Folder,
    people: Annotated[
        int | None,
        Option(metavar="N", min=1, help="N members of the public, in place of the paper's set."),
    ] = None,
    frames: Annotated[int, Option(metavar="N", min=1, help="Silhouettes of each.")] = 4,
    dressed: Annotated[
        bool, Option("--dressed", help="Three photos of each, with their parts.")
    ] = False,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Render avatars' silhouettes or photos, with the truth about them."""
    _require_extra()
    from resight.avatars.export import export, export_photos

    with progress_bar("Rendering") as progress:
        count = (
            export_photos(folder, people or 100, seed, progress)
            if dressed
            else export(folder, people, frames, seed, progress)
        )
    if as_json:
        print_json({"pictures": count, "folder": folder})
    else:
        say(f"Wrote {counted(count, 'picture')} and the truth about them to {folder}.")


@app.command()
def footage(folder: Folder) -> None:
    """Render the demo's two clips with their true tracks, and its photo."""
    _require_extra()
    from resight.avatars.footage import write_footage

    with progress_bar("Rendering"):
        write_footage(folder)
    say(f"Wrote two clips, their tracks and a photo to {folder}.")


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
def network(
    output: Annotated[
        Path | None, Option(metavar="DIR", help="By default, over the installed weights.")
    ] = None,
    families: Families = 8000,
    steps: Annotated[int, Option(metavar="N", min=1, help="Steps of the backbone.")] = 2000,
    work: Work = Path("resight-training"),
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Rebuild the person network from dressed avatars, on a GPU if there is one."""
    _require_extra()
    from resight.models import PERSON_FILE
    from resight.training.rebuild import Plan, rebuild_network

    output = output or PERSON_FILE.parent
    with writing(output / PERSON_FILE.name), writing(work / "photos"):
        rebuild_network(Plan(work, families, steps, seed), output, progress_bar)
    if as_json:
        print_json({"weights": output / PERSON_FILE.name})
    else:
        say(f"Wrote {output / PERSON_FILE.name}. Run train traits next: silhouettes have changed.")


@app.command()
def detector() -> None:
    """Write DETR's graph, which holds no weights, over the installed one."""
    _require_extra()
    from resight.models import DETR_FILE
    from resight.training.detr import detr_graph

    with writing(DETR_FILE):
        DETR_FILE.write_bytes(detr_graph().SerializeToString())
    say(f"Wrote {DETR_FILE}.")


@app.command()
def traits(
    output: Annotated[
        Path | None, Option(metavar="FILE", help="By default, over the installed weights.")
    ] = None,
    people: Annotated[int, Option(metavar="N", min=40, help="Avatars to learn from.")] = 14_000,
    families: Families = 8000,
    work: Work = Path("resight-training"),
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Rebuild the trait regressors from avatars' silhouettes and segmented photos."""
    _require_extra()
    from resight.models import TRAITS_FILE
    from resight.training.album import album, portraits
    from resight.training.examples import make_examples, segmented_examples
    from resight.training.regressors import save, train

    output = output or TRAITS_FILE
    with writing(output), writing(work / "photos"):
        with progress_bar("Rendering") as progress:
            examples = make_examples(seed, people, progress)
        with progress_bar("Segmenting") as progress:
            photos = portraits(album(work, seed, families, progress))
            examples += segmented_examples(photos, seed, progress)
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
