"""What a search by pictures is given."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from resight.arrays import Grey, Picture
from resight.errors import UsageError
from resight.gallery.catalogue import Filter
from resight.gallery.views import View
from resight.measuring import silhouette_in
from resight.media.arrays import box_rows, check_mask, check_picture, clip_boxes
from resight.media.pictures import read_picture
from resight.salience.settings import Settings


@dataclass(frozen=True)
class Search:
    """Who to look for, where, and how."""

    photos: list[Picture]
    like: list[int]
    keep: Filter
    settings: Settings
    top: int
    shortlist: int

    def notes(self, silhouettes: int) -> list[str]:
        """Say what a search by photo had to leave out, or may have misread."""
        notes = []
        if silhouettes > 0:
            notes.append(
                f"Left out {silhouettes:,} silhouettes, which have no colours: search those with "
                "--describe or --method shape."
            )
        if any(photo.shape[1] > photo.shape[0] for photo in self.photos):
            notes.append(
                "A query photo is wider than it is tall. If it is a scene, give the person's box."
            )
        return notes


def read_photos(photos: Sequence[Any], boxes: ArrayLike | None) -> list[Picture]:
    """Cut the person out of each photo, exactly as ``add`` would store them."""
    wanted = None if boxes is None else box_rows(boxes)
    if wanted is not None and len(wanted) != len(photos):
        raise UsageError(f"give one box for each photo, not {len(wanted)} for {len(photos)}")
    people = []
    for index, photo in enumerate(photos):
        is_path = isinstance(photo, str | os.PathLike)
        pixels = read_picture(Path(photo)).pixels if is_path else check_picture(photo)
        height, width, _ = pixels.shape
        box = (
            (0, 0, width, height) if wanted is None else clip_boxes(wanted[index], pixels.shape)[0]
        )
        people.append(View.of(pixels, box).person())
    return people


def read_masks(masks: Sequence[Any]) -> list[Grey]:
    """Find the silhouette in each mask."""
    given = (
        Path(mask) if isinstance(mask, str | os.PathLike) else check_mask(mask) for mask in masks
    )
    return [silhouette_in(mask).cover for mask in given]
