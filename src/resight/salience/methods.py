"""The methods by name. This module is light enough for ``--help`` to import."""

from dataclasses import dataclass
from typing import Literal

from resight.errors import UsageError

MASKS = ("none", "body", "silhouette")


@dataclass(frozen=True)
class Method:
    """What a named method is made of.

    Attributes:
        salience: how a patch's salience is found; None weighs all patches alike.
        head: whether the head prior drops the background beside the head.
        sdalf: whether SDALF's colour distances are added, as in eSDC.
        adaptive: whether it corrects colour casts, softens and whitens descriptors, also tries
            the probe's mirror image, and marks down a candidate's background and candidates
            that resemble everybody. None of that is in the papers.
        mask: the mask that it has as written.
    """

    salience: Literal["density-distance", "knn", "ocsvm"] | None
    head: bool = False
    sdalf: bool = False
    adaptive: bool = False
    mask: str = "none"


METHODS = {
    "adaptive": Method("density-distance", adaptive=True, mask="body"),
    "pridd": Method("density-distance", head=True),
    "ddsal": Method("density-distance"),
    "heapri": Method("knn", head=True),
    "patmatch": Method(None),
    "sdc-knn": Method("knn"),
    "sdc-ocsvm": Method("ocsvm"),
    "esdc-knn": Method("knn", sdalf=True),
    "esdc-ocsvm": Method("ocsvm", sdalf=True),
}
DEFAULT_METHOD = "learned"
"""It is not made of these parts: it ranks by the person network's embedding and patches."""
SHAPE_METHOD = "shape"
"""Nor is this, which matches silhouettes."""
METHOD_NAMES = ", ".join([DEFAULT_METHOD, *METHODS, SHAPE_METHOD])


def shortlist_of(method: str) -> int:
    """Give how many sightings a search matches closely, unless it is told otherwise."""
    return 100 if method == DEFAULT_METHOD else 1000


def check_method(name: str, mask: str | None) -> str:
    """Refuse an unknown method or mask, and give the mask that the method will run with."""
    if name not in (DEFAULT_METHOD, *METHODS, SHAPE_METHOD):
        raise UsageError(f"unknown method {name!r}: choose from {METHOD_NAMES}")
    if mask is not None and mask not in MASKS:
        raise UsageError(f"unknown mask {mask!r}: choose from {', '.join(MASKS)}")
    if name in METHODS:
        return mask or METHODS[name].mask
    return "silhouette" if name == DEFAULT_METHOD else "none"
