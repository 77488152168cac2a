"""Options that several commands share."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from resight.errors import UsageError
from resight.gallery import Gallery
from resight.salience.methods import MASKS
from resight.shape.traits import REGRESSORS

MASK_NAMES = "|".join(MASKS)

GalleryFolder = Annotated[
    str | None,
    Option(
        "--gallery",
        metavar="DIR",
        help="The gallery's folder; by default $RESIGHT_GALLERY, or else resight-gallery.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Masks = Annotated[bool, Option("--masks", help="Each picture is one silhouette.")]
Regressor = Annotated[
    str, Option(metavar="|".join(REGRESSORS), help="What measures traits; svr is the paper's.")
]
Cameras = Annotated[
    list[str] | None, Option("--camera", metavar="NAME", help="Only this camera; may be repeated.")
]
After = Annotated[
    str | None, Option(metavar="TIME", help="Only from this time on, as in 2027-04-03T14:30.")
]
Before = Annotated[str | None, Option(metavar="TIME", help="Only up to this time.")]
Shortlist = Annotated[
    int | None, Option(metavar="N", help="Match only the N likeliest closely; 0 matches all.")
]
Model = Annotated[
    Path | None, Option(metavar="FILE", help="Your own ONNX model, in place of the embedding.")
]
Detector = Annotated[
    Path | None, Option(metavar="FILE", help="Your own YOLO model in ONNX, in place of DETR.")
]
Sources = Annotated[
    list[str] | None,
    Option("--source", metavar="PATH", help="Only from this file or folder; may be repeated."),
]
Persons = Annotated[
    list[str] | None,
    Option("--person", metavar="SIGHTING", help="This one, and all confirmed as the same person."),
]
Constants = Annotated[
    list[str] | None,
    Option(
        "--set", metavar="NAME=VALUE", help="Change a constant, as in alpha=0.5; may be repeated."
    ),
]


def open_gallery(context: typer.Context, folder: str | None, *, create: bool = False) -> Gallery:
    """Open the gallery named after the command, before it, or in the environment."""
    choices = folder, context.obj, os.environ.get("RESIGHT_GALLERY") or "resight-gallery"
    return Gallery.open(next(name for name in choices if name is not None), create=create)


def read_constants(constants: list[str] | None) -> dict[str, Any]:
    """Read ``NAME=VALUE`` pairs, whose values are JSON."""
    settings = {}
    for constant in constants or ():
        name, _, value = constant.partition("=")
        try:
            settings[name.strip().replace("-", "_")] = json.loads(value)
        except ValueError:
            raise UsageError(
                f"cannot read {constant!r}: write it like alpha=0.5, equalise=false or "
                "scales=[0.5,1]"
            ) from None
    return settings
