"""Whole frames: a photo with its people numbered, and where searches found somebody."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from resight.arrays import Picture, resize
from resight.drawing.canvas import save
from resight.records import Box, Match

_INK = "#ffd600"
_SIDE = 1100  # Pixels


def draw_people(pixels: Picture, boxes: Sequence[Box], path: Path) -> None:
    """Frame each person, and number them from 1."""
    height, width, _ = pixels.shape
    shown = [max(1, length * _SIDE // max(height, width)) for length in (height, width)]
    figure = Figure(figsize=(max(shown[1] / 110, 1), max(shown[0] / 110, 1)))
    axes = figure.add_axes((0, 0, 1, 1), frameon=False, xticks=[], yticks=[])
    axes.imshow(resize(pixels, *shown), extent=(0, width, height, 0))
    for number, (left, top, right, bottom) in enumerate(boxes, 1):
        axes.add_patch(
            Rectangle((left, top), right - left, bottom - top, fill=False, color=_INK, lw=2)
        )
        label = {"boxstyle": "square,pad=0.15", "color": _INK}
        side = "bottom" if top > 0.04 * height else "top"
        axes.text(left, top, str(number), va=side, size=13, weight="bold", bbox=label)
    save(figure, path)


def draw_searches(
    searches: Sequence[tuple[str, Picture | str, Sequence[tuple[Match, Picture]]]], path: Path
) -> None:
    """Draw a row for each search: its title with its photo or words, and its matches' scenes."""
    columns = 1 + max(len(matches) for *_, matches in searches)
    figure = Figure(figsize=(4 * columns, 2.7 * len(searches)), layout="constrained")
    rows = figure.subplots(len(searches), columns, squeeze=False)
    for (title, query, matches), (first, *others) in zip(searches, rows, strict=True):
        first.set_title(title, loc="left", weight="bold")
        if isinstance(query, str):
            first.text(
                0.5,
                0.5,
                f"\u201c{query}\u201d",
                ha="center",
                va="center",
                size=15,
                parse_math=False,
            )
        else:
            first.imshow(query)
        for axes, (match, pixels) in zip(others, matches, strict=False):
            chance = f"{min(match.probability or 0, 0.99):.0%} likely"
            when = f"{match.sighting.time:%H:%M:%S}" if match.sighting.time else "undated"
            axes.set_title(
                f"{match.camera}, {when}: {match.fit or chance}", loc="left", parse_math=False
            )
            axes.imshow(pixels)
    for axes in rows.flat:
        axes.set_axis_off()
    save(figure, path)
