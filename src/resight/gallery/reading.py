"""Finding and portraying the people in one picture. It needs no gallery, so any node can do it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from numpy.typing import ArrayLike

from resight.arrays import Picture
from resight.gallery.storing import Portrayal
from resight.gallery.views import View
from resight.measuring import silhouette_in
from resight.media.arrays import clip_boxes
from resight.media.pictures import UnreadableError, read_picture
from resight.people.detector import Detector
from resight.records import Box


@dataclass(frozen=True)
class Job:
    """How to take pictures.

    Attributes:
        masks: each is one silhouette.
        boxes: where the people are, if the caller knows.
        detector: loads what finds the people in a scene; None if no picture is one.
        restore: also add what has been erased.
    """

    masks: bool
    boxes: ArrayLike | None
    detector: Callable[[], Detector] | None
    restore: bool


@dataclass(frozen=True)
class Still:
    """A picture to read, with the boxes that the gallery has of it, and whether those are all."""

    item: Path | Picture
    digest: bytes
    job: Job
    known: set[Box]
    searched: bool

    @property
    def file(self) -> tuple[Path, bytes] | None:
        """Its path and hash, unless it is an array."""
        return (self.item, self.digest) if isinstance(self.item, Path) else None


@dataclass(frozen=True)
class Read:
    """A picture's people, or why it cannot be read. One who was known has no portrayal."""

    people: dict[Box, Portrayal | None]
    taken: datetime | None = None
    fault: str | None = None


def read_still(still: Still) -> Read:
    """Decode a picture, and run the networks on it."""
    try:
        if not isinstance(still.item, Path):
            return Read(_people(still, still.item))
        photo = read_picture(still.item, grey=still.job.masks)
        return Read(_people(still, photo.pixels), photo.taken)
    except UnreadableError as error:
        return Read({}, fault=error.cause)


def _people(still: Still, pixels: Picture) -> dict[Box, Portrayal | None]:
    job = still.job
    if job.masks:
        figure = silhouette_in(still.item, pixels)
        views = {figure.box: View.of_silhouette(figure.cover)}
    elif job.detector and still.searched and not job.restore:
        return dict.fromkeys(still.known)
    else:
        boxes = job.detector().in_photo(pixels)[:, :4] if job.detector else job.boxes
        whole = [(0, 0, pixels.shape[1], pixels.shape[0])]
        chosen = whole if boxes is None else clip_boxes(boxes, pixels.shape)
        views = {box: View.of(pixels, box) for box in chosen}
    return {
        box: None if box in still.known else Portrayal.of([view], silhouette=job.masks)
        for box, view in views.items()
    }
