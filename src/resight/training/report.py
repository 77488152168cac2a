"""The regression study as the paper's Tables 2 and 3, and its Figs. 5 and 6."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mode

import numpy as np
from matplotlib.figure import Figure

from resight.drawing.canvas import save
from resight.shape.traits import PAPER_TRAITS
from resight.training.study import BEST, EXPERIMENTS, POWERS, Experiment, Fit, Study

Table = tuple[Sequence[str], list[Sequence[object]]]

_TWO_FOLD = [experiment for experiment in EXPERIMENTS if experiment.folds != 4]


def write(study: Study, folder: Path) -> None:
    """Write ``study.md``, and the two figures that it shows."""
    runs = len(study.fits["neck", BEST])
    parts = [
        "# Regression study",
        f"Errors are means over {runs} runs, each with two random test avatars. C and gamma are "
        "the commonest choice. After a grid search, the training error is the cross-validated one, "
        "whose folds may hold frames of one avatar on both sides.",
    ]
    for trait in PAPER_TRAITS:
        parts += [f"## Table 2: {trait}", _markdown(_experiments_table(study, trait))]
    chosen = [(t, "RBF", *_parameters(study.fits[t, BEST]), 0.01) for t in PAPER_TRAITS]
    parts += [
        "## Table 3: the parameters of experiment 5, with 2 folds",
        _markdown((("trait", "kernel", "C", "gamma", "epsilon"), list(chosen))),
        "## NRMSE over all images, on unseen avatars and unseen base bodies",
        _markdown(held_out_table(study)),
        "## Figures",
        "![Fig. 5](fig5.png)",
        "![Fig. 6](fig6.png)",
    ]
    (folder / "study.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")
    _draw_errors(study, folder / "fig5.png")
    _draw_summary(study, folder / "fig6.png")


def held_out_table(study: Study) -> Table:
    """Tabulate the errors with whole avatars, and whole base bodies, held out."""
    rows: list[Sequence[object]] = [
        (trait, *(f"{error:.3f}" for error in errors.values()))
        for trait, errors in study.held_out.items()
    ]
    return ("NRMSE", "avatars held out", "bases held out"), rows


def _experiments_table(study: Study, trait: str) -> Table:
    rows: list[Sequence[object]] = []
    for e in EXPERIMENTS:
        fits = study.fits[trait, e]
        errors = (f"{error:.4g}" for error in np.mean([(f.train, f.test) for f in fits], axis=0))
        setting = ("grid", e.scheme, e.folds) if e.scheme else ("default", "-", "-")
        rows.append(
            (
                e.number,
                e.kernel,
                *setting,
                *errors,
                f"{study.nrmse(trait, e):.3f}",
                *_parameters(fits),
            )
        )
    return (
        "exp",
        "kernel",
        "setting",
        "validation",
        "folds",
        "MSE train",
        "MSE test",
        "NRMSE",
        "C",
        "gamma",
    ), rows


def _parameters(fits: Sequence[Fit]) -> list[str]:
    return [f"{value:.5g}" if value else "-" for value in mode((f.cost, f.gamma) for f in fits)]


def _markdown(table: Table) -> str:
    header, rows = table
    lines = header, ["---"] * len(header), *rows
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _label(experiment: Experiment) -> str:
    return f"({experiment.number}) {experiment.kernel}, {experiment.scheme or 'default'}"


def _draw_errors(study: Study, path: Path) -> None:
    """Fig. 5: the neck's grid search, and its errors over the runs."""
    figure = Figure(figsize=(12, 8.5), layout="constrained")
    grid = np.log10(study.fits["neck", BEST][0].grid)
    gammas, costs = np.meshgrid(POWERS, POWERS)
    names = {"xlabel": "log2 gamma", "ylabel": "log2 C"}
    contour = figure.add_subplot(
        221, title="(a) Grid search: neck, experiment 5, first run", **names
    )
    figure.colorbar(contour.contourf(gammas, costs, grid, 14), label="log10 MSE train")
    contour.plot(
        gammas.flat[grid.argmin()], costs.flat[grid.argmin()], "w*", ms=14, clip_on=False, mec="k"
    )
    surface = figure.add_subplot(222, projection="3d", zlabel="log10 MSE train", **names)
    surface.plot_surface(gammas, costs, grid, cmap="viridis")
    surface.view_init(30, 130)
    for place, letter, side in ((223, "b", "train"), (224, "c", "test")):
        axes = figure.add_subplot(place, title=f"({letter}) MSE {side} over the runs", yscale="log")
        errors = [[getattr(fit, side) for fit in study.fits["neck", e]] for e in _TWO_FOLD]
        axes.boxplot(errors, tick_labels=[_label(e).replace(", ", "\n") for e in _TWO_FOLD])
    save(figure, path)


def _draw_summary(study: Study, path: Path) -> None:
    """Fig. 6: each regressor's error on each trait."""
    figure = Figure(figsize=(9, 4.5), layout="constrained")
    axes, places = figure.subplots(), np.arange(len(PAPER_TRAITS))
    for i, experiment in enumerate(_TWO_FOLD):
        errors = [study.nrmse(trait, experiment) for trait in PAPER_TRAITS]
        axes.bar(places + 0.14 * (i - 2.5), errors, 0.14, label=_label(experiment))
    axes.set_xticks(places, PAPER_TRAITS)
    axes.set(ylabel="NRMSE on the test avatars", title="Each regressor, with 2 folds")
    figure.legend(loc="outside right upper")
    save(figure, path)
