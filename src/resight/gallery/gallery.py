"""The ``Gallery`` class. It loads heavy libraries only when a method needs them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from resight.description.clothing import Clothing
from resight.description.parser import read_description
from resight.description.terms import Term
from resight.errors import GalleryError, UsageError
from resight.gallery import catalogue, erasure, exporting, sources, verdicts
from resight.gallery.arguments import (
    at_least,
    check_add,
    check_query,
    check_report,
    own_verdicts,
    sighting_ids,
)
from resight.gallery.catalogue import Filter, camera_names, sighting_id
from resight.gallery.database import FILE, Database, entries
from resight.gallery.memory import Memory
from resight.gallery.uploads import Uploads
from resight.media.files import flat, spare, writing
from resight.records import (
    Added,
    Checked,
    Entry,
    Erased,
    Listing,
    Progress,
    Results,
    Sighting,
    Source,
    Stats,
    Trait,
    Verdict,
)
from resight.salience.methods import (
    DEFAULT_METHOD,
    SHAPE_METHOD,
    check_method,
    shortlist_of,
)
from resight.salience.settings import Settings, learned_settings
from resight.shape.traits import check_regressor
from resight.times import parse_age, parse_shift, parse_time

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

File: TypeAlias = str | os.PathLike[str]
Input: TypeAlias = "File | NDArray[np.uint8]"
Named: TypeAlias = int | str | Sighting
Origin: TypeAlias = File | Source
Time: TypeAlias = str | date


class Gallery:
    """A folder of sightings. Threads may share one, and several processes may open it.

    Wherever a picture is taken, it is a file's path or an array: RGB, height x width x 3, uint8.
    A time is a ``datetime`` or ISO 8601 text, and is local unless it has a zone.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._memory, self.uploads = Memory(database), Uploads(database)

    @classmethod
    def open(cls, folder: File, *, create: bool = True) -> Self:
        """Open the gallery in a folder, making it if there is none and ``create`` allows."""
        if not os.fspath(folder):
            raise UsageError("the gallery's path is empty")
        gallery = cls(Database(Path(folder), create=create))
        gallery.uploads.purge()
        return gallery

    def close(self) -> None:
        """Release the gallery's file and memory."""
        self._memory.clear()
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add(
        self,
        *inputs: "Input | Iterable[Input]",
        crops: bool = False,
        masks: bool = False,
        boxes: "ArrayLike | None" = None,
        camera: str | None = None,
        start: Time | None = None,
        pattern: str | None = None,
        manifest: File | None = None,
        detector: File | None = None,
        restore: bool = False,
        ray: str | None = None,
        progress: Progress | None = None,
    ) -> Added:
        """Add the people in videos and pictures. An unreadable file is skipped, and named.

        Args:
            inputs: files, folders and arrays, or lists of them.
            crops: each picture is one person, already cut out.
            masks: each picture is one silhouette. An array may then be height x width.
            boxes: where the people are in one picture: left, top, right, bottom in pixels.
            camera: by default, the name of each file's folder, or "unknown" for an array.
            start: the clock time at each file's start; by default, what the file claims.
            pattern: how file names give those two, as in ``{camera}_%Y%m%d%H%M%S``.
            manifest: a CSV file that gives them, with the headings file, camera and start.
            detector: an ONNX file of your own with YOLO's outputs, in place of DETR.
            restore: also add what ``forget`` has erased.
            ray: the HOST:PORT of a Ray cluster to do the work, or "local" to start one.
            progress: told of the work done, in which a picture counts as 1.
        """
        located = crops or boxes is not None
        facts, form = check_add(located, masks, camera, start, pattern)
        from resight.gallery import ingest, reading
        from resight.people.detector import load_detector

        load = partial(load_detector, detector and Path(detector).absolute())
        job = reading.Job(masks, boxes, None if located or masks else load, restore)
        told = facts, None if manifest is None else Path(manifest), form
        items = flat(inputs, masks=masks)
        return ingest.add(self._database, items, job, load, told, ray, progress)

    def edit(
        self,
        *,
        source: Origin | Iterable[Origin] | None = None,
        camera: str | Iterable[str] | None = None,
        rename: str | None = None,
        start: Time | None = None,
        shift: str | timedelta | None = None,
    ) -> tuple[Source, ...]:
        """Correct the camera or the time of the sources that meet both conditions, and return them.

        Args:
            source: those from this file, or from any file below this folder.
            camera: those on this camera.
            rename: the camera that they are really from.
            start: the clock time at which the one source really starts.
            shift: how far to move their times: "-7m" for a clock that is 7 minutes fast.
        """
        if (start is None) == (shift is None) and (start is not None or rename is None):
            raise UsageError("say what to change: --rename the camera, and a --start or a --shift")
        ids, cameras = self._sources(source), camera_names(camera)
        if not (ids or cameras):
            raise UsageError("say which sources to change, with --source or --camera")
        changes = (
            None if rename is None else camera_names([rename])[0],
            None if start is None else parse_time(start),
            None if shift is None else parse_shift(shift),
        )
        with self._database.transaction(write=True) as db:
            return tuple(sources.edit(db, sources.chosen(db, ids, cameras), *changes))

    def find(
        self,
        *photos: "Input | bytes | Iterable[Input | bytes]",
        like: Named | Iterable[Named] | None = None,
        describe: str | Term | Clothing | Iterable[Term | Clothing] | None = None,
        same: Named | Iterable[Named] | None = None,
        different: Named | Iterable[Named] | None = None,
        boxes: "ArrayLike | None" = None,
        person: int | Iterable[int] | None = None,
        crops: bool = False,
        detector: File | None = None,
        regressor: str = "network",
        method: str = DEFAULT_METHOD,
        mask: str | None = "body",
        top: int = 10,
        camera: str | Iterable[str] | None = None,
        after: Time | None = None,
        before: Time | None = None,
        model: File | None = None,
        shortlist: int | None = None,
        settings: Mapping[str, Any] | None = None,
        explain: File | None = None,
        report: File | None = None,
        progress: Progress | None = None,
    ) -> Results:
        """Rank the sightings by their likeness to one person, their fit to a description, or both.

        Args:
            photos: crops of that person, or scenes that show them. They count together.
                One may also be given as the bytes of its file.
            like: stored sightings of that person, which are left out of the results.
            describe: that person's build, clothes and bags, in words or as terms.
            same: sightings that you know to be that person. They join the query, and come first.
            different: sightings that you know not to be. They come last.
            regressor: what measures the traits for a description: "network" or "svr".
            boxes: the person's box in each photo; by default, they are looked for.
            person: whom to take, from 1 at the left, in each photo that shows several people.
                Without it, such a photo raises ``SeveralPeopleError``, which has their boxes.
            crops: each photo is taken whole, and nobody is looked for in it.
            detector: an ONNX file of your own with YOLO's outputs, in place of DETR.
            method: the matching method's name. With "shape", the photos are silhouettes.
            mask: what the papers' methods drop: "body" the patches that are usually background,
                "silhouette" those beside each person, and "none" nothing.
            top: how many matches to return.
            camera: search only this camera, or these.
            after: search only from this time on.
            before: search only up to this time.
            model: an ONNX file of your own, in place of the embedding.
            shortlist: match only this many closely; 0 matches all.
            settings: constants to change, by name.
            explain: a picture file in which to show the first matches and their evidence.
            report: an HTML file in which to write up the search, with all its pictures.
            progress: told of each batch of sightings that has to be prepared.
        """
        check_method(method, mask)
        check_regressor(regressor)
        top, keep = at_least("top", top, 1), Filter.of(camera, after, before)
        listed = shortlist_of(method) if shortlist is None else at_least("shortlist", shortlist, 0)
        changes, learned = settings or {}, method == DEFAULT_METHOD
        chosen = learned_settings(changes, alone=True) if learned else Settings().changed(changes)
        stored = sighting_ids([] if like is None else [like])
        pictures = flat(photos, masks=method == SHAPE_METHOD)
        given = (part is not None for part in (describe, boxes, model))
        check_query(method, len(pictures) + len(stored), *given)
        told = own_verdicts(same, different, stored, method)
        description = None if describe is None else read_description(describe)
        picks = [at_least("person", pick, 1) for pick in flat([] if person is None else [person])]
        path = self._picture_file(explain, pictures)
        page = None if report is None else self._spared(check_report(Path(report)), pictures)
        self._require([*stored, *told], crops=method != SHAPE_METHOD)
        from resight.gallery import finding, query
        from resight.people.detector import load_detector

        load = None if crops else partial(load_detector, detector)
        people = (
            query.read_masks(pictures)
            if method == SHAPE_METHOD
            else query.read_photos(pictures, boxes, load, picks, path)
        )
        search = query.Search(people, stored, keep, chosen, top, listed and max(listed, top), told)
        how = finding.Method(method, mask, regressor, model)
        results = finding.find(self._memory, search, description, how, path, progress)
        if page:
            from resight.gallery.report import write_report

            words = describe if isinstance(describe, str) else None
            write_report(self._database, search, words, results, page)
        return results

    def confirm(self, a: Named, b: Named, *, different: bool = False, undo: bool = False) -> None:
        """Record that two sightings show one person, or two. Later searches learn from it.

        A new verdict on a pair replaces the last, and ``undo`` only withdraws that.
        """
        if different and undo:
            raise UsageError("give a verdict or undo one, not both")
        with self._database.transaction(write=True) as db:
            verdicts.record(db, sighting_id(a), sighting_id(b), None if undo else not different)

    def verdicts(self, *sightings: Named | Iterable[Named]) -> tuple[Verdict, ...]:
        """List the verdicts that name any of these sightings, the oldest first."""
        with self._database.transaction() as db:
            return tuple(verdicts.about(db, sighting_ids(sightings)))

    def list(
        self,
        *,
        top: int | None = None,
        camera: str | Iterable[str] | None = None,
        after: Time | None = None,
        before: Time | None = None,
        person: Named | Iterable[Named] | None = None,
        skip: int = 0,
        by_time: bool = False,
    ) -> Listing:
        """List the sightings, or ``top`` of them after the first ``skip``, filtered as in ``find``.

        They come in the order of adding, or ``by_time`` with the undated last. ``person`` keeps a
        sighting and all that verdicts join to it.
        """
        top = None if top is None else at_least("top", top, 1)
        keep = Filter.of(camera, after, before)
        with self._database.transaction() as db:
            if person is not None:
                catalogue.require(db, named := sighting_ids([person]))
                keep = replace(
                    keep, sightings=tuple(verdicts.Verdicts.load(db).person(named)) or (0,)
                )
            return catalogue.listing(db, keep, top, at_least("skip", skip, 0), by_time)

    def cameras(self) -> dict[str, int]:
        """Count the sightings on each camera."""
        with self._database.transaction() as db:
            return catalogue.camera_counts(db)

    def sources(self, *, last: int | None = None) -> tuple[Source, ...]:
        """List the files and arrays that have been added, or the ``last`` of them."""
        with self._database.transaction() as db:
            ids = None if last is None else sources.newest(db, at_least("last", last, 1))
            return tuple(sources.listed(db, ids))

    def source(self, sha256: str) -> Source:
        """Fetch a source by its hash. ``edit``, ``export`` and ``forget`` take it for a path."""
        with self._database.transaction() as db:
            return sources.listed(db, [sources.with_hash(db, sha256)])[0]

    def export(
        self,
        *,
        format: str = "csv",
        output: File | None = None,
        source: Origin | Iterable[Origin] | None = None,
        camera: str | Iterable[str] | None = None,
        after: Time | None = None,
        before: Time | None = None,
    ) -> str:
        """Give the sightings as "csv" or "json", or one video's tracks as "mot", and save that.

        ``source`` keeps those from a file or folder. The other filters are as in ``find``.
        """
        if format not in exporting.FORMATS:
            raise UsageError(
                f"unknown format {format!r}: choose from {', '.join(exporting.FORMATS)}"
            )
        keep = replace(Filter.of(camera, after, before), sources=tuple(self._sources(source)))
        path = None if output is None else self._spared(output, [])
        with self._database.transaction() as db:
            text = exporting.exported(db, format, catalogue.listing(db, keep, None).sightings)
        if path:
            with writing(path):
                path.write_text(text, "utf-8", "backslashreplace")
        return text

    def show(
        self, sighting: Named, *, picture: File | None = None, clip: File | None = None
    ) -> Sighting:
        """Fetch a sighting.

        Args:
            sighting: which.
            picture: a picture file in which to draw its maps, or its outline.
            clip: an MP4 or WebM file for its seconds of video, with the person marked.
        """
        with self._database.transaction() as db:
            (found,) = catalogue.require(db, [sighting_id(sighting)])
        path = self._picture_file(picture, [])
        if clip is not None:
            from resight.gallery.clips import save_clip

            save_clip(self._database, found, self._spared(clip, []))
        if path and found.silhouette:
            from resight.gallery.outlined import draw_sighting

            draw_sighting(self._database, found.id, path)
        elif path:
            from resight.gallery import fitted, search

            with self._memory.lock:
                recipe = fitted.Recipe("ddsal", "body", Settings())
                search.draw_sighting(self._memory.fitted, found.id, recipe, path)
        return found

    def crop(self, sighting: Named) -> "NDArray[np.uint8]":
        """Return the best picture of a sighting: RGB, or height x width for a silhouette."""
        return self.views(sighting)[0]

    def scene(self, sighting: Named) -> "NDArray[np.uint8]":
        """Return the frame or picture of a sighting's best view, from its file, with it marked."""
        from resight.gallery import clips

        return clips.scene(self._database, self.show(sighting))

    def views(self, sighting: Named) -> "tuple[NDArray[np.uint8], ...]":
        """Return all the stored pictures of a sighting, the best first."""
        from resight.gallery import views

        number = sighting_id(sighting)
        with self._database.transaction() as db:
            catalogue.require(db, [number])
            kept = views.load_all(db, [number])[number]
        return tuple(view.person().copy() for view in kept)

    def traits(self, sighting: Named, *, regressor: str = "network") -> dict[str, Trait]:
        """Give a sighting's traits by name."""
        check_regressor(regressor)
        from resight.gallery import shapes

        return shapes.load(self._database, [self.show(sighting).id]).estimates(regressor).traits(0)

    def stats(self, *, plot: File | None = None, regressor: str = "network") -> Stats:
        """Count what the gallery holds. With ``plot``, also draw its traits' ranges there."""
        check_regressor(regressor)
        path = self._picture_file(plot, [])
        with self._database.transaction() as db:
            counts = catalogue.stats(db, self._database.size())
        if not counts.sightings:
            if path:
                raise GalleryError("the gallery is empty, so it has no traits to plot")
            return counts
        from resight.gallery import shapes

        traits = shapes.distributions(self._database, regressor, path)
        return replace(counts, traits=traits)

    def forget(
        self,
        *sightings: Named | Iterable[Named],
        person: Named | Iterable[Named] | None = None,
        source: Origin | Iterable[Origin] | None = None,
        camera: str | Iterable[str] | None = None,
        older_than: str | timedelta | None = None,
        dry_run: bool = False,
    ) -> Erased:
        """Erase, for good, the sightings that meet every condition given, and return their ids.

        A condition that is a list is met by any of its items, so an empty one erases nothing.
        Your own files are never touched; a copy that was uploaded goes with its last sighting.

        Args:
            sightings: these sightings.
            person: as well as those, this sighting and all that verdicts join to it.
            source: those from this file, or from any file below this folder.
            camera: those on this camera.
            older_than: those recorded longer ago than this, such as "30d". An undated
                sighting's age counts from when it was added.
            dry_run: only say which they are.
        """
        ids, named = sighting_ids(sightings), sighting_ids([] if person is None else [person])
        age = None if older_than is None else parse_age(older_than)
        files, cameras = self._sources(source), camera_names(camera)
        nobody = (sightings or person is not None) and not (ids or named)
        if nobody or (source is not None and not files) or (camera is not None and not cameras):
            return Erased()
        with self._memory.lock, self._database.transaction(write=not dry_run) as db:
            ids += verdicts.Verdicts.load(db).person(named)
            chosen = Erased(erasure.select(db, ids, files, cameras, age))
            shown = [one.source for one in sources.behind(db, chosen) if one.source]
            if not dry_run:
                if chosen:
                    erasure.erase(db, chosen)
                    self._memory.clear()
                erasure.erase_empty(db, files, cameras, age)
        deleted = set() if dry_run else set(self.uploads.purge())
        chosen.remaining = tuple(path for path in dict.fromkeys(shown) if path not in deleted)
        return chosen

    def log(self, *, top: int | None = None) -> tuple[Entry, ...]:
        """List the searches, verdicts, edits and erasures, or the ``top`` newest, oldest first."""
        with self._database.transaction() as db:
            return tuple(entries(db, None if top is None else at_least("top", top, 1)))

    def check(self, *, progress: Progress | None = None) -> Checked:
        """Look for damage, and rebuild whatever is derived and is missing, old or damaged."""
        from resight.gallery.checking import check

        return check(self._database, progress)

    def _sources(self, given: Origin | Iterable[Origin] | None) -> Sequence[int]:
        paths = flat([] if given is None else [given])
        return [number for path in paths for number in sources.at(self._database, path)]

    def _require(self, ids: Sequence[int], *, crops: bool) -> None:
        with self._database.transaction() as db:
            masks = [sighting.id for sighting in catalogue.require(db, ids) if sighting.silhouette]
        if masks and crops:
            raise UsageError(f"sighting {masks[0]} is a silhouette: use --method shape")

    def _picture_file(self, given: File | None, photos: Sequence[Any]) -> Path | None:
        if given is None:
            return None
        from resight.drawing.canvas import check_suffix

        return self._spared(check_suffix(Path(given)), photos)

    def _spared(self, output: File, photos: Sequence[Any]) -> Path:
        """Check where a result is to be written: never over a photo, a source or the gallery."""
        with self._database.transaction() as db:
            files = [self._database.folder / FILE, *catalogue.source_files(db)]
        spare(
            [Path(output)], [*(Path(p) for p in photos if isinstance(p, str | os.PathLike)), *files]
        )
        return Path(output)
