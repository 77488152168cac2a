"""The command line: parse, call the library, show."""

from typing import Annotated

import typer

from resight.cli import demo, evaluate, footage, gallery, measure, serve, train, upkeep
from resight.cli.options import GalleryFolder
from resight.cli.output import complain
from resight.errors import ResightError, UsageError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(demo.demo)
app.command()(footage.add)
app.command()(footage.edit)
app.command()(gallery.find)
app.command()(gallery.confirm)
app.command("list")(gallery.list_sightings)
app.command()(gallery.show)
app.command()(footage.sources)
app.command()(gallery.stats)
app.command()(footage.export)
app.command()(upkeep.forget)
app.command()(upkeep.log)
app.command()(upkeep.check)
app.command()(serve.serve)
app.command()(measure.measure)
app.command()(evaluate.evaluate)
app.add_typer(train.app, name="train")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"resight {version('resight')}")
        raise typer.Exit


@app.callback()
def _resight(
    context: typer.Context,
    gallery: GalleryFolder = None,
    _: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """Find a person in your own footage, by photo or description, and see why they match."""
    context.obj = gallery


def main() -> None:
    """Run a command. Exit with 1 if it failed, and with 2 if it was used wrongly."""
    try:
        app(prog_name="resight")
    except ResightError as error:
        complain(f"Error: {error}", "red")
        raise SystemExit(2 if isinstance(error, UsageError) else 1) from None
