"""Find a person in your own footage, with no labels, and see why two sightings match."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from resight.description.clothing import Clothing
from resight.description.terms import Term
from resight.errors import (
    ClusterError,
    GalleryError,
    InputError,
    ModelError,
    ResightError,
    SeveralPeopleError,
    UsageError,
)
from resight.gallery import Gallery
from resight.records import (
    Added,
    Checked,
    Distribution,
    Entry,
    Erased,
    Listing,
    Match,
    Measured,
    PatchMatch,
    Person,
    Results,
    Salience,
    Sighting,
    Skipped,
    Source,
    Stats,
    TermFit,
    Trait,
    Verdict,
)

if TYPE_CHECKING:
    from resight.comparing import compare, embed
    from resight.evaluation import evaluate
    from resight.measuring import measure

__all__ = [
    "Added",
    "Checked",
    "Clothing",
    "ClusterError",
    "Distribution",
    "Entry",
    "Erased",
    "Gallery",
    "GalleryError",
    "InputError",
    "Listing",
    "Match",
    "Measured",
    "ModelError",
    "PatchMatch",
    "Person",
    "ResightError",
    "Results",
    "Salience",
    "SeveralPeopleError",
    "Sighting",
    "Skipped",
    "Source",
    "Stats",
    "Term",
    "TermFit",
    "Trait",
    "UsageError",
    "Verdict",
    "compare",
    "embed",
    "evaluate",
    "measure",
]


def __getattr__(name: str) -> Any:
    # These load NumPy, OpenCV and Numba, which a plain import should not wait for.
    homes = {
        "compare": "comparing",
        "embed": "comparing",
        "evaluate": "evaluation",
        "measure": "measuring",
    }
    if module := homes.get(name):
        return getattr(import_module(f"resight.{module}"), name)
    raise AttributeError(f"module 'resight' has no attribute {name!r}")
