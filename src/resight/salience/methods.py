"""The methods by name. This module is light enough for ``--help`` to import."""

from dataclasses import dataclass
from typing import Literal

from resight.errors import UsageError

MASKS = ("none", "body")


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
DEFAULT_METHOD = "adaptive"
SHAPE_METHOD = "shape"
"""The one method that is not made of these parts: it matches silhouettes."""
METHOD_NAMES = ", ".join([*METHODS, SHAPE_METHOD])


def choose(name: str, mask: str | None) -> tuple[Method, str]:
    """Look a method up, with ``mask`` or else its own."""
    if name not in METHODS:
        raise UsageError(f"unknown method {name!r}: choose from {METHOD_NAMES}")
    if mask is not None and mask not in MASKS:
        raise UsageError(f"unknown mask {mask!r}: choose from {', '.join(MASKS)}")
    return METHODS[name], mask or METHODS[name].mask
