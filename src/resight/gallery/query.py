"""Reading the photos that a search is given."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from resight.arrays import Grey, Picture
from resight.errors import UsageError
from resight.gallery.views import View
from resight.measuring import silhouette_in
from resight.media.arrays import box_rows, check_mask, check_picture, clip_boxes
from resight.media.pictures import read_picture
from resight.shape.silhouette import find_silhouette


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
    found = (
        silhouette_in(Path(mask))
        if isinstance(mask, str | os.PathLike)
        else find_silhouette(check_mask(mask))
        for mask in masks
    )
    return [figure.cover for figure in found]
