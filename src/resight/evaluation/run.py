"""Running methods through a data set's protocol."""

import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from resight.arrays import Flags
from resight.errors import InputError, UsageError
from resight.evaluation.layouts import DataSet, read_data_set
from resight.evaluation.metrics import accuracy, first_matches
from resight.evaluation.protocols import Trial, confirmed_pairs, plan
from resight.evaluation.results import Evaluation, Run, summarise
from resight.evaluation.scorer import Scorer
from resight.media.files import spare, writing
from resight.people.own import own_model
from resight.records import Progress
from resight.salience.matcher import FEWEST_REFERENCES
from resight.salience.methods import DEFAULT_METHOD, check_method

_CURVE = 50


def evaluate(
    folder: str | os.PathLike[str],
    *,
    method: str | Sequence[str] = DEFAULT_METHOD,
    mask: str | None = None,
    trials: int | None = None,
    splits: str | os.PathLike[str] | None = None,
    seed: int = 0,
    probe: str | None = None,
    confirmed: int = 0,
    model: str | os.PathLike[str] | None = None,
    shortlist: int | None = None,
    settings: Mapping[str, Any] | None = None,
    plot: str | os.PathLike[str] | None = None,
    scores: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Measure how well methods find people in a labelled data set.

    Args:
        folder: a data set in the VIPeR, CUHK01 or Market-1501 layout, or ``PERSON/CAMERA/``.
        method: one method's name, or several. "shape" needs a data set of silhouettes.
        mask: "none", "body" or "silhouette"; by default each method runs as written.
        trials: by default ten random halves, every trial in ``splits``, or one fixed split.
        splits: a JSON file of trials, each with ``reference`` and ``test`` person ids.
        seed: seeds the halves and the choice of references.
        probe: the camera to query from.
        confirmed: how many pairs of the reference half the learned method is told of.
        model: an ONNX file of your own, in place of that method's embedding.
        shortlist: match only this many candidates closely; 0 matches all. By default the learned
            method does as in ``find``, and the others match all.
        settings: constants to change, by name.
        plot: a picture file for the CMC curves.
        scores: an ``.npz`` file for every trial's score matrices.
        progress: told of each picture that the network sees, and each trial of each method.
    """
    names = list(dict.fromkeys([method] if isinstance(method, str) else method))
    masks = {name: check_method(name, mask) for name in names}
    if not names or (shortlist or 0) < 0:
        raise UsageError("name at least one method, and a shortlist of 0 or more")
    if (confirmed or model is not None) and DEFAULT_METHOD not in names:
        raise UsageError(
            f"confirmed pairs and a model of your own serve the {DEFAULT_METHOD} method alone"
        )
    if plot:
        from resight.drawing.canvas import check_suffix

        check_suffix(Path(plot))
    data = read_data_set(Path(folder))
    protocol, planned = plan(data, trials, Path(splits) if splits else None, seed, probe)
    one_camera = len({sample.camera for sample in data.samples}) == 1
    drawn = len(planned)
    planned = [t for t in planned if np.greater(*_truth(data, t, one_camera)).any()]
    if not planned:
        where = "in another picture" if one_camera else "on another camera"
        raise InputError(f"{folder}, read as {data.layout}: no query's person appears {where}")
    inputs = [*(s.path for s in data.samples), *filter(None, (splits, model))]
    spare(map(Path, filter(None, (plot, scores))), map(Path, inputs))

    pairs = [confirmed_pairs(data, trial, confirmed) for trial in planned]
    scorer = Scorer(data, planned, pairs, masks, settings or {}, own_model(model), progress)

    runs: dict[str, list[Run]] = {name: [] for name in names}
    saved: dict[str, NDArray[Any]] = {}
    for number, trial in enumerate(planned):
        same, ignored = _truth(data, trial, one_camera)
        itself = _truth(data, trial, one_camera=True)[1]
        for name in names:
            if progress:
                progress(sum(map(len, runs.values())), len(planned) * len(names))
            began = time.perf_counter()
            matrix, salience, firsts = scorer.score(name, trial, pairs[number], shortlist)
            seconds, found = time.perf_counter() - began, accuracy(matrix, same, ignored, _CURVE)
            outcomes = None if firsts is None else first_matches(matrix, same, itself, firsts)
            runs[name].append(Run(found, salience, seconds, outcomes))
            if scores:
                saved[f"{name}/{number}"] = matrix
        if scores:
            for side, members in (("probes", trial.probes), ("gallery", trial.gallery)):
                paths = [data.samples[i].path.relative_to(folder).as_posix() for i in members]
                saved[f"{side}/{number}"] = np.array(paths)

    results = tuple(summarise(name, masks[name], runs[name]) for name in names)
    if scores:
        with writing(Path(scores)), Path(scores).open("wb") as file:
            np.savez(file, allow_pickle=False, **saved)
    protocol += f", {confirmed:,} confirmed pairs" if confirmed else ""
    if plot:
        from resight.drawing.curves import draw_cmc

        draw_cmc({r.method: r.cmc for r in results}, f"{data.layout}: {protocol}", Path(plot))
    queries = sum(run.accuracy.queries for run in runs[names[0]])
    unmatched = sum(len(trial.probes) for trial in planned) - queries
    first = results[0]
    return Evaluation(
        *(first.rank1, first.rank5, first.rank10, first.rank20, first.map),
        layout=data.layout,
        protocol=protocol,
        trials=len(planned),
        queries=queries,
        unmatched=unmatched,
        gallery=float(np.mean([len(trial.gallery) for trial in planned])),
        methods=results,
        notes=_notes(planned, drawn, one_camera, unmatched),
    )


def _truth(data: DataSet, trial: Trial, one_camera: bool) -> tuple[Flags, Flags]:
    """Return which pairs show one person, and which pairs to leave out."""

    def equal(labels: Sequence[object]) -> Flags:
        codes: dict[object, int] = {}
        coded = np.array([codes.setdefault(label, len(codes)) for label in labels])
        return np.asarray(coded[trial.probes][:, None] == coded[trial.gallery])

    same = equal([i if s.person is None else s.person for i, s in enumerate(data.samples)])
    if not one_camera:
        return same, same & equal([s.camera for s in data.samples])
    # Only the query itself is left out, which a fixed split may keep in two folders.
    return same, same & equal([s.path.name if data.parts else s.path for s in data.samples])


def _notes(
    planned: Sequence[Trial], drawn: int, one_camera: bool, unmatched: int
) -> tuple[str, ...]:
    notes = []
    if one_camera:
        notes.append("The set has one camera only, so matches on the query's own camera count.")
    if len(planned) < drawn:
        notes.append(f"Left out {drawn - len(planned)} of the trials: no query had a match.")
    if unmatched:
        notes.append(
            f"Left out {unmatched} of the queries: their person has no match in the gallery."
        )
    if any(
        0 < len(side) < FEWEST_REFERENCES
        for t in planned
        for side in (t.reference, t.probe_reference)
    ):
        notes.append(f"With under {FEWEST_REFERENCES} reference pictures, all patches weigh alike.")
    return tuple(notes)
