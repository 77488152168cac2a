"""Handing a search to its method. Each is imported only when it is asked for."""

import os
from dataclasses import dataclass
from pathlib import Path

from resight.description.parser import Description
from resight.gallery.database import Database
from resight.gallery.memory import Memory
from resight.gallery.query import Search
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
    database: Database,
    memory: Memory,
    search: Search,
    description: Description | None,
    method: Method,
    explain: Path | None,
    progress: Progress | None,
) -> Results:
    """Rank a gallery's sightings."""
    if method.name == SHAPE_METHOD:
        from resight.gallery.outlined import find_outlined

        return find_outlined(database, search, explain)
    if method.name in METHODS:
        from resight.gallery import fitted
        from resight.gallery.search import find as find_salient

        recipe = fitted.Recipe(method.name, method.mask, search.settings)
        with memory.lock:
            return find_salient(memory.fitted, search, recipe, explain, progress)
    from resight.gallery import described

    judged = (
        described.judge(database, description, method.regressor, progress) if description else None
    )
    if judged and not (search.photos or search.like or any(search.verdicts.values())):
        ruled_out = list(search.verdicts)
        return described.find_described(
            database, judged, search.keep, search.top, ruled_out, explain
        )
    from resight.appearance.looks import look_at_all
    from resight.gallery import recognition
    from resight.people.own import own_model

    model = own_model(method.model)
    seen = look_at_all(search.photos, model) if search.photos else None  # Others need not wait.
    with memory.lock:
        return recognition.find(memory.recognition, search, seen, model, judged, explain, progress)
