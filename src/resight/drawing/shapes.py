"""Silhouettes with their traits and outlines, and the traits' distributions."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from resight.arrays import Floats, Grey
from resight.drawing.canvas import save
from resight.records import Match
from resight.shape.context import shape_context

MOST_FIGURES = 6

_FIT_COLOURS = {"fit": "#1b7f3b", "near miss": "#b26a00", "miss": "#b3261e"}


def draw_distributions(values: Mapping[str, Floats], path: Path) -> None:
    """Draw each trait as a box plot over its histogram (the paper's Fig. 8)."""
    figure = Figure(figsize=(13, 5.6), layout="constrained")
    for axes, (name, found) in zip(figure.subplots(2, 5).flat, values.items(), strict=True):
        unit = "kg / height³" if name == "body" else "share of height"
        axes.set(title=f"{name} ({len(found):,} measured)", xlabel=unit)
        if not len(found):
            axes.set(xticks=[], yticks=[])
            axes.text(0.5, 0.5, "not measurable", ha="center", color="grey")
            continue
        most = max(axes.hist(found, min(30, 3 + len(found) // 5), color="#9db8d9")[0])
        where = {"positions": [1.2 * most], "widths": 0.15 * most}
        axes.boxplot(found, orientation="horizontal", manage_ticks=False, **where)
        axes.set_ylim(0, 1.35 * most)
        axes.locator_params(nbins=4)
        axes.locator_params("y", integer=True)
    figure.supylabel("sightings")
    figure.suptitle("Medium is inside each box, small is to its left, and large is to its right")
    save(figure, path)


def draw_fits(matches: Sequence[tuple[Match, Grey]], path: Path) -> None:
    """Draw each match above its percentile, or its fit, for each term of a description."""
    terms = [term.term for term in matches[0][0].terms]
    heights = (3.4, 0.3 + 0.35 * len(terms))
    figure = Figure(figsize=(2 * len(matches) + 1.6, sum(heights) + 0.9), layout="constrained")
    grid = figure.subplots(2, len(matches), squeeze=False, height_ratios=heights)
    for (match, cover), (above, below) in zip(matches, grid.T, strict=True):
        _silhouette(above, cover, f"sighting {match.sighting.id}\n{match.fit}")
        for row, term in enumerate(match.terms):
            if term.percentile is None:
                below.text(
                    50,
                    row,
                    term.fit,
                    ha="center",
                    va="center",
                    fontsize=8,
                    color=_FIT_COLOURS.get(term.fit, "0.3"),
                )
            else:
                below.plot(term.percentile, row, "o", color=_FIT_COLOURS[term.fit], clip_on=False)
        below.set(xlim=(0, 100), xticks=[])
        if any(term.percentile is not None for term in match.terms):
            below.axvspan(25, 75, color="0.92", zorder=0)
            below.set(xticks=(25, 50, 75), xlabel="percentile")
        below.set(ylim=(len(terms) - 0.5, -0.5), yticks=[])
    grid[1, 0].set_yticks(range(len(terms)), terms)
    save(figure, path)


def draw_outlines(
    query: Grey, matches: Sequence[tuple[Match, Grey, tuple[Floats, Floats, Floats]]], path: Path
) -> None:
    """Draw each match above its outline, with the query's points on it, coloured by their cost."""
    figure = Figure(figsize=(2 * len(matches) + 2.8, 5.6), layout="constrained")
    grid = figure.subplots(2, len(matches) + 1, height_ratios=(3.4, 2))
    _silhouette(grid[0, 0], query, "query")
    _outline(grid[1, 0], matches[0][2][0])
    scale = Normalize(0, max(1e-3, *(costs.max() for *_, (_, _, costs) in matches)))
    for (match, cover, (mine, theirs, costs)), (above, below) in zip(
        matches, grid.T[1:], strict=True
    ):
        _silhouette(above, cover, f"sighting {match.sighting.id}\nscore {match.score:.3f}")
        _outline(below, theirs)
        dots = below.scatter(*mine.T, 14, costs, cmap="plasma", norm=scale, zorder=3)
    figure.colorbar(dots, ax=grid[1], label="cost of a query point", pad=0.01)
    save(figure, path)


def draw_context(title: str, cover: Grey, outline: Floats, path: Path) -> None:
    """Draw a silhouette, its upper torso's 40 points, and their shape contexts."""
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    whole, torso, bins = figure.subplots(1, 3, width_ratios=(2, 3, 4))
    _silhouette(whole, cover, title)
    _outline(torso, outline)
    torso.plot(*outline.T, ".")
    torso.set_title("upper torso, made symmetric", fontsize=10)
    bins.imshow(shape_context(outline[None])[0], "inferno")
    bins.set(xlabel="5 rings of 12 sectors", ylabel="point")
    bins.set_title("shape context", fontsize=10)
    save(figure, path)


def _silhouette(axes: Axes, cover: Grey, title: str) -> None:
    axes.imshow(cover, "Greys", vmin=0, vmax=320)
    axes.set_title(title, fontsize=10)
    axes.set_axis_off()


def _outline(axes: Axes, points: Floats) -> None:
    axes.plot(*points.T, color="0.45", lw=1)
    axes.set(aspect="equal", ylim=(0.65, -0.65))
    axes.set_axis_off()
