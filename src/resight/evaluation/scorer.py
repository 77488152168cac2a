"""Reading a data set's pictures once, in each form that its methods need."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from resight.appearance.adaptation import SAMPLE
from resight.appearance.looks import look_at_all
from resight.arrays import Floats, Indices, Picture, resize
from resight.evaluation.layouts import DataSet
from resight.evaluation.protocols import Trial
from resight.evaluation.scoring import score, score_learned, score_shapes
from resight.measuring import describe, describe_queries, silhouette_in
from resight.media.pictures import read_picture
from resight.parallel import each
from resight.people.own import OwnModel
from resight.records import Progress
from resight.salience.features import Features
from resight.salience.methods import DEFAULT_METHOD, METHODS, SHAPE_METHOD, shortlist_of
from resight.salience.settings import learned_settings

_MEMORY = 1_100_000_000  # Bytes of features kept between trials: all of VIPeR's


class Scorer:
    """Scores trials by each method in ``masks``. It keeps no person's label."""

    def __init__(
        self,
        data: DataSet,
        trials: Sequence[Trial],
        pairs: Sequence[Indices],
        masks: Mapping[str, str],
        changes: Mapping[str, Any],
        model: OwnModel | None,
        progress: Progress | None,
    ) -> None:
        paths, self._cameras = [s.path for s in data.samples], [s.camera for s in data.samples]
        self._masks, self._own = masks, model is not None
        papers = {name: mask for name, mask in masks.items() if name in METHODS}
        settings = data.settings.changed(changes)
        self._features = Features(settings, _MEMORY if len(trials) * len(papers) > 1 else 0)
        self._learned = learned_settings(changes, alone=set(masks) == {DEFAULT_METHOD})

        def load(i: int) -> Picture:
            return resize(read_picture(paths[i]).pixels, settings.height, settings.width)

        limit = settings.references
        tested = _union([*t.probes, *t.gallery] for t in trials)
        used = _union([tested, *(t.reference[:limit] + t.probe_reference[:limit] for t in trials)])
        self._pictures = dict(zip(used, each(load, used), strict=True)) if papers else {}
        if SHAPE_METHOD in masks:
            figures = each(lambda i: silhouette_in(paths[i]).cover, tested)
            self._queries = dict(zip(tested, describe_queries(figures)[1], strict=True))
            self._outlines = dict(zip(tested, describe(figures)[1], strict=True))

        seen = used if "silhouette" in papers.values() else []
        if DEFAULT_METHOD in masks:
            known = [*(t.unlabelled(SAMPLE) for t in trials), *(p.ravel().tolist() for p in pairs)]
            seen = _union([seen, tested, *known])
        people, self._details = look_at_all([paths[i] for i in seen], model, progress)
        self._people = replace(people, cameras=np.array([self._cameras[i] for i in seen], str))
        self._covers, self._seen = dict(zip(seen, self._details.cover, strict=True)), np.array(seen)

    def score(
        self, name: str, trial: Trial, pairs: Indices, shortlist: int | None
    ) -> tuple[Floats, float, Floats | None]:
        """Give the scores, the seconds spent on salience, and any first matches' probabilities."""
        if name == SHAPE_METHOD:
            return score_shapes(self._queries, self._outlines, trial, shortlist or 0), 0, None
        if name in METHODS:
            mask = self._masks[name]
            covers = self._covers if mask == "silhouette" else {}
            return *score(
                name,
                mask,
                self._features,
                self._pictures,
                covers,
                self._cameras,
                trial,
                shortlist or 0,
            ), None
        sides = trial.probes, trial.gallery, trial.unlabelled(SAMPLE), list[int]()
        renumbered = Trial(*(self._seen.searchsorted(side).tolist() for side in sides))
        listed = shortlist_of(name) if shortlist is None else shortlist
        given = self._people, self._details, renumbered, self._seen.searchsorted(pairs)
        matrix, firsts, seconds = score_learned(*given, listed, self._learned, own=self._own)
        return matrix, seconds, None if self._own else firsts


def _union(groups: Iterable[Iterable[int]]) -> list[int]:
    return sorted({i for group in groups for i in group})
