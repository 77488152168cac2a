"""Running methods through a data set's protocol."""

import os
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from resight.appearance import colour
from resight.appearance.ranker import Ranker, Shot, lacks_colour
from resight.appearance.shortlist import by_likeness, signature
from resight.errors import InputError, UsageError
from resight.evaluation.layouts import DataSet, read_data_set
from resight.evaluation.metrics import Accuracy, accuracy
from resight.evaluation.protocols import Trial, plan
from resight.media.files import writing
from resight.media.pictures import read_picture
from resight.parallel import each
from resight.records import Progress
from resight.salience.arrays import Flags, Floats, Picture
from resight.salience.features import Features
from resight.salience.grid import resize
from resight.salience.matcher import FEWEST_REFERENCES
from resight.salience.methods import DEFAULT_METHOD, choose

RANKS = (1, 5, 10, 20)
_CURVE = 50
_MEMORY = 1_100_000_000  # Bytes of features kept between trials: all of VIPeR's
_BATCH = 1024  # Candidates encoded at once


@dataclass(frozen=True)
class Figures:
    """CMC at four ranks and mean average precision, in percent."""

    rank1: float
    rank5: float
    rank10: float
    rank20: float
    map: float


@dataclass(frozen=True)
class MethodResult(Figures):
    """One method's means over the trials.

    Attributes:
        method: its name.
        mask: the mask that it ran with.
        spread: each figure's standard deviation between trials.
        cmc: the mean curve, from rank 1 to 50.
        salience_seconds: the time that one trial spent on salience.
        seconds: the time that one trial took in all.
    """

    method: str
    mask: str
    spread: Figures
    cmc: tuple[float, ...]
    salience_seconds: float
    seconds: float


@dataclass(frozen=True)
class Evaluation(Figures):
    """The first method's figures, every method's results, and how they were measured.

    Attributes:
        layout: the data set's layout.
        protocol: how it was split.
        trials: how many splits were run.
        queries: how many queries counted, summed over the trials.
        unmatched: how many more were left out because their person is not in the gallery.
        gallery: the mean number of pictures in a trial's gallery.
        methods: one result a method, in the order asked for.
        notes: what a reader of the figures should know.
    """

    layout: str
    protocol: str
    trials: int
    queries: int
    unmatched: int
    gallery: float
    methods: tuple[MethodResult, ...]
    notes: tuple[str, ...]


def evaluate(
    folder: str | os.PathLike[str],
    *,
    method: str | Sequence[str] = DEFAULT_METHOD,
    mask: str | None = None,
    trials: int | None = None,
    splits: str | os.PathLike[str] | None = None,
    seed: int = 0,
    probe: str | None = None,
    shortlist: int = 0,
    settings: Mapping[str, Any] | None = None,
    plot: str | os.PathLike[str] | None = None,
    scores: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Measure how well methods find people in a labelled data set.

    Args:
        folder: a data set in the VIPeR, CUHK01 or Market-1501 layout, or ``PERSON/CAMERA/``.
        method: one method's name, or several.
        mask: "none" or "body"; by default each method runs as written.
        trials: by default ten random halves, every trial in ``splits``, or one fixed split.
        splits: a JSON file of trials, each with ``reference`` and ``test`` person ids.
        seed: seeds the halves and the choice of references.
        probe: the camera to query from.
        shortlist: match only this many candidates a query, as ``find`` does; 0 matches all.
        settings: constants to change, by name.
        plot: a picture file for the CMC curves.
        scores: an ``.npz`` file for every trial's score matrices.
        progress: told of each trial of each method.
    """
    names = list(dict.fromkeys([method] if isinstance(method, str) else method))
    masks = {name: choose(name, mask)[1] for name in names}
    if not names or shortlist < 0:
        raise UsageError("name at least one method, and a shortlist of 0 or more")
    if plot:
        from resight.drawing.canvas import check_suffix

        check_suffix(Path(plot))
    data = read_data_set(Path(folder))
    chosen = data.settings.changed(settings or {})
    protocol, planned = plan(data, trials, Path(splits) if splits else None, seed, probe)
    one_camera = len({sample.camera for sample in data.samples}) == 1
    for trial in planned:
        same, ignored = _truth(data, trial, one_camera)
        if not (same & ~ignored).any():
            where = "another picture" if one_camera else "another camera"
            raise InputError(f"{folder}: in one trial, no query's person appears in {where}")

    def load(i: int) -> Picture:
        return resize(read_picture(data.samples[i].path).pixels, chosen.height, chosen.width)

    limit = chosen.references
    used = sorted(
        {
            i
            for t in planned
            for i in (*t.probes, *t.gallery, *t.reference[:limit], *t.probe_reference[:limit])
        }
    )
    pictures = dict(zip(used, each(load, used), strict=True))
    cameras = [sample.camera for sample in data.samples]
    features = Features(chosen, _MEMORY if len(planned) * len(names) > 1 else 0)

    runs: dict[str, list[tuple[Accuracy, float, float]]] = {name: [] for name in names}
    saved: dict[str, NDArray[Any]] = {}
    for number, trial in enumerate(planned):
        same, ignored = _truth(data, trial, one_camera)
        for name in names:
            if progress:
                progress(sum(map(len, runs.values())), len(planned) * len(names))
            began = time.perf_counter()
            matrix, salience = _score(name, mask, features, pictures, cameras, trial, shortlist)
            seconds = time.perf_counter() - began
            runs[name].append((accuracy(matrix, same, ignored, _CURVE), salience, seconds))
            if scores:
                saved[f"{name}/{number}"] = matrix
        if scores:
            for side, members in (("probes", trial.probes), ("gallery", trial.gallery)):
                paths = [data.samples[i].path.relative_to(folder).as_posix() for i in members]
                saved[f"{side}/{number}"] = np.array(paths)

    results = tuple(_summarise(name, masks[name], runs[name]) for name in names)
    if scores:
        with writing(Path(scores)), Path(scores).open("wb") as file:
            np.savez(file, allow_pickle=False, **saved)
    if plot:
        from resight.drawing.curves import draw_cmc

        draw_cmc({r.method: r.cmc for r in results}, f"{data.layout}: {protocol}", Path(plot))
    queries = sum(run[0].queries for run in runs[names[0]])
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
        notes=_notes(planned, one_camera, unmatched),
    )


def _score(
    method: str,
    mask: str | None,
    features: Features,
    pictures: Mapping[int, Picture],
    cameras: Sequence[str],
    trial: Trial,
    shortlist: int,
) -> tuple[Floats, float]:
    """Score a trial, and time its salience. This is given pictures and cameras, but no people."""
    limit = features.settings.references
    sides = trial.reference[:limit], trial.probe_reference[:limit]
    tints = defaultdict(list)
    if choose(method, mask)[0].adaptive:
        for i in (*sides[0], *sides[1]):
            tints[cameras[i]].append(colour.tint(pictures[i]))
    casts = {camera: colour.cast(np.stack(found)) for camera, found in tints.items()}

    def shots(members: Sequence[int]) -> list[Shot]:
        return [Shot(pictures[i], casts.get(cameras[i])) for i in members]

    photos = [Shot(pictures[i]) for i in trial.probes]  # A query photo's camera is unknown.
    ranker = Ranker(
        method, mask, features, shots(sides[0]), shots(sides[1]), grey=lacks_colour(photos)
    )
    probes = ranker.probes(photos)
    batches = (shots(trial.gallery[i : i + _BATCH]) for i in range(0, len(trial.gallery), _BATCH))
    matrix = np.hstack([ranker.scores(probes, ranker.candidates(batch)) for batch in batches])
    if 0 < shortlist < len(trial.gallery):
        signatures = np.stack(each(signature, (pictures[i] for i in trial.gallery)))
        for row, photo in zip(matrix, photos, strict=True):
            rest = by_likeness([photo.pixels], signatures)[shortlist:]
            row[rest] = row.min() - 1 - np.arange(len(rest))
    return matrix, ranker.matcher.salience_seconds


def _truth(data: DataSet, trial: Trial, one_camera: bool) -> tuple[Flags, Flags]:
    """Return which pairs show one person, and which pairs to leave out."""

    def equal(labels: Sequence[object]) -> Flags:
        codes: dict[object, int] = {}
        coded = np.array([codes.setdefault(label, len(codes)) for label in labels])
        return np.asarray(coded[trial.probes][:, None] == coded[trial.gallery])

    same = equal([i if s.person is None else s.person for i, s in enumerate(data.samples)])
    # On one camera only the query itself is left out, which Market-1501 keeps in two folders.
    return same, same & equal([s.path.name if one_camera else s.camera for s in data.samples])


def _summarise(name: str, mask: str, runs: Sequence[tuple[Accuracy, float, float]]) -> MethodResult:
    found, salience, seconds = zip(*runs, strict=True)
    table = np.array([[*(a.cmc[rank - 1] for rank in RANKS), a.map] for a in found])
    means, spread = table.mean(axis=0), table.std(axis=0, ddof=min(1, len(runs) - 1))
    return MethodResult(
        **vars(Figures(*means.tolist())),
        method=name,
        mask=mask,
        spread=Figures(*spread.tolist()),
        cmc=tuple(np.mean([a.cmc for a in found], axis=0).tolist()),
        salience_seconds=float(np.mean(salience)),
        seconds=float(np.mean(seconds)),
    )


def _notes(planned: Sequence[Trial], one_camera: bool, unmatched: int) -> tuple[str, ...]:
    notes = []
    if one_camera:
        notes.append("The set has one camera only, so matches on the query's own camera count.")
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
