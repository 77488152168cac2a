"""Adding any mix of videos, pictures and arrays to a gallery."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from pathlib import Path
from typing import Any

from resight.arrays import Grey, Picture
from resight.errors import UsageError
from resight.gallery import sieves, stills
from resight.gallery.blocks import Blocks
from resight.gallery.crew import Crew
from resight.gallery.database import Database
from resight.gallery.reading import Job
from resight.gallery.schema import BLOCK
from resight.gallery.storing import Tally
from resight.media.arrays import check_mask, check_picture
from resight.media.files import FOOTAGE_SUFFIXES, is_video
from resight.media.inputs import expand
from resight.media.naming import Facts, Pattern
from resight.media.pictures import UnreadableError
from resight.people.detector import Detector
from resight.records import Added, Progress, Skipped
from resight.shape.silhouette import find_silhouette

_VIDEO_UNIT = 20_000  # The bytes of a video that count as much progress as a picture


def add(
    database: Database,
    inputs: Sequence[Any],
    job: Job,
    detector: Callable[[], Detector],
    told: tuple[Facts, Path | None, Pattern | None],
    ray: str | None,
    progress: Progress | None,
) -> Added:
    """Store the people in each input. ``told``: the facts for all, a manifest and a pattern."""
    tally = Tally()
    check = _checked_mask if job.masks else check_picture
    found = expand(inputs, tally.skipped, check, FOOTAGE_SUFFIXES)
    videos, pictures = [], []
    for item, facts in _with_facts(found, *told, tally):
        if isinstance(item, Path) and is_video(item):
            videos.append((item, facts))
        else:
            pictures.append((item, facts))
    if job.boxes is not None and (len(found) > 1 or videos):
        given = "a video was" if videos else f"{len(found)} were"
        raise UsageError(f"boxes belong to one picture, but {given} given")

    weights = {path: _weight(path) for path, _ in videos}
    report, done = progress or (lambda *_: None), 0
    total = len(pictures) + sum(weights[path] for path, _ in videos)
    with _crew(ray) as crew:
        with closing(stills.add(database, pictures, job, crew, tally)) as steps:
            for done, _ in enumerate(steps, 1):
                report(done, total)
        with closing(_add_videos(database, videos, detector, job.restore, crew, tally)) as shares:
            for path, share in shares:
                report(done + int((1 if share is None else share) * weights[path]), total)
                done += weights[path] * (share is None)
    if done < total:  # Some could not be read.
        report(total, total)
    if tally.sightings and (min(tally.sightings) - 1) // BLOCK < max(tally.sightings) // BLOCK:
        sieves.prepare(Blocks(database), tally.sightings)
    return tally.result()


def _crew(ray: str | None) -> AbstractContextManager[Crew]:
    if ray is None:
        return nullcontext(Crew())
    from resight.gallery.cluster import connected

    return connected(ray)


def _add_videos(
    database: Database,
    videos: Sequence[tuple[Path, Facts]],
    detector: Callable[[], Detector],
    restore: bool,
    crew: Crew,
    tally: Tally,
) -> Generator[tuple[Path, float | None], None, None]:
    """Yield each video with the share of it that is done, and at its end with None."""
    if not videos:
        return
    from resight.gallery import recordings, watching

    def reels() -> Iterator[watching.Reel]:
        for path, facts in videos:
            try:
                yield recordings.plan(database, path, facts, detector, restore)
            except UnreadableError as error:
                tally.skipped.append(Skipped(path, error.cause))

    for reel, instalments in crew.follow(watching.watch, reels()):
        try:
            with closing(instalments):
                for share in recordings.add(database, reel.origin, instalments, restore, tally):
                    yield reel.path, share
        except UnreadableError as error:
            tally.skipped.append(Skipped(reel.path, error.cause))
        yield reel.path, None


def _with_facts(
    items: Sequence[Path | Picture],
    given: Facts,
    manifest: Path | None,
    pattern: Pattern | None,
    tally: Tally,
) -> list[tuple[Path | Picture, Facts]]:
    """Find what the user has said of each input, and skip a file that the pattern cannot read."""
    files = [item for item in items if isinstance(item, Path)]
    listed: dict[Path, Facts] = {}
    if manifest:
        from resight.media.manifest import read_manifest

        listed, strays = read_manifest(manifest, files)
        unlisted = [] if pattern else [file for file in files if file not in listed]
        for names, what in (
            (strays, "lists files that are not being added"),
            (unlisted, "leaves out files"),
        ):
            if names:
                tally.notes.append(f"The manifest {what}: {len(names):,}, such as {names[0]}.")
    known: list[tuple[Path | Picture, Facts]] = []
    for item in items:
        if not isinstance(item, Path):
            known.append((item, given))
            continue
        facts = given | listed.get(item, Facts())
        try:
            facts |= pattern.facts(item) if pattern else Facts()
        except UsageError as error:
            if item not in listed:
                tally.skipped.append(Skipped(item, str(error)))
                continue
        known.append((item, facts))
    return known


def _weight(path: Path) -> int:
    with suppress(OSError):
        return 1 + path.stat().st_size // _VIDEO_UNIT
    return 1


def _checked_mask(array: Any) -> Grey:
    """Refuse an array that holds no silhouette, before anything is stored."""
    find_silhouette(mask := check_mask(array))
    return mask
