"""Tracking and portraying the people in one video. It needs no gallery, so any node can do it."""

from collections.abc import Callable, Generator, Hashable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from resight.gallery.sources import Origin
from resight.gallery.storing import Portrayal
from resight.gallery.views import View
from resight.media.arrays import clip_boxes
from resight.media.video import Video
from resight.parallel import ahead, single_threaded_blas
from resight.people.detector import Detector
from resight.tracking.paths import Points
from resight.tracking.scanning import STEP, scan, ticks
from resight.tracking.tracker import Tracker
from resight.tracking.tracks import Track

_RUN_UP = 1.0  # Seconds before its position, from which a video is resumed


@dataclass(frozen=True)
class Reel:
    """A video to watch, from the position that the gallery has reached; None if that is its end.

    ``path`` is as the user gave it, in the working ``folder``.
    """

    path: Path
    folder: Path
    origin: Origin
    position: float | None
    detector: Callable[[], Detector]

    @property
    def file(self) -> tuple[Path, bytes] | None:
        """Its path and hash, unless there is nothing left to watch."""
        return None if self.position is None else (self.folder / self.path, self.origin.digest)


class Passage(NamedTuple):
    """A ``Track``, with the frame of its best view. One that is not sure has no portrayal."""

    points: Points
    shown: int
    complete: bool
    key: Hashable
    portrayal: Portrayal | None


class Instalment(NamedTuple):
    """The passages that one glance has settled. There are no others before ``position``."""

    passages: list[Passage]
    position: float
    reached: float
    complete: bool
    duration: float | None
    damage: str | None


def watch(reel: Reel) -> Generator[Instalment, None, None]:
    """Yield an instalment for each glance. A task that is begun again yields the same ones."""
    if reel.position is None:
        return
    with Video(reel.folder / reel.path) as video, single_threaded_blas():
        tracker, frames = Tracker(), video.frames(STEP, max(0, reel.position - _RUN_UP))
        with closing(ahead(ticks(frames))) as groups:
            for glance in scan(groups, reel.detector()):
                passages = _passages(tracker.add(glance))
                times = tracker.position, glance.times[-1]
                yield Instalment(passages, *times, False, video.duration, video.damage)
        passages, length = _passages(tracker.finish()), video.read + 1 / video.rate
        yield Instalment(passages, video.read, length, True, length, video.damage)


def _passages(tracks: Sequence[Track]) -> list[Passage]:
    def portrayal(track: Track) -> Portrayal:
        return Portrayal.of(
            [
                View.of(seen.pixels, clip_boxes(seen.box, seen.pixels.shape)[0], lossy=True)
                for seen in track.glimpses
            ]
        )

    return [
        Passage(t.points, t.glimpses[0].number, t.complete, t.key, portrayal(t) if t.sure else None)
        for t in sorted(tracks, key=lambda track: track.points["time"][0])
    ]
