"""Handing a search to its method. Each is imported only when it is asked for."""

import os
from dataclasses import dataclass
from pathlib import Path

from resight.description.parser import Description
from resight.gallery.memory import Memory
from resight.gallery.query import Search
from resight.gallery.scope import Scope
from resight.records import Progress, Results
from resight.salience.methods import METHODS, SHAPE_METHOD


@dataclass(frozen=True)
class Method:
    """A method's name, with the mask, the regressor and any user's model that it runs with."""

    name: str
    mask: str | None
    regressor: str
    model: str | os.PathLike[str] | None


def find(
    memory: Memory,
    search: Search,
    description: Description | None,
    method: Method,
    explain: Path | None,
    progress: Progress | None,
) -> Results:
    """Rank a gallery's sightings."""
    if method.name in METHODS:
        from resight.gallery import fitted
        from resight.gallery.search import find as find_salient

        recipe = fitted.Recipe(method.name, method.mask, search.settings)
        with memory.lock:
            return find_salient(memory.fitted, search, recipe, explain, progress)
    from resight.appearance.looks import look_at_all
    from resight.gallery import described
    from resight.gallery.judging import Judge
    from resight.people.own import own_model

    model, by_shape = own_model(method.model), method.name == SHAPE_METHOD
    seen = look_at_all(search.photos, model) if search.photos and not by_shape else None
    with memory.lock:  # Others need not wait for the network.
        scope = Scope(memory.blocks, search.keep, search.asked)
        if by_shape:
            from resight.gallery import outlined

            return outlined.find_outlined(scope, search, explain)
        judge = None
        if description:
            judge = Judge(memory.norms, scope, description, method.regressor, progress)
        if judge and not (search.photos or search.like or any(search.verdicts.values())):
            return described.find_described(scope, judge, search.top, [*search.verdicts], explain)
        from resight.gallery import recognising

        state = memory.recognition
        return recognising.find(state, scope, search, seen, model, judge, explain, progress)
