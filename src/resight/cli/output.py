"""Showing results: tables and JSON on standard output, progress and warnings on standard error."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from resight.records import (
    Match,
    Progress,
    Results,
    Sighting,
    Source,
    TermFit,
    Trait,
    sighting_keys,
    to_json,
)
from resight.times import elapsed


def plain(value: object) -> str:
    """Spell out control characters, so that a file's name cannot steer the terminal."""
    text = str(value)
    return (
        text
        if text.isprintable()
        else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    )


def say(message: str, style: str = "") -> None:
    """Print a line of the result."""
    Console().print(Text(plain(message), style), soft_wrap=True)


def complain(message: str, style: str = "yellow") -> None:
    """Print a warning or an error."""
    Console(stderr=True).print(Text(plain(message), style), soft_wrap=True)


def print_json(document: object) -> None:
    """Print records as one JSON document."""
    print(to_json(document))


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], right: Iterable[int] = ()
) -> None:
    """Print one line a row, cutting nothing off. Rich's own tables take a millisecond a row."""
    cells = [list(header), *([plain(value) for value in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    numbers = set(right)

    def line(row: list[str]) -> str:
        pads = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        padded = (
            pad + cell if i in numbers else cell + pad
            for i, (cell, pad) in enumerate(zip(row, pads, strict=True))
        )
        return "  ".join(padded).rstrip()

    say(line(cells[0]), "bold")
    sys.stdout.writelines(line(row) + "\n" for row in cells[1:])


@contextmanager
def progress_bar(label: str, *, counting: bool = True) -> Iterator[Progress | None]:
    """Show a bar while the block runs, if there is a terminal to show it on."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield None
        return
    from rich import progress

    columns = *progress.Progress.get_default_columns(), *[progress.MofNCompleteColumn()] * counting
    with progress.Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def counted(count: int, noun: str) -> str:
    """Put a number before a noun."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def clock(sighting: Sighting | Source) -> str:
    """Show a sighting's time, marking one that only its file vouches for."""
    if sighting.time is None:
        return "-"
    return f"{sighting.time:%Y-%m-%d %H:%M:%S}" + (
        "" if sighting.time_verified else " (unverified)"
    )


def origin(sighting: Sighting | Source) -> str:
    """Show a sighting's file, briefly if it lies below the current folder."""
    with suppress(ValueError):
        return str(sighting.source.relative_to(Path.cwd())) if sighting.source else "(array)"
    return str(sighting.source)


def whereabouts(sighting: Sighting) -> str:
    """Show a sighting's file, and its place in a video."""
    if sighting.start is None or sighting.end is None:
        return origin(sighting)
    return f"{origin(sighting)} {elapsed(sighting.start)}-{elapsed(sighting.end)}"


def print_sources(sources: Sequence[Source]) -> None:
    """Print each file's camera and start."""
    rows = (
        (
            s.camera,
            clock(s),
            "-" if s.duration is None else elapsed(round(s.duration)),
            s.sightings,
            origin(s) + ("" if s.complete else " (unfinished: add it again)"),
        )
        for s in sources
    )
    print_table(("camera", "start", "length", "sightings", "source"), rows, right=[2, 3])


def trait_cell(trait: Trait) -> str:
    """Show a trait with its uncertainty, as a percentage of it."""
    if trait.value is None or trait.uncertainty is None:
        return "-"
    return f"{trait.value:#.3g} ±{trait.uncertainty / trait.value:.0%}"


def results_keys(results: Results) -> dict[str, object]:
    """Give a search's JSON document."""
    matches = [{**vars(match), **sighting_keys(match.sighting)} for match in results]
    return {**vars(results), "matches": matches}


def print_results(results: Results) -> None:
    """Print a search's matches as a table."""
    if not results:
        say("No sighting to search.")
        return
    if results.reading:
        say(f"Read as: {', '.join(results.reading)}.")
    rows = [{"rank": rank, **_cells(match, results)} for rank, match in enumerate(results, 1)]
    numbers = [
        i for i, name in enumerate(rows[0]) if name in ("rank", "sighting", "score", "probability")
    ]
    print_table(list(rows[0]), (list(row.values()) for row in rows), right=numbers)
    among = counted(results.searched, "sighting")
    if results.found is False:
        say(f"None of the {among} is likely to be this person. These are only the closest.", "bold")
    else:
        say(f"The closest of {among}. These are leads: the person may be in none.", "dim")
    if results.reading:
        say("p is the percentile, * marks a term that is missed, and ? weak evidence.", "dim")


def _cells(match: Match, results: Results) -> dict[str, object]:
    """Give a match's row, with the columns that its kind of search has."""
    cells: dict[str, object] = {"sighting": match.sighting.id}
    pictured = bool(match.patches) or not match.terms
    if results.found is not None:
        # Rounding must not make a lead look certain.
        percent = f"{min(match.probability or 0, 0.99):.0%}"
        cells["probability"] = {None: percent, True: "confirmed", False: "ruled out"}[
            match.confirmed
        ]
    if pictured:
        cells["score"] = f"{match.score:.3f}"
    if match.terms:
        cells |= {"fit": match.fit, **{term.term: _term_cell(term) for term in match.terms}}
    cells |= {"camera": match.camera, "time": clock(match.sighting)}
    if pictured:
        cells["reason"] = match.reason.partition(";")[0] if match.terms else match.reason
    return cells | {"source": whereabouts(match.sighting)}


def _term_cell(term: TermFit) -> str:
    value = term.fit if term.percentile is None else f"{trait_cell(term)} p{term.percentile:.0f}"
    return term.reason or value + "*" * (term.fit != "fit") + "?" * term.weak
