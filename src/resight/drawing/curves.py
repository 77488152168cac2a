"""CMC curves, as in the paper's Fig. 7."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from resight.drawing.canvas import save


def draw_cmc(curves: Mapping[str, Sequence[float]], title: str, path: Path) -> None:
    """Plot each method's matching rate against rank, naming its rank 1 in the legend."""
    figure = Figure(figsize=(7, 5), layout="constrained")
    axes = figure.subplots()
    for index, (name, curve) in enumerate(sorted(curves.items(), key=lambda item: -item[1][0])):
        ranks = range(1, len(curve) + 1)
        marker = "osD^v<>px"[index % 9]
        axes.plot(
            ranks,
            curve,
            marker=marker,
            markersize=4,
            markevery=(index % 5, 5),
            label=f"{curve[0]:.1f}%  {name}",
        )
        axes.set(xlim=(1, len(curve)), xticks=[1, *range(5, len(curve) + 1, 5)])
    axes.set(xlabel="Rank", ylabel="Matching rate (%)", ylim=(0, 101))
    axes.set_title(title, parse_math=False, fontsize=11, wrap=True)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right", title="Rank 1")
    save(figure, path)
