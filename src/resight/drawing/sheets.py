"""People with their salience maps, and the patches that carry a match."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from resight.arrays import Floats, Picture
from resight.drawing.canvas import save
from resight.records import Match
from resight.salience.grid import coverage
from resight.salience.settings import Settings

MOST_MATCHES = 5

_SHAPE = 2.5  # Height over width of a panel
_GAP = 0.12  # Between a pair of panels, in widths
_HEAT = "inferno"
_COLOURS = ("#00e5ff", "#ffea00", "#76ff03", "#ff4dd2", "#ff9100")


@dataclass(frozen=True)
class Portrait:
    """A person's picture, and the salience of each of its patches; 0 for one that is dropped."""

    pixels: Picture
    salience: Floats


def draw_matches(
    matches: Sequence[tuple[Match, Portrait, Portrait]], settings: Settings, path: Path
) -> None:
    """Draw the query beside each match: joined by their strongest patches, and as salience maps."""
    figure = Figure(figsize=(2.3 * max(len(matches), 2) + 0.8, 6.3), layout="constrained")
    grid = figure.subplots(2, len(matches), squeeze=False)
    maps = [portrait.salience for _, *pair in matches for portrait in pair]
    scale = _scale(np.concatenate(maps))
    for rank, ((match, query, found), (above, below)) in enumerate(
        zip(matches, grid.T, strict=False), 1
    ):
        for left, portrait in ((0, query), (1 + _GAP, found)):
            _person(above, portrait.pixels, left)
            _heat(below, portrait.pixels, portrait.salience, left, scale, settings)
        for pair, colour in zip(match.patches, _COLOURS, strict=False):
            ends = []
            for left, (x0, y0, x1, y1) in ((0, pair.query), (1 + _GAP, pair.match)):
                above.add_patch(
                    Rectangle(
                        (left + x0, y0 * _SHAPE),
                        x1 - x0,
                        (y1 - y0) * _SHAPE,
                        fill=False,
                        color=colour,
                        lw=1.5,
                    )
                )
                ends.append((left + (x0 if left else x1), (y0 + y1) / 2 * _SHAPE))
            above.plot(*zip(*ends, strict=True), color=colour, lw=1)
        camera = "".join(c for c in match.camera if c.isprintable())
        camera = camera if len(camera) <= 16 else camera[:15] + "…"
        chance = f"{min(match.probability or 0, 1 if match.confirmed else 0.99):.0%} likely"
        standing = f"score {match.score:.2f}" if match.probability is None else chance
        title = f"{rank}. sighting {match.sighting.id}\n{camera}, {standing}"
        above.set_title(title, fontsize=10, parse_math=False)
        for axes in (above, below):
            _frame(axes, 2 + _GAP)
            axes.set_xticks([0.5, 1.5 + _GAP], ["query", "match"], fontsize=9)
    grid[0, 0].set_ylabel("strongest patches")
    grid[1, 0].set_ylabel("salience")
    figure.colorbar(ScalarMappable(scale, _HEAT), ax=grid[1], shrink=0.85, pad=0.015)
    save(figure, path)


def draw_sighting(
    title: str, pixels: Picture, salience: Floats, weights: Floats, settings: Settings, path: Path
) -> None:
    """Draw a person beside their salience map and their PLS weighting map (Fig. 5)."""
    figure = Figure(figsize=(6.4, 4.4), layout="constrained")
    plain, *mapped = figure.subplots(1, 3)
    _person(plain, pixels, 0)
    plain.set_title(title)
    for axes, name, values in zip(
        mapped, ("salience", "PLS weight"), (salience, weights), strict=True
    ):
        _heat(axes, pixels, values, 0, _scale(values), settings)
        axes.set_title(name)
        figure.colorbar(ScalarMappable(_scale(values), _HEAT), ax=axes, shrink=0.7)
    for axes in (plain, *mapped):
        _frame(axes, 1)
    save(figure, path)


def _scale(values: Floats) -> Normalize:
    """Span the values; a flat map, as in a very small gallery, gets the middle colour."""
    shown = values[values > 0] if values.any() else values
    low, high = float(shown.min()), float(shown.max())
    return Normalize(low, high) if high > low else Normalize(low - 1, low + 1)


def _person(axes: Axes, pixels: Picture, left: float) -> None:
    axes.imshow(pixels, extent=(left, left + 1, _SHAPE, 0), interpolation="bicubic")


def _heat(
    axes: Axes, pixels: Picture, values: Floats, left: float, scale: Normalize, settings: Settings
) -> None:
    """Colour a grey copy of the person by the mean value of the kept patches over each pixel."""
    down, across = coverage(settings)
    grid = values.reshape(settings.grid)
    counts = down.T @ (grid > 0) @ across
    spread = np.ma.masked_where(counts == 0, down.T @ grid @ across / counts.clip(1))
    _person(axes, pixels.mean(axis=2, keepdims=True).repeat(3, axis=2).astype(np.uint8), left)
    axes.imshow(
        spread, _HEAT, scale, alpha=0.7, extent=(left, left + 1, _SHAPE, 0), interpolation="bicubic"
    )


def _frame(axes: Axes, width: float) -> None:
    axes.set(xlim=(0, width), ylim=(_SHAPE, 0), xticks=[], yticks=[], frame_on=False)
    axes.tick_params(length=0)
