"""What a search by pictures is given."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from resight.arrays import Grey, Picture, resize
from resight.errors import InputError, SeveralPeopleError, UsageError
from resight.gallery.blocks import TURNS
from resight.gallery.catalogue import Filter
from resight.gallery.views import View
from resight.measuring import silhouette_in
from resight.media.arrays import box_rows, check_mask, check_picture, clip_boxes
from resight.media.pictures import read_picture
from resight.people.detector import Detector
from resight.records import Box
from resight.salience.settings import Settings


@dataclass(frozen=True)
class Search:
    """Who to look for, where, and how. ``verdicts`` says who is that person and who is not."""

    photos: list[Picture]
    like: list[int]
    keep: Filter
    settings: Settings
    top: int
    shortlist: int
    verdicts: dict[int, bool]
    asked: int = field(default_factory=lambda: next(TURNS))

    def notes(self, silhouettes: int) -> list[str]:
        """Say what a search by photo had to leave out."""
        notes = []
        if silhouettes > 0:
            notes.append(
                f"Left out {silhouettes:,} silhouettes, which have no colours: search those with "
                "--describe or --method shape."
            )
        return notes


def read_photos(
    photos: Sequence[Any],
    boxes: ArrayLike | None,
    detector: Callable[[], Detector] | None,
    picks: Sequence[int],
    sheet: Path | None,
) -> list[Picture]:
    """Cut the person out of each photo, exactly as ``add`` would store them.

    Args:
        photos: files, files' contents and arrays.
        boxes: where the person is in each, if the caller knows.
        detector: loads what finds them otherwise; None if each photo is a crop.
        picks: whom to take, from 1 at the left, in each photo that shows several people.
        sheet: where to draw a photo whose people are left to be chosen from.
    """
    wanted = None if boxes is None else box_rows(boxes)
    if wanted is not None and len(wanted) != len(photos):
        raise UsageError(f"give one box for each photo, not {len(wanted)} for {len(photos)}")
    people, picks = [], list(picks)
    for index, photo in enumerate(photos):
        is_path = isinstance(photo, str | os.PathLike)
        name = str(photo) if is_path else f"photo {index + 1}"
        if is_path or isinstance(photo, bytes):
            pixels = read_picture(Path(name), content=None if is_path else photo).pixels
        else:
            pixels = check_picture(photo)
        found = (
            people_in(pixels, detector)
            if wanted is None
            else clip_boxes(wanted[index], pixels.shape)
        )
        if not found:
            raise InputError(
                f"nobody was found in {name}. If somebody is there, give their --box, or say with "
                "--crops that the photo is all theirs."
            )
        pick = picks.pop(0) if picks and len(found) > 1 else int(len(found) == 1)
        if not 1 <= pick <= len(found):
            if sheet:
                from resight.drawing.scenes import draw_people

                draw_people(pixels, found, sheet)
            listed = "; ".join(
                f"{i} at {','.join(map(str, box))}" for i, box in enumerate(found, 1)
            )
            seen = f"{sheet} shows them" if sheet else "--explain FILE draws them"
            raise SeveralPeopleError(
                f"{name} shows {len(found)} people. Which one? From the left: {listed}. Choose "
                f"with --person N; {seen}.",
                index,
                found,
            )
        people.append(View.of(pixels, found[pick - 1]).person())
    if any(pick > 1 for pick in picks):
        raise UsageError(f"there is no person {max(picks)} to choose: the photo shows only one")
    return people


def people_in(pixels: Picture, detector: Callable[[], Detector] | None) -> list[Box]:
    """Give the people in a photo, from the left. One that a person fills is taken whole."""
    height, width, _ = pixels.shape
    whole = (0, 0, width, height)
    # Nothing else is as narrow as a person, or as small.
    if not detector or (height >= 1.9 * width and width <= 400) or 1.2 * width <= height <= 256:
        return [whole]
    found = clip_boxes(detector().in_photo(pixels)[:, :4], pixels.shape)
    for left, top, right, bottom in found:
        if height > width and bottom - top > 0.85 * height and right - left > 0.6 * width:
            return [whole]
    if not found and height > width:  # A detector misses a blurred person who fills its view.
        small = resize(pixels, 160, max(1, 160 * width // height))
        framed = np.pad(small, ((112, 112), (200, 200), (0, 0)), "edge")
        return [whole] if len(detector()(framed, 1)) else []
    return found


def read_masks(masks: Sequence[Any]) -> list[Grey]:
    """Find the silhouette in each mask."""
    given = (
        Path(mask) if isinstance(mask, str | os.PathLike) else check_mask(mask) for mask in masks
    )
    return [silhouette_in(mask).cover for mask in given]
