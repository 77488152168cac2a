"""Find a person in your own footage, with no labels, and see why two sightings match."""

from typing import TYPE_CHECKING, Any

from resight.errors import GalleryError, InputError, ResightError, UsageError
from resight.gallery import Gallery
from resight.records import Added, Listing, Match, PatchMatch, Results, Sighting, Skipped, Stats

if TYPE_CHECKING:
    from resight.evaluation import evaluate

__all__ = [
    "Added",
    "Gallery",
    "GalleryError",
    "InputError",
    "Listing",
    "Match",
    "PatchMatch",
    "ResightError",
    "Results",
    "Sighting",
    "Skipped",
    "Stats",
    "UsageError",
    "evaluate",
]


def __getattr__(name: str) -> Any:
    # The evaluator loads NumPy, OpenCV and Numba, which a plain import should not wait for.
    if name == "evaluate":
        from resight.evaluation import evaluate

        return evaluate
    raise AttributeError(f"module 'resight' has no attribute {name!r}")
